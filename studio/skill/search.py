"""Find and replace over skills: their descriptions, instructions and text files."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from studio.documents.markdown.edit import replacing_each
from studio.documents.markdown.formatted_text import FormattedText, fits_a_page
from studio.documents.markdown.page_editing import replace_words
from studio.documents.markdown.plain_lines import plain_line
from studio.documents.text import line_span
from studio.skill.edits import with_body, with_field
from studio.skill.mentions import possible_mentions
from studio.skill.model import SKILL_FILE, Skill
from studio.skill.paths import is_content

LARGEST_EDITED_FILE = 2_000_000
_LEAD = 24
_WEB_ADDRESS = re.compile(r"https?://[^\s<>)\"]+")
_WITHIN_A_WORD = re.compile(r"[*_`~\\]")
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


def hits(skill: Skill, pattern: re.Pattern[str], as_shown: bool) -> Iterator[SearchHit]:
    """With `as_shown`, Markdown is searched as a page shows it: across its marks, and not in its addresses."""
    for found in pattern.finditer(skill.description):
        yield SearchHit(SKILL_FILE, (0, 0), line_around(skill.description, found), "description")
    for path, text in [(SKILL_FILE, skill.text), *_text_files(skill)]:
        start = skill.body_start if path == SKILL_FILE else 0
        if not as_shown or not _is_page(path, text):
            yield from (
                SearchHit(path, found.span(), line_around(text, found)) for found in pattern.finditer(text, start)
            )
        elif _may_show(text, pattern):
            for first, last in _shown_matches(FormattedText(text[start:]), pattern):
                line = plain_line(text[slice(*line_span(text, start + first))]).words
                nth = len(pattern.findall(plain_line(text[line_span(text, start + first)[0] : start + first]).words))
                same = list(islice(pattern.finditer(line), nth + 1))
                words = line_around(line, same[-1]) if same else line[:120]
                yield SearchHit(path, (start + first, start + last), words)


def _is_page(path: str, text: str) -> bool:
    return path.lower().endswith(".md") and fits_a_page(text)


def _may_show(markdown: str, pattern: re.Pattern[str]) -> bool:
    """Whether each word that is sought is there. Most files are ruled out so, and need not be parsed."""
    bare = _WITHIN_A_WORD.sub("", markdown)
    return all(re.search(word, bare, pattern.flags) for word in re.findall(r"[^\W_]+", pattern.pattern))


def _shown_matches(page: FormattedText, pattern: re.Pattern[str]) -> list[tuple[int, int]]:
    spans = page.matches(pattern)
    in_tables = (found.span() for n in page.long_tables() for found in pattern.finditer(page.text, *page.span_of(n)))
    return sorted([*spans, *in_tables])


def line_around(text: str, found: re.Match[str]) -> str:
    """The match with a few whole words before it, so that it is in sight in a narrow list, and what follows."""
    window = text[(first := max(found.start() - _LEAD, 0)) : found.end() + 80]
    start, end = line_span(window, at := found.start() - first)
    if first and not start and text[first - 1] != "\n":
        return "…" + window[window.find(" ", 0, at) + 1 : end].strip()
    return window[start:end].strip()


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


def with_replaced(skill: Skill, pattern: re.Pattern[str], replacement: str, as_shown: bool) -> Skill:
    """Replaces in the description, instructions and files. Other things depend on the name and details."""

    def replaced(path: str, text: str) -> str:
        if not as_shown or not _is_page(path, text):
            return replaced_in(text, pattern, replacement)
        if not _may_show(text, pattern):
            return text
        page = FormattedText(text)
        replace_words(page, outside_addresses(text, _shown_matches(page, pattern)), replacement)
        return page.text

    text = with_body(skill.text, replaced(SKILL_FILE, skill.body))
    if pattern.search(skill.description):
        text = with_field(text, "description", replaced_in(skill.description, pattern, replacement))
    edited = skill.with_text(text)
    for path, content in _text_files(skill):
        if (new := replaced(path, content)) != content:
            edited = edited.with_text_of(path, new)
    return edited
