"""Review items about a skill's files in which two people's changes met: conflict copies, and git's markers."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import pairwise
from typing import NamedTuple, TypeVar

from studio.checks.finding import Comparison, Finding, Fix, leave_out
from studio.documents.text import line_at
from studio.errors import StudioError
from studio.package import Package
from studio.package.content import once_per_version, shipped_digest
from studio.skill.conflicts import marked_conflicts, possible_originals, sides_of
from studio.skill.file_operations import PICTURE_TYPES
from studio.skill.model import SKILL_FILE, Skill, SkillFile
from studio.skill.reader import main_text
from studio.wording import counted

T = TypeVar("T")

COMPARE = "Compare and choose"
_SHARED_LINES, _SHARED_WORD_PAIRS = 0.75, 0.85
_LARGEST_COMPARED = 20_000_000
_DOCUMENT_TYPES = frozenset({"docx", "xlsx", "pptx", "pdf"})
_FENCE = re.compile(r"^ {0,3}(?:```|~~~)", re.MULTILINE)


def copies(package: Package) -> Iterator[Finding]:
    skill = package.skill
    for copy in package.companions:
        for path, is_sure in possible_originals(copy.path):
            original = package.main if path == SKILL_FILE else skill.files_by_path.get(path)
            is_left_out = path in skill.choices.left_out
            if not original or not (is_sure or _is_bare_copy(skill, copy, original, is_left_out)):
                continue
            problem = f"{copy.path} looks like a second version of {path}"
            problem += ", which is left out." if is_left_out else ", and the agent would get both."
            compare = Fix.comparing(COMPARE, partial(_compare_copy, copy=copy.path, original=path))
            yield Finding(
                problem,
                copy.path,
                advice="OneDrive and Dropbox make one when two people change a file at once.",
                about=(copy.path, shipped_digest(copy)),
                fixes=(compare, leave_out(copy.path)),
            )
            break


def _is_bare_copy(skill: Skill, copy: SkillFile, original: SkillFile, is_left_out: bool) -> bool:
    """Whether a file with a suffix such as `-LAPTOP` has nearly the original's content, and no purpose of its own."""
    if not original.size or (not is_left_out and copy.path.rpartition("/")[2] in skill.text):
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
        f"Lines marked − are only in {original}, and lines marked + only in its copy, {copy}. "
        "The version that you choose gets the first name. You can undo this.",
        skill.text if original == SKILL_FILE else _text_of(skill.files_by_path[original]),
        _text_of(skill.files_by_path[copy]),
        (Fix("Use the copy (+)", use_copy), Fix("Keep the original (−)", keep_original)),
    )


class _Markers(NamedTuple):
    places: int
    line: int
    span: tuple[int, int]


def markers(package: Package) -> Iterator[Finding]:
    for file in package.files:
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
    )
