"""The places, in text and in answer tests, that still have a figure which the author has changed, and their update."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from studio.documents.markdown.edit import replacing_each
from studio.documents.markdown.tree import plain_words
from studio.evals.cases import CASES_FILE, Case, Expectation, ExpectationKind, read_cases, with_cases
from studio.evals.files import UnreadableTestsError
from studio.package import Package
from studio.passages.comparison import claims_of
from studio.passages.figure_changes import FigureChange, follow_edits, still_old, with_new_figures
from studio.passages.figure_words import figure_words, telling_words
from studio.passages.figures import figures_in
from studio.passages.quantities import quantities_in
from studio.passages.statements import Statement, cases_in
from studio.skill.model import Skill

_EXPECTING = (ExpectationKind.CONTAINS, ExpectationKind.JUDGED)


@dataclass(frozen=True)
class OldFigure:
    change: FigureChange
    package: Package
    place: Statement | Case

    @property
    def is_test(self) -> bool:
        return isinstance(self.place, Case)

    @property
    def difference(self) -> str:
        return f"{self.change.old.statement.figure}, now {self.change.new.statement.figure}"

    @property
    def words(self) -> str:
        """The sentence, or the test's question and what it expects."""
        if isinstance(self.place, Statement):
            return " ".join(plain_words(self.place.text).split())
        first, *rest = (text.rstrip(". ") for text in _expected_texts(self.place))
        expected = "; ".join([first, *(text for text in rest if not text.endswith(first))])
        return " ".join(f"{self.place.prompt} → {expected}".split())


def old_figures(changes: Sequence[FigureChange], packages: Sequence[Package]) -> list[OldFigure]:
    found = []
    for package in packages if changes else ():
        claims, cases = claims_of(package), list[Case]()
        with suppress(UnreadableTestsError):  # The tests' page says so.
            cases = read_cases(package.skill) if any(f.path.lower() == CASES_FILE for f in package.skill.files) else []
        for change in changes:
            found += [OldFigure(change, package, claim.statement) for claim in still_old(change, claims)]
            found += [OldFigure(change, package, case) for case in cases if _expects_old(case, change)]
    return found


def left_by_update(before: Sequence[Package], after: Sequence[Package]) -> list[OldFigure]:
    """The places that still have a figure which an update has changed elsewhere. Both list the same skills."""
    edited = ((old, new) for old, new in zip(before, after, strict=True) if old.skill is not new.skill)
    changes = [change for old, new in edited for change in follow_edits(claims_of(old), claims_of(new))[0]]
    renewed = [(change.new.package, change.new.statement) for change in changes]
    return [old for old in old_figures(changes, after) if (old.package, old.place) not in renewed]


def updated(skill: Skill, places: Sequence[OldFigure]) -> Skill:
    """The skill with the new figures in those of its own places."""
    skill = with_new_figures(skill, [(old.change, old.place) for old in places if isinstance(old.place, Statement)])
    if tests := [old for old in places if isinstance(old.place, Case)]:
        cases = read_cases(skill)
        changes = [[old.change for old in tests if old.place == case] for case in cases]
        skill = with_cases(skill, list(map(_with_new_figures, cases, changes)))
    return skill


def _expected_texts(case: Case) -> list[str]:
    return [
        text for text in (case.expected_output, *(e.text for e in case.expectations if e.kind in _EXPECTING)) if text
    ]


def _expects_old(case: Case, change: FigureChange) -> bool:
    texts, topic = _expected_texts(case), change.old.topic
    if not any(any(_edits(text, change)) for text in texts):
        return False
    words = telling_words(" ".join([case.prompt, *texts]))
    subject = topic.subject - figure_words().vague or topic.subject
    is_same_case = cases_in(case.prompt) <= topic.known and topic.cases & figure_words().cases <= words
    return is_same_case and not words.isdisjoint(subject)


def _edits(text: str, change: FigureChange) -> Iterator[tuple[int, int, str]]:
    old, new = change.old.statement, change.new.statement
    is_same_unit = old.quantity.unit == new.quantity.unit
    for quantity in (stated := quantities_in(text)):
        if quantity[2:] == old.quantity[2:]:
            yield (*quantity.span, new.number) if is_same_unit else (*quantity.whole, new.figure)
    # A test often expects the number alone.
    for figure in () if stated or text.split()[1:] else figures_in(text):
        if figure.values == {old.quantity.low}:
            yield figure.start, figure.end, new.number


def _with_new_figures(case: Case, changes: Sequence[FigureChange]) -> Case:
    def renewed(text: str) -> str:
        edits = {edit[:2]: edit for change in changes for edit in _edits(text, change)}
        return replacing_each(text, sorted(edits.values()), (0, 0)).text if edits else text

    def renewed_expectation(old: Expectation) -> Expectation:
        new = Expectation(old.kind, renewed(old.text))
        if old.kind not in _EXPECTING or new == old:
            return old
        if not isinstance(old.entry, dict):
            return new
        return replace(new, entry=old.entry | {"text" if old.entry.get("text") else "description": new.sentence})

    expectations = tuple(map(renewed_expectation, case.expectations))
    return replace(case, expected_output=renewed(case.expected_output), expectations=expectations)
