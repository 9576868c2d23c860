"""Says why an agent's answer has an amount that the skills lack: a release had it, or nothing did."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from studio.errors import StudioError
from studio.package import Package
from studio.passages.cutting import SENTENCE_END, SkillPassage
from studio.passages.figures import figures_in, values_in
from studio.passages.index import LONGEST_QUESTION, PassageIndex, build_index
from studio.passages.quantities import Quantity, quantities_in
from studio.passages.search_model import load_encoder
from studio.passages.support import Support, is_still_said, quotation, support_for
from studio.progress import Progress, silently
from studio.releases.live import Release, load_release
from studio.skill.ledger import Ledger
from studio.targets import load_target
from studio.wording import listed

RELEASES_TRACED = 3
"""The live one and those before it, since a complaint may be some weeks old."""
_BEST_FITTING = 3


@dataclass(frozen=True)
class Trace:
    message: str = ""
    release: Release | None = None
    """The one that has an amount which the skills no longer give."""


@dataclass(frozen=True)
class _Wording:
    """A sentence or a row of a release, with one of its figures."""

    sentence: str
    value: Decimal
    is_row: bool

    def is_in(self, index: PassageIndex) -> bool:
        return is_still_said(self.sentence, self.value, index, self.is_row)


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
    sentences = SENTENCE_END.split(text)
    if not (amounts := _amounts_in(sentences)):
        return Trace()
    support = _support(text, today)
    in_rows = {value for passage in support.sources if passage.cells for value in _bare_values(passage.words)}
    doubted = {name: one for name, one in amounts.items() if not (_gives(support.sources, one) or one.high in in_rows)}
    # The amounts in a question may be the asker's own. A release can explain them, but nobody need have made them up.
    stated = _amounts_in(each for each in sentences if not each.rstrip().endswith("?"))
    missing = values_in(" ; ".join(support.unsupported))
    lacking = [name for name, one in stated.items() if one.high in missing]
    words_today, searched = {passage.words for passage in today.passages}, dict[Release, PassageIndex]()
    for release in reversed(releases[-RELEASES_TRACED:]) if doubted else ():
        try:
            searched[release] = then = index_of(release)
        except StudioError as error:
            return Trace(f"Your skills do not seem to say {listed(lacking)}. {error}" if lacking else "")
        fitting = [*_support(text, then).sources, *(m.passage for m in then.search(_subject(text), _BEST_FITTING))]
        changed = [passage for passage in fitting if passage.words not in words_today]
        said = {name: [w for p in changed for w in _wordings(p, text, one)] for name, one in doubted.items()}
        if old := {name: gone for name, ws in said.items() if (gone := [w for w in ws if not w.is_in(today)])}:
            # A later release may have it too, in a second passage that fits the text less well.
            later = (each for each, index in searched.items() if any(w.is_in(index) for ws in old.values() for w in ws))
            last = next(later, release)
            return Trace(_outdated(listed(list(old)), last, releases[-1]), last)
    # A passage may give the amount in such other words that it does not seem to be on the subject.
    shown = [passage for index in (today, *searched.values()) for passage in index.find(text)] if lacking else []
    if not (invented := [name for name in lacking if not _gives(shown, stated[name])]):
        return Trace()
    where = ", here or in what is live" if releases else ""
    return Trace(f"No passage gives {listed(invented)}{where}. If the agent said so, it made that up or worked it out.")


def _amounts_in(sentences: Iterable[str]) -> dict[str, Quantity]:
    return {each[slice(*one.whole)]: one for each in sentences for one in quantities_in(each)}


def _gives(passages: Iterable[SkillPassage], amount: Quantity) -> bool:
    return any(one.gives(amount) for passage in passages for one in quantities_in(passage.words))


def _bare_values(text: str) -> set[Decimal]:
    """Those with no unit beside them, as in a table that has it in its heading."""
    return values_in(text) - {one.high for one in quantities_in(text)}


def _wordings(passage: SkillPassage, text: str, amount: Quantity) -> Iterator[_Wording]:
    """Where a passage gives the amount, as far as the text draws on it."""
    for sentence in [passage.words] if passage.cells else SENTENCE_END.split(quotation(passage, text)):
        values = {one.high for one in quantities_in(sentence) if one.gives(amount)}
        for value in values | (_bare_values(sentence) & {amount.high}):
            yield _Wording(sentence, value, bool(passage.cells))


def _subject(text: str) -> str:
    for figure in figures_in(text):
        text = text[: figure.start] + " " * len(figure.text) + text[figure.end :]
    return text


def _support(text: str, index: PassageIndex) -> Support:
    """The text is its own question, but for the figures, which would then need no passage."""
    return support_for(_subject(text), text, index)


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
