"""Notices that the author has changed a figure, and finds the other places that still have the old one."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from studio.documents.markdown.edit import replacing_each
from studio.errors import StudioError
from studio.passages.comparison import Claim, same_case, same_thing, stand_together
from studio.passages.statements import Statement
from studio.skill.model import Skill

_MOST_AT_ONCE = 20


class FigureChange(NamedTuple):
    old: Claim
    new: Claim

    def replacing(self, other: Statement) -> tuple[int, int, str]:
        """What to write, and where in its file, so that another statement has the new figure."""
        new = self.new.statement
        if new.quantity.unit == other.quantity.unit:
            return *other.span, new.number
        start, end = other.quantity.whole
        return other.start + start, other.start + end, new.figure


def _key(claim: Claim) -> tuple[object, ...]:
    statement = claim.statement
    return statement.file, statement.headings[-1:], statement.meaning.subject, statement.meaning.cases, *_value(claim)


def _value(claim: Claim) -> tuple[object, ...]:
    return claim.statement.quantity[2:]


def follow_edits(remembered: Sequence[Claim], now: Sequence[Claim]) -> tuple[list[FigureChange], list[Claim]]:
    """The figures that differ between two readings of one skill, and the remembered ones that have simply gone.

    Those may come back with another value, as when the author pauses between deleting a figure and typing the next."""
    gone, come = _only_in(remembered, now), _only_in(now, remembered)
    if max(len(gone), len(come)) > 10 * _MOST_AT_ONCE:  # The text was replaced, not edited.
        return [], []
    changes = []
    for new in come:
        rivals = [old for old in gone if old.statement.file == new.statement.file and _is_edit(old, new)]
        if rivals:
            old = min(
                rivals,
                key=lambda old: (_value(old)[2] != _value(new)[2], abs(old.statement.span[0] - new.statement.span[0])),
            )
            gone.remove(old)
            changes += [FigureChange(old, new)] if _value(old) != _value(new) else []
    return changes[:_MOST_AT_ONCE], gone[-_MOST_AT_ONCE:]


def _only_in(claims: Sequence[Claim], others: Sequence[Claim]) -> list[Claim]:
    """Counted, so that one of two like sentences can go."""
    spare, found = Counter(map(_key, others)), []
    for claim in claims:
        spare[key := _key(claim)] -= 1
        found += [claim] if spare[key] < 0 else []
    return found


def _is_edit(old: Claim, new: Claim) -> bool:
    is_same_clause = old.topic.clause == new.topic.clause and old.topic.cases == new.topic.cases
    is_in_place = old.statement.headings == new.statement.headings
    return is_in_place and (is_same_clause or same_thing(old.topic, new.topic))


def still_old(change: FigureChange, claims: Iterable[Claim]) -> Iterator[Claim]:
    """The statements that have the old figure for the same thing. An equal figure is a strong sign of that already, so
    they need only share their subject."""
    old = change.old.topic
    for claim in claims:
        topic = claim.topic
        if _value(claim) != _value(change.old) or stand_together(claim, change.new):
            continue
        is_covered = topic.subject <= old.known or old.subject <= topic.known
        # "If they took 12 weeks" supposes the figure and is no other case, unlike "if they took over 12 weeks".
        supposing = topic.subject & {"if"} if not topic.meaning.bound else set()
        if is_covered and topic.subject & old.subject and same_case(old, topic._replace(cases=topic.cases - supposing)):
            yield claim


def with_new_figures(skill: Skill, places: Sequence[tuple[FigureChange, Statement]]) -> Skill:
    """Raises if a sentence is no longer where it was found."""
    for path in {statement.file for _, statement in places}:
        text, own = skill.text_of(path) or "", [place for place in places if place[1].file == path]
        if not all(text.startswith(statement.text, statement.start) for _, statement in own):
            raise StudioError(f"{skill.name} was changed in the meantime, so nothing was changed. Try again.")
        edits = {statement.span: change.replacing(statement) for change, statement in own}
        skill = skill.with_text_of(path, replacing_each(text, sorted(edits.values()), (0, 0)).text)
    return skill
