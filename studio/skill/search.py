"""Find and replace over skills: their descriptions, instructions and text files."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from studio.documents.markdown.edit import replacing_each
from studio.documents.text import line_span
from studio.skill.edits import with_body, with_field
from studio.skill.mentions import possible_mentions
from studio.skill.model import SKILL_FILE, Skill
from studio.skill.paths import is_content

LARGEST_EDITED_FILE = 2_000_000
_WEB_ADDRESS = re.compile(r"https?://[^\s<>)\"]+")
# Types that can be all ASCII and still must not be edited as text.
_NEVER_TEXT = frozenset({"pdf", "rtf", "doc", "xls", "ppt", "docx", "xlsx", "pptx", "png", "jpg", "jpeg", "gif", "bmp"})


@dataclass(frozen=True)
class SearchHit:
    path: str
    span: tuple[int, int]
    line: str
    field: str | None = None
    question: str = ""
    """That of the test that it is in, if any."""


def pattern_for(words: str, match_case: bool) -> re.Pattern[str]:
    return re.compile(re.escape(words), 0 if match_case else re.IGNORECASE)


def editable_text(skill: Skill, path: str) -> str | None:
    file = skill.files_by_path.get(path)
    return None if file and (file.size > LARGEST_EDITED_FILE or file.suffix in _NEVER_TEXT) else skill.text_of(path)


def _text_files(skill: Skill) -> Iterator[tuple[str, str]]:
    """Each editable file with its text. A replacement could break JSON, so not tests or records."""
    written = (file.path for file in skill.files if is_content(file.path))
    return ((path, text) for path in written if (text := editable_text(skill, path)))


def hits(skill: Skill, pattern: re.Pattern[str]) -> Iterator[SearchHit]:
    for found in pattern.finditer(skill.description):
        yield SearchHit(SKILL_FILE, (0, 0), line_around(skill.description, found), "description")
    for path, text in [(SKILL_FILE, skill.text), *_text_files(skill)]:
        for found in pattern.finditer(text, skill.body_start if path == SKILL_FILE else 0):
            yield SearchHit(path, found.span(), line_around(text, found))


def line_around(text: str, found: re.Match[str]) -> str:
    window = text[(first := max(found.start() - 40, 0)) : found.end() + 80]
    return window[slice(*line_span(window, found.start() - first))].strip()


def outside_addresses(text: str, spans: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """The spans that may be replaced: not a plain word within a path or a web address, which would break it."""
    addresses = sorted([*(m[:2] for m in possible_mentions(text)), *(m.span() for m in _WEB_ADDRESS.finditer(text))])

    def is_safe(start: int, end: int) -> bool:
        last = bisect_left(addresses, (end,)) - 1
        return last < 0 or addresses[last][1] <= start or not set(text[start:end]).isdisjoint("./")

    return [span for span in spans if is_safe(*span)]


def replaced_in(text: str, pattern: re.Pattern[str], replacement: str) -> str:
    spans = outside_addresses(text, (found.span() for found in pattern.finditer(text)))
    return replacing_each(text, [(*span, replacement) for span in spans], (0, 0)).text


def with_replaced(skill: Skill, pattern: re.Pattern[str], replacement: str) -> Skill:
    """Replaces in the description, instructions and files. Other things depend on the name and details."""
    text = with_body(skill.text, replaced_in(skill.body, pattern, replacement))
    if pattern.search(skill.description):
        text = with_field(text, "description", replaced_in(skill.description, pattern, replacement))
    edited = skill.with_text(text)
    for path, content in _text_files(skill):
        if pattern.search(content):
            edited = edited.with_text_of(path, replaced_in(content, pattern, replacement))
    return edited
