"""Moves sections within a skill and between two, and splits, merges and retitles skills. All give new values.

A moved section keeps every word. Only its heading's level, and a path to a file that had to be renamed, may change.
"""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from studio.documents.markdown.pieces import outline
from studio.documents.markdown.tree import plain_words
from studio.documents.model.inline import escaped_words
from studio.errors import StudioError
from studio.importer.handover import hand_over
from studio.organise.belongings import (
    answered_by,
    files_used,
    with_copies,
    with_refusals_of,
    with_tests_moved,
    without_unused,
)
from studio.organise.details import with_details_of
from studio.organise.pasted import Paste
from studio.organise.sections import (
    FileSpan,
    Pointer,
    SkillOutline,
    SkillSection,
    heading_end,
    headings_in,
    outline_of,
    with_all_parts,
)
from studio.package import Package
from studio.progress import Progress, silently
from studio.skill.edits import with_body, with_field
from studio.skill.file_operations import repointed
from studio.skill.fitter import ADVISED_CHARACTERS, Excerpt, Size, made_to_fit, with_definitions
from studio.skill.lifecycle import new_skill, renamed
from studio.skill.mentions import link_to
from studio.skill.model import SKILL_FILE, Skill
from studio.skill.names import derive_name, subject_of, topic_of
from studio.skill.paths import is_content
from studio.skill.source_record import origins_of, with_origins
from studio.skill.titles import in_words, skill_title
from studio.targets import Target
from studio.topics.descriptions import describe, kept_in_step, topics_of, vocabulary_of
from studio.topics.key_words import in_a_sentence
from studio.topics.vocabulary import is_guidance
from studio.wording import counted, listed, shortened

_Edit = tuple[FileSpan, str]
_USUAL_TOPICS = 8


@dataclass(frozen=True)
class Transfer:
    """Two skills after some text has gone from one to the other, and what went with it."""

    giver: Skill
    receiver: Skill
    files: tuple[str, ...] = ()
    copied: tuple[str, ...] = ()
    """Those of the files that the giver still needs, and so has too."""
    tests: int = 0
    refitted: bool = False
    """The receiver grew too long, so some of its sections went into reference files."""
    differing: tuple[str, ...] = ()
    """The details, such as the owner, in which two merged skills differed. The receiver's stay."""
    dropped: tuple[str, ...] = ()
    """The sentences of two merged skills' descriptions for which there was no room."""

    def summary(self, opening: str) -> str:
        """What happened, after `opening`, which says what moved where."""
        along = [counted(count, noun) for count, noun in ((len(self.files), "file"), (self.tests, "test")) if count]
        sentences = [f"{opening}, with {listed(along)}." if along else f"{opening}."]
        if self.copied:
            names = listed([posixpath.basename(path) for path in self.copied], 3)
            sentences.append(f"{skill_title(self.giver)} still uses {names}, so both skills have a copy.")
        if self.refitted:
            sentences.append(f"To fit, some of {skill_title(self.receiver)} is now in reference files.")
        if self.differing:
            sentences.append(
                f"They differed in {listed(self.differing, 3)}, where {skill_title(self.receiver)} keeps its own."
            )
        if self.dropped:
            quoted = listed([f"“{shortened(sentence, 120)}”" for sentence in self.dropped], 3)
            sentences.append(f"The description had no room for {quoted}.")
        return " ".join(sentences)


def text_limit(target: Target) -> int:
    """The most characters that a SKILL.md may have or, if the target sets no limit, should have."""
    return target.limits.characters or target.limits.advised_characters or ADVISED_CHARACTERS


def reorder(skill: Skill, sections: Sequence[SkillSection], before: SkillSection | None, target: Target) -> Skill:
    """Puts some of a skill's sections ahead of `before`, or last."""
    if not (sections := [section for section in sections if not section.is_file]):
        raise StudioError("A table stays with the section that links to it. It can go to another skill.")
    edits = [*((section.span, "") for section in sections), _arrival(skill, sections, skill, before, {})]
    return _fitted(skill, _edited(skill, edits), target)


def move(
    giver: Skill,
    sections: Sequence[SkillSection],
    receiver: Skill,
    before: SkillSection | None,
    target: Target,
    progress: Progress = silently,
) -> Transfer:
    """Moves sections of `giver`, none within another, ahead of the receiver's section `before`, or to its end."""
    spans, tables = [s.span for s in sections if not s.is_file], [s.span.path for s in sections if s.is_file]
    indexes = [(path, giver.text_of(path) or "") for path in tables if path.endswith(".md")]
    used = [*tables, *files_used(giver, [*indexes, *((span.path, span.text_in(giver)) for span in spans)])]
    furnished, homes = with_copies(receiver, giver, list(dict.fromkeys(used)))
    grown = _edited(furnished, [_arrival(giver, sections, receiver, before, homes)])
    shrunk = _without(giver, spans)
    texts = [_headed(giver, section, 2) for section in sections]
    return _settled(giver, receiver, Transfer(shrunk, grown), spans, texts, homes, target, progress)


def move_pasted(
    paste: Paste,
    target: Target,
    after_cutting: Skill | None = None,
    progress: Progress = silently,
) -> Transfer:
    """Makes a move of text that has been pasted. `after_cutting` is the giver now, if the author has cut it there."""
    giver, original, receiver, pasted = paste.giver, paste.original, paste.receiver, paste.pasted
    text = original.text_in(giver)
    furnished, homes = with_copies(receiver, giver, files_used(giver, [(original.path, text)]))
    relinked = repointed(giver, pasted.text_in(receiver), original.path, SKILL_FILE, homes)
    whole = receiver.text_of(pasted.path) or ""
    grown = furnished.with_text_of(pasted.path, whole[: pasted.start] + relinked + whole[pasted.end :])
    shrunk = after_cutting or _without(giver, [original])
    whole_sections = [_headed(giver, section, 2) for section in _within(giver, outline_of(giver).sections, text)]
    return _settled(giver, receiver, Transfer(shrunk, grown), [original], whole_sections, homes, target, progress)


def split(
    giver: Skill, sections: Sequence[SkillSection], home: Path, target: Target, progress: Progress = silently
) -> Transfer:
    """Moves sections to a new skill in the folder `home`, which is named after the first of them."""
    title = subject_of(sections[0].title)
    opening = "\n\n".join([f"# {escaped_words(title)}", *_guidance_in(giver)])
    fresh = new_skill(home, derive_name(title) or "new-skill", body=f"{opening}\n")
    fresh = replace(fresh, choices=replace(fresh.choices, ticked=giver.choices.ticked))
    moved = move(giver, sections, fresh, None, target, progress)
    described = moved.receiver.with_text(with_field(moved.receiver.text, "description", describe(moved.receiver)))
    return replace(moved, receiver=_fitted(fresh, described, target))


def _guidance_in(skill: Skill) -> list[str]:
    """What import told the agent about keeping to the text, if the author has kept it. It holds for every section."""
    guidance = vocabulary_of(topics_of(skill)).say("guidance")
    return [guidance] if guidance and guidance in skill.body else []


def merge(giver: Skill, receiver: Skill, target: Target, before: SkillSection | None = None) -> Transfer:
    """Adds the giver's text, details, files, tests and sources to the receiver. The giver can then be deleted."""
    own, (spot, level) = outline_of(giver), _spot(receiver, before)
    paths = [file.path for file in giver.files if is_content(file.path)]
    furnished, homes = with_copies(receiver, giver, paths)
    start = own.title.end if own.title else giver.body_start
    first = next((heading.offset for heading in headings_in(giver.text, start)), len(giver.text))
    # Skills from one document open with the same sentence, and once is enough.
    known = {*receiver.body.strip().split("\n\n"), *_guidance_in(receiver)}
    opening = "\n\n".join(part for part in giver.text[start:first].strip("\n").split("\n\n") if part not in known)
    if len(own.sections) == 1 and is_guidance(opening) and _guidance_in(receiver):
        opening = ""  # It would become a section with nothing in it, beside the only one that it speaks of.
    arriving = [f"{'#' * level} {escaped_words(skill_title(giver))}\n\n{opening}"] if opening.strip() else []
    text = "\n\n".join([*arriving, _at_level(giver.text[first:], level)])
    text = repointed(giver, text, SKILL_FILE, SKILL_FILE, homes)
    grown = _edited(furnished, [(spot, text)])
    _, grown, tests = with_tests_moved(giver, grown, lambda _: True, homes)
    left, grown = _linked(giver, with_refusals_of(giver, grown), [giver.body], homes)
    labels = [origin.without_addresses() for origin in origins_of(left) if origin.label and not origin.baseline]
    grown = with_origins(grown, [*origins_of(grown), *labels]) if labels else grown
    described, differing, dropped = with_details_of(giver, receiver, grown)
    fitted = _fitted(receiver, described, target)
    return Transfer(giver, fitted, tuple(paths), (), tests, fitted is not described, differing, dropped)


def retitled(skill: Skill, title: str) -> Skill:
    """The skill under another title, with a name and a folder to match if the title has letters for one."""
    vocabulary = vocabulary_of(topics_of(skill))
    was, now = (
        vocabulary.say("answers", title=in_a_sentence(each, vocabulary.language), topics="\n").partition("\n")[0]
        for each in (skill_title(skill), title)
    )
    is_untouched = skill.description == describe(skill)
    if skill.description.lower().startswith(was.lower()):  # As an import or a split wrote it.
        skill = skill.with_text(with_field(skill.text, "description", now + skill.description[len(was) :]))
    old, heading = outline_of(skill).title, f"# {escaped_words(title)}"
    if old:
        skill = skill.with_text(skill.text[: old.start] + heading + skill.text[old.end :])
    elif in_words(derive_name(title)) != title:
        skill = skill.with_text(with_body(skill.text, f"{heading}\n\n{skill.body.lstrip(chr(10))}"))
    skill = renamed(skill, title) if derive_name(title) else skill
    return skill.with_text(with_field(skill.text, "description", describe(skill))) if is_untouched else skill


def _settled(
    giver: Skill,
    receiver: Skill,
    moved: Transfer,
    spans: Sequence[FileSpan],
    texts: Sequence[str],
    homes: Mapping[str, str],
    target: Target,
    progress: Progress,
) -> Transfer:
    """Completes a transfer in which only the text has `moved`, and the receiver has its copies of the files."""
    shrunk = without_unused(moved.giver, homes.keys() & moved.giver.files_by_path.keys())
    gone = homes.keys() - shrunk.files_by_path.keys()
    goes = answered_by(giver, spans, gone, target, progress)
    shrunk, grown, tests = with_tests_moved(shrunk, moved.receiver, goes, homes)
    shrunk, grown = _linked(shrunk, grown, texts, homes)
    fitted = _fitted(receiver, described := _described(receiver, grown), target)
    copied = tuple(path for path in homes if path not in gone)
    return Transfer(_described(giver, shrunk), fitted, tuple(homes), copied, tests, fitted is not described)


def _within(skill: Skill, sections: Sequence[SkillSection], text: str) -> Iterator[SkillSection]:
    """The outermost sections that are in `text` whole."""
    for section in sections:
        if section.level and section.span.text_in(skill).strip() in text:
            yield section
        else:
            yield from _within(skill, section.parts, text)


def _linked(giver: Skill, receiver: Skill, texts: Sequence[str], homes: Mapping[str, str]) -> tuple[Skill, Skill]:
    for text in texts:
        giver, receiver = hand_over(giver, receiver, text, homes)
    return giver, receiver


def _described(before: Skill, after: Skill) -> Skill:
    return kept_in_step(before, after) if after.header.editable else after


def _fitted(before: Skill, after: Skill, target: Target) -> Skill:
    """Where length is only advice, a skill that was long already is as its author wants it."""
    limit, size = text_limit(target), Package(after, target).characters
    is_wanted = target.limits.characters or Package(before, target).characters <= limit
    return made_to_fit(after, Size(characters=limit)) if size > limit and is_wanted else after


def _arrival(
    giver: Skill,
    sections: Sequence[SkillSection],
    receiver: Skill,
    before: SkillSection | None,
    homes: Mapping[str, str],
) -> _Edit:
    """The edit that puts sections into the receiver."""
    # Only a skill's own text goes into its reference files, which an update may lay out afresh for a new chapter.
    may_leave = giver is receiver and not any(section.held_in for section in sections)
    spot, level = _spot(receiver, before, may_leave)
    texts = []
    for section in sections:
        written_in = SKILL_FILE if section.is_file else section.span.path
        text = _headed(giver, section, level)
        if (giver.folder, written_in) != (receiver.folder, spot.path):
            text = with_definitions(text, outline(giver.text_of(written_in) or "").definitions)
        texts.append(repointed(giver, text, written_in, SKILL_FILE, homes).rstrip("\n"))
    return spot, "\n\n".join(texts)


def _spot(skill: Skill, before: SkillSection | None, in_any_file: bool = False) -> tuple[FileSpan, int]:
    """Where text goes that is to stand ahead of `before`, or last, and the level of its headings."""
    own = outline_of(skill)
    for section in own.sections[own.sections.index(before) :] if before else ():
        if section.level and (in_any_file or section.span.path == SKILL_FILE):
            return FileSpan(section.span.path, section.span.start, section.span.start), section.level
    return FileSpan(SKILL_FILE, len(skill.text), len(skill.text)), own.level


def _headed(skill: Skill, section: SkillSection, level: int) -> str:
    """A section's text under a heading of `level`."""
    if section.level:
        return _at_level(section.span.text_in(skill), level)
    text = link_to(section.span.path, SKILL_FILE) if section.is_file else section.span.text_in(skill)
    return f"{'#' * level} {escaped_words(section.title)}\n\n{text}"


def _at_level(text: str, level: int) -> str:
    """`text` with all its headings raised or lowered together, so that the highest are of `level`."""
    headings = headings_in(text)
    by = level - min((heading.level for heading in headings), default=level)
    for heading in reversed(headings) if by else ():
        marks, end = "#" * min(heading.level + by, 6), heading_end(text, heading)
        line = text[heading.offset : end]
        line = f"{marks} {' '.join(heading.title.split())}" if "\n" in line else re.sub("#+", marks, line, count=1)
        text = text[: heading.offset] + line + text[end:]
    return text


def _edited(skill: Skill, edits: Sequence[_Edit]) -> Skill:
    """The skill with `edits`, and with pointers that still say what is in their files."""
    own, edited = outline_of(skill), skill
    by_file: dict[str, list[_Edit]] = {SKILL_FILE: []}
    for edit in edits:
        by_file.setdefault(edit[0].path, []).append(edit)
    pointers = {pointer.path: pointer for pointer in own.pointers}
    for path in by_file.keys() - {SKILL_FILE}:
        text = _spliced(skill.text_of(path) or "", by_file[path])
        edited = edited.with_text_of(path, text)
        if pointer := pointers.get(path):
            stub = _pointer_text(skill, own, pointer, text)
            by_file[SKILL_FILE].append((pointer.span, stub))
            edited = edited if stub else edited.with_files({path: None})
    text = _spliced(skill.text, by_file[SKILL_FILE])
    definitions = outline(skill.body).definitions  # They may have left with a section, and still be needed.
    edited = edited.with_text(text)
    return edited.with_text(with_body(text, with_definitions(edited.body, definitions))) if definitions else edited


def _without(skill: Skill, spans: Sequence[FileSpan]) -> Skill:
    """The skill without text that goes to another. The source record takes the new pointers as if they had been
    imported, or an update would see them as the author's edits, and as clashing with its own."""
    shrunk = _edited(skill, [(span, "") for span in spans])
    cut = {span.path for span in spans}
    old, new = ({p.path: p.span.text_in(s).strip() for p in outline_of(s).pointers} for s in (skill, shrunk))
    origins = list(origins_of(skill))
    for path in cut & old.keys():
        for number, origin in enumerate(origins):
            if old[path] in (imported := origin.baseline.get(SKILL_FILE, "")):
                imported = imported.replace(old[path], new.get(path, ""))
                origins[number] = replace(origin, baseline={**origin.baseline, SKILL_FILE: imported})
    return shrunk if tuple(origins) == origins_of(skill) else with_origins(shrunk, origins)


def _spliced(text: str, edits: Sequence[_Edit]) -> str:
    for (_, start, end), new in sorted(edits, reverse=True):
        before, after = text[:start], text[end:]
        if new.strip():
            before += "\n\n"[len(before) - len(before.rstrip("\n")) :] * bool(before) + new.rstrip("\n") + "\n\n"
        text = before + after if after else before.rstrip("\n") + "\n"
    return text


def _pointer_text(skill: Skill, own: SkillOutline, pointer: Pointer, text: str) -> str:
    """What should stand at a pointer whose file now has `text`. Empty if the file has nothing left to say."""
    headings, old = headings_in(text), pointer.span.text_in(skill)
    is_one_section = any(section.held_in == pointer.path for section in own.sections)
    if not is_one_section and not pointer.level and headings and headings[0].level == 1:
        text = text[heading_end(text, headings.pop(0)) :]
    if not text.strip():
        return ""
    before = {s.title for s in with_all_parts(own.sections) if s.span.path == pointer.path and s.level}
    now = {" ".join(plain_words(heading.title).split()) for heading in headings}
    named = plain_words(old).casefold()
    if not headings or not (now - before or any(topic_of(title).casefold() in named for title in before - now)):
        return old
    excerpt = Excerpt(0, text, headings[0].title, tuple(headings))
    chapters = sum(heading.level == headings[0].level for heading in headings)
    topics = escaped_words(", ".join(excerpt.topics[: max(chapters, _USUAL_TOPICS)]))
    link = vocabulary_of(topics_of(skill)).say("read", topics=topics, link=link_to(pointer.path, SKILL_FILE))
    return f"{'#' * pointer.level} {' '.join(excerpt.title.split())}\n\n{link}" if pointer.level else link
