"""Hands a section's link to its source from one skill to another, so that an update reaches it where it now is."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from urllib.parse import quote

from studio.documents.converter import type_of
from studio.documents.markdown.pieces import outline
from studio.documents.markdown.tree import plain_words
from studio.documents.merge.parts import likeness
from studio.importer.splits import closest_topic
from studio.skill.chapter_titles import comparable, topic_in
from studio.skill.fitter import ROOM_FOR_A_LINK, weight
from studio.skill.mentions import link_target
from studio.skill.model import SKILL_FILE, Skill
from studio.skill.redaction import hidden_topic, topic_key
from studio.skill.source_record import ChapterKey, Origin, Recipe, Role, origins_of, with_origins

_TABLE_TYPES = ("xlsx", "xlsm", "xls", "csv", "tsv")
_MOSTLY_THE_SAME = 0.6


@dataclass(frozen=True)
class _Imported:
    """A section as it was imported."""

    origin: Origin
    path: str
    start: int
    end: int
    titles: tuple[str, ...]
    """Its own heading, after those that it is under. The skill's title is not among them."""

    @property
    def text(self) -> str:
        return self.origin.baseline[self.path][self.start : self.end]


def hand_over(giver: Skill, taker: Skill, section: str, files: Mapping[str, str] | None = None) -> tuple[Skill, Skill]:
    """Both skills with their source records changed for a section that moves from `giver` to `taker`.

    `section` is its Markdown as it stood in `giver`, from its heading on; it may be the skill's title with its opening.
    `files` has the path that each of its files gets in `taker`. Only the records change, so the text may be moved
    before or after. A section that the author wrote has no link, and changes nothing.
    """
    given, taken = list(origins_of(giver)), list(origins_of(taker))
    imported = [found for origin in given for found in _sections_of(origin)]
    moves: list[Origin] = []
    for heading, text in _headed(section):
        is_within = any(heading in map(_key_of, (found.text for found in _sections_of(moved))) for moved in moves)
        if not is_within and (found := _original(heading, text, imported)):
            kept, moved = _divided(found)
            given = [kept if origin == found.origin else origin for origin in given]
            imported = [each for origin in given for each in _sections_of(origin)]
            moves.append(moved)
    for origin in given:  # A document that was added as a reference has a line of its own, and no heading.
        line = origin.baseline.get(SKILL_FILE, "")
        is_moved = any(quote(path) in section for path in origin.baseline.keys() - {SKILL_FILE})
        if origin.recipe.role is Role.REFERENCE and not line.startswith("#") and is_moved:
            moves.append(origin)
    if not moves:
        return giver, taker
    for moved in moves:
        taken = _with_moved(taken, _renamed(moved, files or {}))
    left = [origin for origin in given if origin not in moves and (origin.baseline or origin.label)]
    return with_origins(giver, left), with_origins(taker, taken)


def _headed(text: str) -> Iterator[tuple[str, str]]:
    """The topic of each heading, with all that is under it."""
    headings = outline(text).headings
    for number, heading in enumerate(headings):
        end = next((later.offset for later in headings[number + 1 :] if later.level <= heading.level), len(text))
        yield topic_key(plain_words(heading.title)), text[heading.offset : end]


def _key_of(section: str) -> str:
    return next(_headed(section))[0]


def _sections_of(origin: Origin) -> Iterator[_Imported]:
    instructions = origin.baseline.get(SKILL_FILE, "")
    titles = {plain_words(heading.title) for heading in outline(instructions).headings if heading.level == 2}
    for path, text in origin.baseline.items():
        headings = outline(text).headings if path.endswith(".md") else ()
        above: list[tuple[int, str]] = []
        for number, (start, level, markdown) in enumerate(headings):
            end = next((later.offset for later in headings[number + 1 :] if later.level <= level), len(text))
            title, above = plain_words(markdown), [each for each in above if each[0] < level]
            # A reference is headed by the section whose link stands for it, or else by the skill's title.
            above += [(level, title)] if level > 1 or (path != SKILL_FILE and title in titles) else []
            if level > 1 or (path == SKILL_FILE and not origin.recipe.is_group):
                yield _Imported(origin, path, start, end, tuple(title for _, title in above))


def _original(topic: str, text: str, imported: list[_Imported]) -> _Imported | None:
    """The imported section with the same heading or, if the author has reworded that, mostly the same words."""
    words = frozenset(text.split())

    def fit(found: _Imported) -> float:
        is_named = _key_of(found.text) == topic
        return is_named + likeness(words, frozenset(found.text.split()))

    best = max(imported, key=fit, default=None)
    return best if best and fit(best) > _MOSTLY_THE_SAME else None


def _divided(found: _Imported) -> tuple[Origin, Origin]:
    """The record without the section, and a record of the section alone."""
    origin, text = found.origin, found.text
    files = {path: content for path, content in origin.baseline.items() if path != SKILL_FILE}
    linking = "\n".join([text, *(content for path, content in files.items() if quote(path) in text)])  # As an index is.
    own = {
        path: content
        for path, content in files.items()
        if re.search(rf"[(/]{re.escape(_linked_name(path))}\)", linking)
    }
    whole = origin.baseline[found.path]
    rest = {path: content for path, content in origin.baseline.items() if path not in own}
    rest[found.path] = (whole[: found.start] + whole[found.end :]).rstrip("\n") + "\n"
    section = _at_second_level(text).rstrip("\n") + "\n"
    kept, moved = (_divided_sheets if type_of(origin.name) in _TABLE_TYPES else _divided_chapters)(found)
    moved = replace(moved, room=weight(section) * 3 // 2 + 2 * ROOM_FOR_A_LINK, section="", title="")
    if kept is None:  # Only the label stays, since the skill's history has the text.
        left = replace(origin.without_addresses(), recipe=Recipe(origin.recipe.role, 0), baseline={}, asked=())
    else:
        left = replace(origin, recipe=kept, baseline=rest)
    return left, replace(origin, recipe=moved, baseline={SKILL_FILE: section, **own})


def _linked_name(path: str) -> str:
    return quote(posixpath.basename(path))


def _divided_sheets(found: _Imported) -> tuple[Recipe | None, Recipe]:
    recipe = found.origin.recipe
    names = [each.titles[0] for each in _sections_of(found.origin) if len(each.titles) == 1]
    if len(names) < 2 or not found.titles:
        return None, replace(recipe, role=Role.REFERENCE)
    others = tuple(name for name in recipe.sheets or names if name != found.titles[0])
    return replace(recipe, sheets=others), replace(recipe, role=Role.REFERENCE, sheets=found.titles[:1])


def _divided_chapters(found: _Imported) -> tuple[Recipe | None, Recipe]:
    recipe, key = found.origin.recipe, _chapter_key(found)
    within = tuple(other for other in recipe.given_away if other[: len(key)] == key and other != key)
    moved = replace(recipe, role=Role.CHAPTERS, chapters=(key,), given_away=within, has_preamble=key == ("",))
    if not found.titles:
        chapters = (key, *recipe.chapters)
        return None, replace(moved, chapters=chapters, given_away=recipe.given_away, has_preamble=True)
    if key not in recipe.chapters:
        return replace(recipe, given_away=(*recipe.given_away, key)), moved
    kept = replace(recipe, chapters=tuple(other for other in recipe.chapters if other != key))
    return kept if kept.chapters or kept.role is not Role.CHAPTERS else None, moved


def _chapter_key(found: _Imported) -> ChapterKey:
    recipe, topics = found.origin.recipe, tuple(map(topic_key, found.titles))
    chapters = {key[-1] if key[1:] else topic_in(key[0]): key for key in reversed(recipe.chapters)}
    whole = (key for key in recipe.chapters if topics and not key[1:])
    same = [key for key in whole if hidden_topic(topic_in(key[0])) == hidden_topic(topics[0])]
    if len(same) > 1:  # Chapters with one title are told apart by their order.
        twins = [each for each in _sections_of(found.origin) if each.titles == found.titles[:1]]
        return (*same[twins.index(found) if found in twins[: len(same)] else 0], *topics[1:])
    if topics and (close := closest_topic(topics[0], chapters, 0.95)) is not None:
        return (*chapters[close], *topics[1:])
    return ("", *topics[1:]) if recipe.is_group else (recipe.section, *topics)


def _at_second_level(section: str) -> str:
    headings = outline(section).headings
    for heading in reversed(headings):
        marks = "#" * min(heading.level - headings[0].level + 2, 6)
        section = section[: heading.offset] + re.sub(r"^#+", marks, section[heading.offset :])
    return section


def _renamed(origin: Origin, files: Mapping[str, str]) -> Origin:
    instructions = origin.baseline[SKILL_FILE]
    for old, new in files.items():
        instructions = instructions.replace(f"]({link_target(old, SKILL_FILE)})", f"]({link_target(new, SKILL_FILE)})")
    baseline = {files.get(path, path): text for path, text in origin.baseline.items()}
    return replace(origin, baseline={**baseline, SKILL_FILE: instructions})


def _with_moved(origins: list[Origin], moved: Origin) -> list[Origin]:
    """Chapters join the skill's record of the same edition, if it has one, so that one update takes in all."""

    def edition(origin: Origin) -> tuple[object, ...]:
        recipe, splits = origin.recipe, tuple(map(comparable, origin.recipe.splits))
        return origin.path, origin.digest, recipe.other, splits, recipe.role is Role.REFERENCE, origin.removed

    home = next((origin for origin in origins if origin.baseline and edition(origin) == edition(moved)), None)
    if not home or moved.recipe.role is Role.REFERENCE:
        return [*origins, moved]
    chapters, given_away = moved.recipe.chapters, moved.recipe.given_away
    recipe = replace(
        home.recipe,
        chapters=(*home.recipe.chapters, *chapters),
        given_away=(*home.recipe.given_away, *given_away),
        room=max(home.recipe.room, weight(home.baseline[SKILL_FILE] + moved.baseline[SKILL_FILE])),
    )
    instructions = f"{home.baseline[SKILL_FILE]}\n{moved.baseline[SKILL_FILE]}"
    baseline = {**home.baseline, **moved.baseline, SKILL_FILE: instructions}
    joined = replace(home, recipe=recipe, baseline=baseline, erased=tuple(sorted({*home.erased, *moved.erased})))
    return [joined if origin == home else origin for origin in origins]
