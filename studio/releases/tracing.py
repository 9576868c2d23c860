"""Says why an agent's answer has an amount that the skills lack: a release had it, or nothing did."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from studio.errors import StudioError
from studio.package import Package
from studio.passages.cutting import SENTENCE_END
from studio.passages.figures import figures_in, values_in
from studio.passages.index import LONGEST_QUESTION, PassageIndex, build_index
from studio.passages.quantities import Quantity, quantities_in
from studio.passages.search_model import load_encoder
from studio.passages.support import Support, support_for
from studio.progress import Progress, silently
from studio.releases.live import Release, load_release
from studio.skill.ledger import Ledger
from studio.targets import load_target
from studio.wording import listed

RELEASES_TRACED = 3
"""The live one and those before it, since a complaint may be some weeks old."""


@dataclass(frozen=True)
class Trace:
    message: str = ""
    release: Release | None = None
    """The one that has an amount which the skills no longer give."""


def released_packages(ledger: Ledger, release: Release) -> list[Package]:
    target = load_target(release.snapshot.target)
    return [Package(skill, target) for skill in load_release(ledger, release).skills]


def release_index(ledger: Ledger, release: Release, has_meaning: bool, progress: Progress = silently) -> PassageIndex:
    index = build_index(released_packages(ledger, release), progress)
    return index.with_meaning(load_encoder() if has_meaning else None, progress)


def trace_answer(
    text: str, today: PassageIndex, releases: Sequence[Release], index_of: Callable[[Release], PassageIndex]
) -> Trace:
    """`text` is an answer, or a complaint that quotes one. `releases` are those at one host, the live one last."""
    text = text[:LONGEST_QUESTION]
    statements = [each for each in SENTENCE_END.split(text) if not each.rstrip().endswith("?")]
    stated = {each[slice(*one.whole)]: one for each in statements for one in quantities_in(each)}
    lacking = _unsupported(stated, _support(text, today)) if stated else {}
    if not lacking:
        return Trace()
    words_today, searched = {passage.words for passage in today.passages}, [today]
    for release in reversed(releases[-RELEASES_TRACED:]):
        try:
            searched.append(index_of(release))
        except StudioError as error:
            return Trace(f"Your skills do not seem to say {listed(list(lacking))}. {error}")
        then = _support(text, searched[-1])
        changed = {value for p in then.sources if p.words not in words_today for value in values_in(p.words)}
        if old := [name for name, one in lacking.items() if one.high in changed]:
            return Trace(_outdated(listed(old), release, releases[-1]), release)
    # A passage may give the amount in such other words that it does not seem to be on the subject.
    shown = [one for index in searched for passage in index.find(text) for one in quantities_in(passage.words)]
    given = {(one.unit, value) for one in shown for value in (one.low, one.high)}
    if not (invented := [name for name, one in lacking.items() if (one.unit, one.high) not in given]):
        return Trace()
    where = ", here or in what is live" if releases else ""
    return Trace(f"No passage gives {listed(invented)}{where}. If the agent said so, it made that up or worked it out.")


def _unsupported(amounts: Mapping[str, Quantity], support: Support) -> dict[str, Quantity]:
    missing = values_in(" ; ".join(support.unsupported))
    return {name: one for name, one in amounts.items() if one.high in missing}


def _support(text: str, index: PassageIndex) -> Support:
    """The text is its own question, but for the figures, which would then need no passage."""
    subject = text
    for figure in figures_in(text):
        subject = subject[: figure.start] + " " * len(figure.text) + subject[figure.end :]
    return support_for(subject, text, index)


def _outdated(amounts: str, release: Release, live: Release) -> str:
    if release == live:
        return (
            f"Release {live.number}, which is live, says {amounts}, and your skills no longer do."
            " The agent will say so until you export and upload."
        )
    return (
        f"Release {release.number} said {amounts}, but release {live.number} is live. Ask the agent again in a new"
        " chat. If it still says so, upload again."
    )
