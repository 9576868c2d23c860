"""Comments and suggestions in the workspace's ledger.

So that two people's work merges, an answer, a correction, a resolution, a decision and a new anchor are each a record
that names what it is about, and the latest holds. A record changes in one way only, which is the same in every clone:
words that have been corrected or deleted give way to their checksum.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from datetime import datetime, timedelta
from typing import Any, NamedTuple, TypeVar

from studio.documents.gaps import checksum_of, gap, has_gap
from studio.review.anchors import Anchor, among_if_at_home
from studio.review.comments import Comment, Remark
from studio.review.parts import TextPart, Texts
from studio.review.suggestions import Fit, Suggestion, fitting
from studio.skill.ledger import Ledger, LedgerRecord, id_in, new_name_for, workspace_ledger
from studio.skill.record import read_record
from studio.skill.stored_yaml import typed
from studio.skill.workspace import Workspace, find_skill_folders
from studio.wording import counted, listed, shortened

T = TypeVar("T")
_COMMENTS, _ANSWERS, _RESOLUTIONS, _ANCHORS = "comments", "answers", "resolutions", "anchors"
_SUGGESTIONS, _DECISIONS, _CORRECTIONS = "suggestions", "decisions", "corrections"
ACCEPTED, REJECTED, WAITING = "accepted", "rejected", "waiting"


@dataclass(frozen=True)
class Feedback:
    """All the comments and suggestions that a workspace has had."""

    comments: tuple[Comment, ...] = ()
    waiting: tuple[Suggestion, ...] = ()
    rejected: tuple[Suggestion, ...] = ()
    accepted: tuple[Suggestion, ...] = ()
    problems: tuple[str, ...] = ()
    """A message for each record that is damaged."""


class Added(NamedTuple):
    """What was new among some feedback."""

    comments: list[Comment]
    answers: list[Remark]
    suggestions: list[Suggestion]

    def summary(self, was_any_offered: bool) -> str:
        """What a copy has, such as `2 new suggestions and 1 new comment from Legal`."""
        counts = {"suggestion": len(self.suggestions), "comment": len(self.comments), "answer": len(self.answers)}
        if not (news := listed([counted(count, f"new {noun}") for noun, count in counts.items() if count])):
            return "nothing new" if was_any_offered else "no changes and no comments"
        authors = [one.author for one in self.suggestions]
        authors += (remark.author for remark in (*(comment.remark for comment in self.comments), *self.answers))
        names = dict.fromkeys(shortened(" ".join(author.split()), 40) for author in authors if author)
        return f"{news} from {listed(list(names))}" if names else news


def read_feedback(ledger: Ledger, as_first_written: bool = False) -> Feedback:
    problems: list[str] = []

    def read(kind: str, parse: Callable[[LedgerRecord], T]) -> tuple[T, ...]:
        records = ledger.read(kind, parse)
        problems.extend(records.problems)
        return records.items

    def about(kind: str, parse: Callable[[Mapping[str, Any]], T]) -> tuple[tuple[str, T], ...]:
        return read(kind, lambda record: (typed(record.data["about"], str), parse(record.data)))

    def once_each(kind: str, parse: Callable[[LedgerRecord], T]) -> dict[str, T]:
        """By id. Of what two clones have both stored, the first holds."""
        found: dict[str, T] = {}
        for key, item in read(kind, lambda record: (id_in(record.name), parse(record))):
            found.setdefault(key, item)
        return found

    answers = defaultdict[str, list[Remark]](list)
    for key, answer in about(_ANSWERS, _remark):
        answers[key].append(answer)
    resolved, anchors = dict(about(_RESOLUTIONS, lambda data: data["resolved"] is True)), dict(about(_ANCHORS, _anchor))
    comments = [
        Comment(anchors.get(key, anchor), remark, _once_each(answers[key]), resolved.get(key, False), key)
        for key, (anchor, remark) in once_each(_COMMENTS, lambda r: (_anchor(r.data), _remark(r.data))).items()
    ]
    corrections = defaultdict[str, list[tuple[Remark, str]]](list)
    for key, change in () if as_first_written else about(_CORRECTIONS, lambda d: (_remark(d), typed(d["new"], str))):
        corrections[key].append(change)
    if not as_first_written:
        comments = [now for comment in comments if (now := _corrected(comment, corrections[comment.id]))]
    decisions = dict(about(_DECISIONS, lambda data: (WAITING, REJECTED, ACCEPTED).index(data["decision"])))
    suggestions = once_each(_SUGGESTIONS, _suggestion).values()
    waiting, rejected, accepted = (tuple(s for s in suggestions if decisions.get(s.id, 0) == n) for n in range(3))
    return Feedback(tuple(comments), waiting, rejected, accepted, tuple(problems))


def _corrected(comment: Comment, corrections: Iterable[tuple[Remark, str]]) -> Comment | None:
    """If its first remark was deleted, the first answer leads. None if no remark is left."""
    remarks = [comment.remark, *comment.answers]
    places = {remark_key(each): at for at, each in enumerate(remarks)}
    for old, new in corrections:  # By any wording that it has had, since two computers may correct the same one.
        if (at := places.get(remark_key(old))) is not None:
            remarks[at] = replace(remarks[at], text=new)
            places[remark_key(remarks[at])] = at
    remarks = [each for each in remarks if each.text and not has_gap(each.text)]
    return replace(comment, remark=remarks[0], answers=tuple(remarks[1:])) if remarks else None


def remark_key(remark: Remark) -> Remark:
    """What a remark is known by, with or without its words, and in whichever time zone Word's clock time was read."""
    return Remark(remark.author, remark.when and remark.when.replace(tzinfo=None), _without_words(remark.text))


def _without_words(text: str) -> str:
    return text if has_gap(text) or not text else gap(checksum_of(text))


def _once_each(remarks: Iterable[Remark]) -> tuple[Remark, ...]:
    return tuple({remark_key(remark): remark for remark in remarks}.values())


def feedback_on(workspace: Workspace) -> Feedback:
    """Without what is about other skills in the same folder, where only some of them were opened."""
    feedback = read_feedback(ledger := workspace_ledger(workspace))
    groups = (feedback.comments, feedback.waiting, feedback.rejected, feedback.accepted)
    others = {each.anchor.part.skill for group in groups for each in group} - {""}
    if others := others - {skill.identity for skill in workspace.skills}:
        unopened = {*find_skill_folders(ledger.folder.parent)} - {skill.folder for skill in workspace.skills}
        others &= {read_record(folder).identity for folder in unopened}
    comments = tuple(comment for comment in feedback.comments if comment.anchor.part.skill not in others)
    waiting, rejected, accepted = (tuple(s for s in group if s.anchor.part.skill not in others) for group in groups[1:])
    return Feedback(comments, waiting, rejected, accepted, feedback.problems)


def add_feedback(ledger: Ledger, comments: Iterable[Comment] = (), suggestions: Iterable[Suggestion] = ()) -> Added:
    """Stores what is not there yet, so that the same copy may be taken back twice. A known comment gains answers."""
    known, added, when = read_feedback(ledger, as_first_written=True), Added([], [], []), ledger.next_time(_ANSWERS)
    resolved_at = ledger.next_time(_RESOLUTIONS)
    firsts = ledger.read(_COMMENTS, lambda record: (id_in(record.name), _anchor(record.data))).items
    by_id = {comment.id: comment for comment in known.comments}
    threads = {(remark_key(by_id[key].remark), anchor): by_id[key] for key, anchor in firsts if key in by_id}
    for comment in comments:
        if not (stored := by_id.get(comment.id) or threads.get((remark_key(comment.remark), comment.anchor))):
            if comment.is_resolved:  # First, or a stop in between would leave it known, and open.
                ledger.add(_RESOLUTIONS, {"about": comment.id, "resolved": True}, when=resolved_at)
            ledger.add(_COMMENTS, _anchor_data(comment.anchor) | _remark_data(comment.remark), new_name_for(comment.id))
            added.comments.append(comment)
            stored = replace(comment, answers=())
        had = set(map(remark_key, stored.answers))
        for answer in (new := [answer for answer in comment.answers if remark_key(answer) not in had]):
            when += timedelta(microseconds=1)  # They are listed in this order.
            ledger.add(_ANSWERS, {"about": stored.id, **_remark_data(answer)}, when=when)
        added.answers.extend(new)
        stored = replace(stored, answers=(*stored.answers, *new))
        threads[remark_key(comment.remark), comment.anchor] = by_id[stored.id] = stored
    earlier = (*known.waiting, *known.rejected, *known.accepted)
    ids, seen = {one.id for one in earlier}, {(one.anchor, one.new, one.author) for one in earlier}
    for one in suggestions:
        if one.id not in ids and (key := (one.anchor, one.new, one.author)) not in seen:
            seen.add(key)
            said = Remark(one.author, one.when, one.new)
            ledger.add(_SUGGESTIONS, _anchor_data(one.anchor) | _remark_data(said), new_name_for(one.id))
            added.suggestions.append(one)
    _drop_replaced_words(ledger)
    return added


def add_returned(
    ledger: Ledger, comments: Iterable[Comment], suggestions: Iterable[Suggestion], texts: Texts
) -> tuple[Added, str]:
    """Adds what a reviewed copy holds, and says what that was. `texts` are today's."""
    comments = [replace(one, anchor=among_if_at_home(one.anchor, texts)) for one in comments]
    suggestions = [replace(one, anchor=among_if_at_home(one.anchor, texts)) for one in suggestions]
    added, offered = add_feedback(ledger, comments, suggestions), {one.id for one in suggestions}
    waiting = (one for one in read_feedback(ledger).waiting if one.id in offered)
    made = [one for one in waiting if fitting(one, texts).fit is Fit.MADE]
    decide(ledger, made, ACCEPTED)  # Or a later edit of those words would bring them back.
    already = f" Your text already has {counted(len(made), 'such change')}." * bool(made)
    return added, f"{added.summary(bool(comments or suggestions))}.{already}"


def add_answer(ledger: Ledger, comment: Comment, answer: Remark) -> None:
    _add_about(ledger, _ANSWERS, [comment], _remark_data(answer))


def correct(ledger: Ledger, comment: Comment, remark: Remark, new: str) -> None:
    """Rewords a comment's remark or one of its answers or, with no new words, deletes it."""
    old = replace(remark, text=_without_words(remark.text))
    _add_about(ledger, _CORRECTIONS, [comment], _remark_data(old) | {"new": new})
    _drop_replaced_words(ledger)


def _drop_replaced_words(ledger: Ledger) -> None:
    """From every corrected comment, since a stop or a colleague's clone may have left some."""
    if not ledger.read(_CORRECTIONS, bool).items:
        return
    threads = defaultdict[str, list[tuple[LedgerRecord, dict[str, Remark]]]](list)

    def with_remarks(record: LedgerRecord) -> tuple[LedgerRecord, dict[str, Remark]]:
        remark = _remark(record.data)
        new = {"new": replace(remark, text=typed(record.data["new"], str))} if record.kind == _CORRECTIONS else {}
        return record, {"text": remark, **new}

    for kind in (_COMMENTS, _ANSWERS, _CORRECTIONS):
        for record, remarks in ledger.read(kind, with_remarks).items:
            threads[str(record.data.get("about", id_in(record.name)))].append((record, remarks))
    shown = {comment.id: {comment.remark, *comment.answers} for comment in read_feedback(ledger).comments}
    for key, records in threads.items():
        corrected = {remark_key(remarks["text"]) for _, remarks in records if "new" in remarks}
        written = {remark_key(remarks.get("new", remarks["text"])) for _, remarks in records}
        is_all_here = corrected <= written and any(record.kind == _COMMENTS for record, _ in records)
        current = set(map(remark_key, shown.get(key, ())))
        for record, remarks in records if corrected and is_all_here else ():
            gone = {
                name: _without_words(each.text) for name, each in remarks.items() if remark_key(each) not in current
            }
            if (data := {**record.data, **gone}) != record.data:
                ledger.add(record.kind, data, record.name, record.when)


def resolve(ledger: Ledger, comment: Comment, is_resolved: bool) -> None:
    _add_about(ledger, _RESOLUTIONS, [comment], {"resolved": is_resolved})


def move_comment(ledger: Ledger, comment: Comment, anchor: Anchor) -> None:
    _add_about(ledger, _ANCHORS, [comment], _anchor_data(anchor))


def decide(ledger: Ledger, suggestions: Iterable[Suggestion], decision: str) -> None:
    """Records `ACCEPTED`, once the text is saved; `REJECTED`; or `WAITING`, which takes a decision back."""
    _add_about(ledger, _DECISIONS, suggestions, {"decision": decision})


def _add_about(ledger: Ledger, kind: str, subjects: Iterable[Comment | Suggestion], data: Mapping[str, Any]) -> None:
    when = ledger.next_time(kind)
    for subject in subjects:
        ledger.add(kind, {"about": subject.id, **data}, when=when)


def _anchor_data(anchor: Anchor) -> dict[str, Any]:
    data = asdict(anchor)
    return {**data.pop("part"), **data}


def _anchor(data: Mapping[str, Any]) -> Anchor:
    part = TextPart(*(typed(data[key], str) for key in ("skill", "path", "field")))
    quote, before, after = (typed(data[key], str) for key in ("quote", "before", "after"))
    copies, copy, neighbours = int(data["copies"]), int(data.get("copy", 0)), int(data.get("neighbours", 0))
    if not 0 <= copy < max(copies, 1):
        raise ValueError(copy)
    return Anchor(
        part,
        quote,
        before,
        after,
        typed(data["offset"], int),
        float(data["twin"]),
        copies,
        copy,
        neighbours,
        tuple(map(int, data.get("unique", ()))),
        None if (twin := data.get("twin_elsewhere")) is None else float(twin),
        int(data.get("copies_elsewhere", 0)),
    )


def _remark_data(remark: Remark) -> dict[str, Any]:
    return {"author": remark.author, "when": remark.when and remark.when.isoformat(), "text": remark.text}


def _remark(data: Mapping[str, Any]) -> Remark:
    when = datetime.fromisoformat(data["when"]) if data["when"] else None
    return Remark(typed(data["author"], str), when, typed(data["text"], str))


def _suggestion(record: LedgerRecord) -> Suggestion:
    remark = _remark(record.data)
    return Suggestion(_anchor(record.data), remark.text, remark.author, remark.when, id_in(record.name))
