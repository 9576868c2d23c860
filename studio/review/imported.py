"""Keeps the comments of an imported Word document beside the text that was made from it."""

import hashlib
import io
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from studio.documents.docx.comments import comment_threads
from studio.documents.office.containers import OfficeParts
from studio.documents.office.relations import Element, W, related, tree, with_one_alternative
from studio.errors import StudioError, explained
from studio.importer.editions import likely_origin
from studio.importer.sources import Source
from studio.review.anchors import Spot, among, anchor_at
from studio.review.comments import Comment, Remark, spot_of
from studio.review.parts import TextPart, Texts, skill_texts
from studio.review.storage import add_feedback, read_feedback, remark_key
from studio.skill.ledger import Ledger, identified_skills, workspace_ledger
from studio.skill.model import Skill
from studio.skill.source_record import Origin, origins_of, usable_origins, with_origins
from studio.skill.workspace import Workspace

_WORD_TYPES = (".docx", ".docm", ".dotx")
_MARKS = (f"{W}commentRangeStart", f"{W}commentRangeEnd", f"{W}commentReference")
_ADDED = (f"{W}ins", f"{W}moveTo")


def comment_count(sources: Iterable[Source]) -> int:
    """How many comments and answers `keep_comments` would find."""
    words = (source for source in sources if source.path.suffix.lower() in _WORD_TYPES)
    return sum(question.kind == "comment" for source in words for question in source.questions)


def with_comments_kept(skill: Skill, sources: Iterable[Source]) -> Skill:
    """The skill with a record that the comments in these documents are wanted, in later editions too."""
    digests = {source.digest for source in sources}

    def keeping(origin: Origin) -> Origin:
        return replace(origin, recipe=replace(origin.recipe, keeps_comments=True))

    return with_origins(skill, [keeping(o) if o.digest in digests else o for o in origins_of(skill)])


def keep_comments(workspace: Workspace, sources: Iterable[Source], neighbours: Sequence[Skill] = ()) -> int:
    """Stores the sources' new comments at their words, in the skills that keep them. Returns how many.

    One whose words none of those has goes at the top, unless it may belong to a skill that is still to be updated.
    `neighbours` are skills that lie beside the workspace's."""
    ledger, count, skills = workspace_ledger(workspace), 0, (*workspace.skills, *neighbours)
    for source in (source for source in sources if comment_count([source])):
        keeping = [(s, o) for s in skills for o in usable_origins(s) if o.recipe.keeps_comments]
        made = {skill.folder: skill for skill, origin in keeping if origin.digest == source.digest}
        is_one_behind = any(
            origin.digest != source.digest and likely_origin(skill, source.path) == origin for skill, origin in keeping
        )
        own = identified_skills(workspace, list(made.values()))
        texts = {part: text for skill in own for part, text in skill_texts(skill).items() if not part.field}
        comments = []
        for comment in _identified(_comments_in(source), ledger) if texts else ():
            if (spot := _spot_among(texts, comment)) or not is_one_behind:
                # Anchored afresh, so that nothing that the import left out is stored.
                part, start, end = (spot or Spot(next(iter(texts)), 0, 0))[:3]
                comments.append(replace(comment, anchor=among(anchor_at(part, texts[part], start, end), texts)))
        added = add_feedback(ledger, comments)
        count += len(added.comments) + len(added.answers)
    return count


def _identified(comments: Iterable[Comment], ledger: Ledger) -> Iterator[Comment]:
    """A comment has one id in every edition and every clone, wherever its words have gone. Twins go by their order."""
    stored, seen = defaultdict(list), Counter[Remark]()
    for comment in read_feedback(ledger, as_first_written=True).comments:
        stored[remark_key(comment.remark)].append(comment.id)
    for comment in comments:
        number = seen[key := remark_key(comment.remark)]
        seen[key] += 1
        own = hashlib.sha256(ascii((key.author, str(key.when), key.text, number)).encode()).hexdigest()[:32]
        yield replace(comment, id=own if own in stored[key] or number >= len(stored[key]) else stored[key][number])


def _spot_among(texts: Texts, comment: Comment) -> Spot | None:
    if spot := spot_of(comment, texts):
        return spot
    for part, text in texts.items():  # A short line, such as a heading, is looked for only in its own text.
        spot = spot_of(replace(comment, anchor=replace(comment.anchor, part=part)), {part: text})
        if spot and text[spot.start : spot.end] == comment.anchor.quote:
            return spot
    return None


def _comments_in(source: Source) -> Iterator[Comment]:
    """Each anchored in the document's plain text."""
    with explained(f"read {source.path.name}"):
        data = source.path.read_bytes()
    if hashlib.sha256(data).hexdigest() != source.digest:
        raise StudioError(f"{source.path.name} has changed since it was read, so its comments were not kept.")
    parts, text, places = OfficeParts(data), io.StringIO(), dict[str, list[int]]()
    main = related(parts, "", "officeDocument")
    _write_out(with_one_alternative(tree(parts, main)), text, places)
    plain = text.getvalue()
    for first, *answers in comment_threads(parts, main):
        start, *_, end = places.get(first.id, [0]) * 2
        remark, *replies = (Remark(each.author, each.when, each.text) for each in (first, *answers))
        yield Comment(anchor_at(TextPart(), plain, start, end), remark, tuple(replies), first.is_resolved)


def _write_out(element: Element, text: io.StringIO, places: dict[str, list[int]], in_row: bool = False) -> None:
    """A line for each paragraph or row, without tracked additions, and where each comment's marks fall."""
    if element.tag in _MARKS:
        places.setdefault(element.get(f"{W}id", ""), []).append(text.tell())
    elif element.tag in (f"{W}t", f"{W}delText") and not any(True for _ in element.iterancestors(*_ADDED)):
        text.write(element.text or "")
    for child in element:
        _write_out(child, text, places, in_row or element.tag == f"{W}tr")
    if element.tag in (f"{W}p", f"{W}tr", f"{W}br", f"{W}tab"):
        text.write(" " if in_row or element.tag in (f"{W}br", f"{W}tab") else "\n")
    elif element.tag == f"{W}tc":
        text.write("| ")
