"""Find and replace over skills: their descriptions, instructions and text files."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from studio.documents.text import line_span
from studio.skill.edits import with_body, with_field
from studio.skill.model import SKILL_FILE, Skill
from studio.skill.paths import is_content

LARGEST_EDITED_FILE = 2_000_000
# Types that can be all ASCII and still must not be edited as text.
_NEVER_TEXT = frozenset({"pdf", "rtf", "doc", "xls", "ppt", "docx", "xlsx", "pptx", "png", "jpg", "jpeg", "gif", "bmp"})


@dataclass(frozen=True)
class Hit:
    path: str
    span: tuple[int, int]
    line: str
    field: str | None = None


def pattern_for(words: str, match_case: bool) -> re.Pattern[str]:
    return re.compile(re.escape(words), 0 if match_case else re.IGNORECASE)


def editable_text(skill: Skill, path: str) -> str | None:
    file = skill.files_by_path.get(path)
    return None if file and (file.size > LARGEST_EDITED_FILE or file.suffix in _NEVER_TEXT) else skill.text_of(path)


def _text_files(skill: Skill) -> Iterator[tuple[str, str]]:
    """Not the tests or the app's own records, whose JSON a replacement could break."""
    written = (file.path for file in skill.files if is_content(file.path))
    return ((path, text) for path in written if (text := editable_text(skill, path)))


def hits(skill: Skill, pattern: re.Pattern[str]) -> Iterator[Hit]:
    for found in pattern.finditer(skill.description):
        yield Hit(SKILL_FILE, (0, 0), _around(skill.description, found), "description")
    for path, text in [(SKILL_FILE, skill.text), *_text_files(skill)]:
        for found in pattern.finditer(text, skill.body_start if path == SKILL_FILE else 0):
            yield Hit(path, found.span(), _around(text, found))


def _around(text: str, found: re.Match[str]) -> str:
    window = text[(first := max(found.start() - 40, 0)) : found.end() + 80]
    return window[slice(*line_span(window, found.start() - first))].strip()


def with_replaced(skill: Skill, pattern: re.Pattern[str], replacement: str) -> Skill:
    """The name and the other details are left alone: other things depend on them."""

    def replaced(text: str) -> str:
        return pattern.sub(lambda found: replacement, text)

    text = with_body(skill.text, replaced(skill.body))
    if pattern.search(skill.description):
        text = with_field(text, "description", replaced(skill.description))
    edited = skill.with_text(text)
    for path, content in _text_files(skill):
        if pattern.search(content):
            edited = edited.with_text_of(path, replaced(content))
    return edited
