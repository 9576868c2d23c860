"""Suggests which sections and tables make a skill together, and changes that plan as the author moves them."""

import math
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from studio.documents.markdown.tree import plain_words
from studio.importer.drafts import WITHIN, Group, ImportPlan, Member, cut_sources, room_in
from studio.importer.sources import Source
from studio.importer.splits import SplitPoint, chapter_splits, rank, title_and_rest
from studio.progress import Progress, silently
from studio.skill.names import name_apart_from
from studio.skill.redaction import topic_key
from studio.targets import Target
from studio.topics.descriptions import Topic
from studio.topics.grouping import Likeness, grouped, likeness_of, titles_for, user_of
from studio.topics.vocabulary import vocabulary_for

if TYPE_CHECKING:
    from studio.passages.encoder import Encoder

_USUAL_SKILLS, _MOST_COMPARED = 8, 1_000
_NUMBER_OF_PART = re.compile(r"(\d+|[A-Z])\.\d")


def suggest_plan(
    sources: Sequence[Source],
    target: Target,
    *,
    other: frozenset[str] = frozenset(),
    wanted: int = 0,
    existing: int = 0,
    encoder: "Encoder | None" = None,
    progress: Progress = silently,
) -> ImportPlan:
    """A plan of `wanted` skills at most, or else of as many as the target allows beside the `existing` ones.

    Each chapter of a long document, and each of several documents, is a skill. Where that makes too many, they are
    grouped by topic, by their words and, with an `encoder`, by their meaning. A table goes with the text that uses it.
    """
    points = (source.id_of(point.id) for source in sources for point in _chapter_splits(source, other))
    plan = ImportPlan(other, frozenset(points))
    cuts = cut_sources(sources, plan)
    if not any(cut.members for cut in cuts):
        return plan
    sizes = {cut: sum(section.size for section in cut.sections) for cut in cuts}
    vocabulary = vocabulary_for(max(cuts, key=sizes.__getitem__).source.language)
    documents = sum(bool(cut.sections) for cut in cuts)
    most = wanted or max((target.limits.skills or max(_USUAL_SKILLS, len(cuts) + existing)) - existing, 1)
    units: list[list[Member]] = []
    for cut in cuts:
        is_main = sizes[cut] > room_in(target) and sizes[cut] * 2 > sum(sizes.values()) and documents - 1 <= most / 2
        # Pieces of a short document would be mixed with another's, where nothing says what they are about.
        fills_several = bool(wanted) and sizes[cut] * most > sum(sizes.values())
        chapters = [member for member in cut.members if member.section]
        units += _parts(chapters) if documents < most and (is_main or fills_several) else [chapters] * bool(chapters)
    units = _fewer(units)
    units += [[member] for cut in cuts for member in cut.members if member.grid]
    titles = {cut.source: cut.title for cut in cuts}
    whole = {cut.members[0].id: len(cut.members) for cut in cuts if cut.sections}
    topics = [
        _topic(unit, titles[unit[0].source] if whole.get(unit[0].id) == len(unit) or unit[0].grid else "")
        for unit in units
    ]
    likeness = likeness_of(topics, vocabulary, encoder if len(units) > most else None, progress)
    # Beside a handbook that is cut up, each of a few other documents is a subject of its own.
    whole_ones = [i for i, unit in enumerate(units) if whole.get(unit[0].id) == len(unit)]
    alone = whole_ones if len(whole_ones) < documents and len(whole_ones) <= most / 2 else []
    groups = _grouped_with_tables(likeness, units, alone, most, bool(wanted), progress)
    named = _titles(likeness, units, groups, titles if documents > 1 else {})
    members = [tuple(member.id for i in group for member in units[i]) for group in groups]
    return replace(plan, groups=tuple(map(Group, map(_id_for, members), members, named)))


def _id_for(members: Sequence[str]) -> str:
    """What the author types for a group is kept by its id, and must not pass to a later group of other sections."""
    return f"{zlib.crc32(ascii(members).encode()):x}"


def _chapter_splits(source: Source, other: Iterable[str]) -> list[SplitPoint]:
    parts = title_and_rest(source.version(source.keys_among(other)).parts)[1]
    return chapter_splits(parts, vocabulary_for(source.language))


def _parts(chapters: Sequence[Member]) -> list[list[Member]]:
    """Chapters as the document groups them with no higher heading: after the title of a part, or as 3.1 and 3.2."""
    has_parts = sum(each.starts_part for each in chapters) > 1
    parts: list[list[Member]] = []
    for chapter in chapters:
        number = _NUMBER_OF_PART.match(chapter.title)
        if has_parts:
            goes_on = parts and parts[-1][0].starts_part and not chapter.starts_part
        else:
            goes_on = parts and bool(number and re.match(rf"{number[1]}\b", parts[-1][0].title))
        if goes_on:
            parts[-1].append(chapter)
        else:
            parts.append([chapter])
    return parts if len(parts) > 1 else [[chapter] for chapter in chapters]


def _fewer(units: list[list[Member]]) -> list[list[Member]]:
    """Neighbours are joined where there are too many to compare each with each."""
    step = -(-len(units) // _MOST_COMPARED) or 1
    return [[member for unit in units[at : at + step] for member in unit] for at in range(0, len(units), step)]


def _topic(unit: Sequence[Member], document_title: str) -> Topic:
    first = unit[0]
    if first.grid:
        return Topic(first.title, (document_title,), first.text)
    headings = [plain_words(part.markdown) for m in unit if m.section for part in m.section.parts if part.heading]
    chapters = [member.title for member in unit] if len(unit) > 1 else []
    title = document_title or first.title
    if not document_title and len(unit) > 1 and first.section and first.section.starts_part:
        title = plain_words(first.section.parts[0].markdown)
    return Topic(title, (*chapters, *headings), "\n\n".join(member.text for member in unit))


def _grouped_with_tables(
    likeness: Likeness,
    units: Sequence[Sequence[Member]],
    alone: Sequence[int],
    most: int,
    is_asked: bool,
    progress: Progress,
) -> list[list[int]]:
    """The numbers of the units in each group, with its text before its tables. Those in `alone` share none."""
    texts = {i: [i] for i, unit in enumerate(units) if unit[0].section}
    unused: dict[Source, list[int]] = {}
    users = list(texts)
    for i, (first, *_) in enumerate(units):
        if first.grid:
            user = users[0] if len(users) == 1 else user_of(likeness, i, users)
            (unused.setdefault(first.source, []) if user is None else texts[user]).append(i)
    count, apart = len(texts) + len(unused), [texts.pop(i) for i in alone]
    if count > most and not is_asked and not alone:  # Some places are left for the skills that the author will add.
        most = min(most, max(math.ceil(most * 3 / 4), math.isqrt(count)))
    bundles = list(texts.values())
    (apart if texts and len(unused) <= most // 4 else bundles).extend(unused.values())
    return [*grouped(likeness, bundles, most - len(apart), progress), *apart]


def _titles(
    likeness: Likeness,
    units: Sequence[Sequence[Member]],
    groups: Sequence[Sequence[int]],
    documents: Mapping[Source, str],
) -> list[str]:
    """A chapter, a part or a document keeps its title. The tables of one file get none, and so take the file's."""
    texts = [[i for i in group if units[i][0].section] for group in groups]
    titles = titles_for(likeness, [text or group for text, group in zip(texts, groups, strict=True)])
    pieces = Counter(unit[0].source for unit in units if unit[0].section)
    for number, (text, group) in enumerate(zip(texts, groups, strict=True)):
        source, *others = {units[i][0].source for i in text or group}
        if len(text) == 1:
            titles[number] = likeness.topics[text[0]].title
        elif text and not others and len(text) == pieces[source] and source in documents:
            titles[number] = documents[source]
        elif not text and not others:
            titles[number] = ""
    return titles


def inner_sections(member: Member) -> list[tuple[str, str]]:
    """The id and title of each section directly within a member, which may be moved alone."""
    parts = member.section.parts if member.section else ()
    highest = min(filter(None, map(rank, parts)), default=0)
    titles = [plain_words(part.markdown) for part in parts if highest and rank(part) == highest]
    return list({member.id + WITHIN + topic_key(title): title for title in titles}.items())


def with_moved(plan: ImportPlan, members: Sequence[str], group: str, before: str = "") -> ImportPlan:
    """The plan with `members` in `group`, before its member `before` or else last. With no `group`, in a new one."""
    home = next((each for each in plan.groups if each.id == group), None)
    home = home or Group(name_apart_from({each.id for each in plan.groups}, _id_for(members)), ())
    groups = []
    for each in plan.groups if home in plan.groups else (*plan.groups, home):
        own = [member for member in each.members if member not in members]
        if each == home:
            at = own.index(before) if before in own else len(own)
            own[at:at] = members
        groups += [replace(each, members=tuple(own))] if own else []
    return replace(plan, groups=tuple(groups))


def with_merged(plan: ImportPlan, group: str, into: str) -> ImportPlan:
    return with_moved(plan, next(each.members for each in plan.groups if each.id == group), into)


def with_title(plan: ImportPlan, group: str, title: str) -> ImportPlan:
    return replace(plan, groups=tuple(replace(each, title=title) if each.id == group else each for each in plan.groups))
