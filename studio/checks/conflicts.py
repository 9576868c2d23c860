"""Review items about a skill's files in which two people's changes met: conflict copies, and git's markers."""

import re
import zlib
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from heapq import nsmallest
from itertools import pairwise
from typing import NamedTuple, TypeVar

from studio.checks.finding import Comparison, Finding, Fix, leave_out
from studio.documents.text import line_at
from studio.errors import StudioError
from studio.package import Package
from studio.package.content import once_per_version, shipped_digest
from studio.skill.conflicts import is_named_as_copy, marked_conflicts, possible_originals, sides_of
from studio.skill.digests import lines_of
from studio.skill.file_operations import PICTURE_TYPES
from studio.skill.mentions import link_target
from studio.skill.model import SKILL_FILE, Skill, SkillFile
from studio.skill.reader import main_text
from studio.skill.titles import file_title
from studio.wording import counted

T = TypeVar("T")

COMPARE = "Compare and choose"
_SHARED_LINES, _SHARED_WORD_PAIRS = 0.75, 0.85
_LARGEST_COMPARED = 20_000_000
_SAMPLES, _MOST_CANDIDATES = 16, 3
_DOCUMENT_TYPES = frozenset({"docx", "xlsx", "pptx", "pdf"})
_COMPUTER = re.compile(r"LAPTOP|DESKTOP|PC[-.\d]|Mac")
_FENCE = re.compile(r"^ {0,3}(?:```|~~~)", re.MULTILINE)


def copies(package: Package) -> Iterator[Finding]:
    skill = package.skill
    left_out = _LeftOutFiles(skill)
    for copy in package.companions:
        if not (path := original_by_name(package, copy) or left_out.original_of(copy)):
            continue
        problem = f"{copy.path} looks like a second version of {path}"
        compare = Fix.comparing(COMPARE, partial(_compare_copy, copy=copy.path, original=path))
        fixes: tuple[Fix, ...] = (compare, leave_out(copy.path))
        is_clash = False
        if path in skill.choices.left_out:
            problem, advice = f"{problem}, which is left out.", "As it is, the copy would ship."
        elif is_clash := (path, True) in possible_originals(copy.path) or _is_other_instructions(copy, skill):
            what = "these instructions" if path == SKILL_FILE else file_title(path)
            problem, advice = f"Two people changed {what} at once, so there are two versions.", ""
            fixes = (compare,)  # Left out, one person's changes would seem to be kept, and never ship.
        else:
            problem += ", and the agent would get both."
            advice = "OneDrive and Dropbox make one when two people change a file at once."
        about = (copy.path, shipped_digest(copy))
        yield Finding(problem, copy.path, advice=advice, about=about, fixes=fixes, is_clash=is_clash)


def original_by_name(package: Package, copy: SkillFile) -> str | None:
    """The file of which this one, by its name, is a sync client's copy."""
    if _is_other_instructions(copy, skill := package.skill):
        return SKILL_FILE
    for path, is_sure in possible_originals(copy.path):
        if original := package.main if path == SKILL_FILE else skill.files_by_path.get(path):
            has_purpose = path not in skill.choices.left_out and _is_named(copy, skill)
            names_computer = is_named_as_copy(copy.path, path) and _COMPUTER.search(copy.path, path.rfind("."))
            if is_sure or (not has_purpose and (names_computer or _have_nearly_one_content(copy, original))):
                return path
    return None


def _is_other_instructions(copy: SkillFile, skill: Skill) -> bool:
    """Its header tells, whatever the computer is called and however much of the text has changed."""
    if not is_named_as_copy(copy.path, SKILL_FILE) or _is_named(copy, skill):
        return False
    other = skill.with_text(copy.read_text() or "")
    return bool(other.description) and (other.name == skill.name or other.description == skill.description)


def _is_named(file: SkillFile, skill: Skill) -> bool:
    name = file.path.rpartition("/")[2]
    return any(spelled in skill.text for spelled in (name, link_target(name, SKILL_FILE)))


class _LeftOutFiles:
    """Finds the left-out file of which another is a copy, whatever it is called, without comparing every pair."""

    def __init__(self, skill: Skill) -> None:
        self._skill = skill
        self._by_class: dict[tuple[str, int], list[SkillFile]] = defaultdict(list)
        self._by_sample: dict[int, list[SkillFile]] = defaultdict(list)
        for file in filter(None, map(skill.files_by_path.get, sorted(skill.choices.left_out))):
            self._by_class[_kind(file), file.size.bit_length()].append(file)

    def original_of(self, copy: SkillFile) -> str | None:
        classes = [(_kind(copy), copy.size.bit_length() + step) for step in (-1, 0, 1)]
        if self._by_class.keys().isdisjoint(classes) or _is_named(copy, self._skill):
            return None
        for unread in (self._by_class[near] for near in classes if near in self._by_class):
            while unread:
                with suppress(StudioError):  # It does not ship, so it may be locked or unreadable.
                    for sample in _samples(file := unread.pop()):
                        self._by_sample[sample].append(file)
        shared = Counter(file for sample in _samples(copy) for file in self._by_sample.get(sample, ()))
        for original, _ in shared.most_common(_MOST_CANDIDATES):
            is_itself_the_copy = any(path == copy.path for path, _ in possible_originals(original.path))
            if not is_itself_the_copy and _have_nearly_one_content(copy, original):
                return original.path
        return None


def _kind(file: SkillFile) -> str:
    """A document is slow to read, so it is compared only with others of its type."""
    return file.suffix if file.suffix in _DOCUMENT_TYPES else ""


@once_per_version
def _samples(file: SkillFile) -> list[int]:
    """Checksums of a few of a file's lines, picked so that nearly equal files have some in common."""
    lines = lines_of(_text_of(file)) if file.size <= _LARGEST_COMPARED else ()
    return nsmallest(_SAMPLES, (zlib.crc32(line.encode(errors="replace")) for line in lines)) or [file.size]


def _have_nearly_one_content(copy: SkillFile, original: SkillFile) -> bool:
    if not original.size:
        return False
    if copy.size == original.size and shipped_digest(copy) == shipped_digest(original):
        return True
    if max(copy.size, original.size) > min(_LARGEST_COMPARED, 4 * min(copy.size, original.size) + 1000):
        return False
    return _nearly_the_same(copy, original)


@once_per_version
def _verdicts(copy: SkillFile) -> dict[str, bool]:
    return {}


def _nearly_the_same(copy: SkillFile, original: SkillFile) -> bool:
    verdicts, key = _verdicts(copy), shipped_digest(original)
    if key not in verdicts:
        texts = [_text_of(copy), _text_of(original)]
        lines = [Counter(filter(None, map(str.strip, text.splitlines()))) for text in texts]
        pairs = (Counter(pairwise(words)) for words in map(str.split, texts))
        verdicts[key] = _share(*lines) >= _SHARED_LINES or _share(*pairs) >= _SHARED_WORD_PAIRS
    return verdicts[key]


def _share(one: Counter[T], other: Counter[T]) -> float:
    return 2 * (one & other).total() / (one.total() + other.total() or 1)


def _text_of(file: SkillFile) -> str:
    if file.suffix not in _DOCUMENT_TYPES:
        return file.read_text() or ""
    from studio.documents.converter import as_text

    data = file.read()
    with suppress(StudioError):
        return as_text(file.path, data) or ""
    return ""


def _compare_copy(skill: Skill, copy: str, original: str) -> Comparison:
    def keep_original(skill: Skill) -> Skill:
        return skill.with_files({copy: None})

    def use_copy(skill: Skill) -> Skill:
        if original == SKILL_FILE:
            return keep_original(skill).with_text(main_text(copy, data))
        return skill.with_files({copy: None, original: data})

    if not {copy, original} <= {SKILL_FILE, *skill.files_by_path}:
        raise StudioError("One of the two files is no longer there.")
    data = skill.files_by_path[copy].read()
    return Comparison(
        f"Lines marked − are only in the original, and lines marked + only in its copy, {copy}. You can undo this.",
        skill.text if original == SKILL_FILE else _text_of(skill.files_by_path[original]),
        _text_of(skill.files_by_path[copy]),
        (Fix("Use the copy (+)", use_copy), Fix("Keep the original (−)", keep_original)),
        original,
        copy,
    )


class _Markers(NamedTuple):
    places: int
    line: int
    span: tuple[int, int]


def markers(package: Package) -> Iterator[Finding]:
    for file in package.files:
        if file is package.main and any(markers_in_header(package)):
            continue
        if found := _markers_in(package.skill.text) if file is package.main else _markers_in_file(file):
            yield Finding(
                f"{file.path} has two people’s changes side by side in {counted(found.places, 'place')}, "
                "between the lines that git adds when it cannot merge them.",
                file.path,
                found.line,
                found.span,
                advice="The agent would read both.",
                about=(file.path, shipped_digest(file)),
                fixes=(Fix.comparing(COMPARE, partial(_compare_sides, path=file.path)),),
            )


def markers_in_header(package: Package) -> Iterator[Finding]:
    skill = package.skill
    if (found := _markers_in(skill.text)) and found.span[0] < max(skill.body_start, 1):
        yield Finding(
            "Two people changed the name, description or details at once, and git could not merge their changes.",
            line=found.line,
            fixes=(Fix.comparing(COMPARE, partial(_compare_sides, path=SKILL_FILE)),),
        )


@once_per_version
def _markers_in_file(file: SkillFile) -> _Markers | None:
    if file.suffix in _DOCUMENT_TYPES | PICTURE_TYPES - {"svg"} or b"<<<<<<<" not in file.read():
        return None
    return _markers_in(file.read_text() or "")


def _markers_in(text: str) -> _Markers | None:
    if not (conflicts := _real_conflicts(text)):
        return None
    start = conflicts[0].start()
    return _Markers(len(conflicts), line_at(text, start), (start, text.index("\n", start)))


def _real_conflicts(text: str) -> list[re.Match[str]]:
    """Those that are not examples, which stand in the code blocks of a text that speaks of conflicts."""
    conflicts = marked_conflicts(text)
    if not conflicts or "conflict" not in text.lower():
        return conflicts
    fences = [fence.start() for fence in _FENCE.finditer(text)]
    return [conflict for conflict in conflicts if bisect_left(fences, conflict.start()) % 2 == 0]


def _compare_sides(skill: Skill, path: str) -> Comparison:
    def choose(side: int, skill: Skill) -> Skill:
        text = skill.text_of(path) or ""
        return skill.with_text_of(path, sides_of(text, _real_conflicts(text))[side])

    text = skill.text_of(path) or ""
    sides = sides_of(text, _real_conflicts(text))
    return Comparison(
        "Lines marked − are only in the first version, and lines marked + only in the second. "
        "To take some of each, cancel and edit the text.",
        sides[0],
        sides[-1],
        (Fix("Use the second (+)", partial(choose, -1)), Fix("Use the first (−)", partial(choose, 0))),
        path,
    )
