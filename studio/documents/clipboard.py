"""What the clipboard holds, as it should go into a Markdown text, and what a page puts on it."""

import re

from studio.documents.markdown.edit import Edit, replacing
from studio.documents.markdown.formatted_text import Caret, FormattedText
from studio.documents.markdown.formatting import insert_block
from studio.documents.markdown.page_blocks import BlockKind
from studio.documents.markdown.page_clipboard import copied, markdown_of
from studio.documents.markdown.render import render
from studio.documents.markdown.tables import MarkdownTable
from studio.documents.markdown.tree import plain_words

_LINE_BREAKS = ("\r\n", *"\r\v\f\u2028\u2029")
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0e-\x1f\x7f\ufeff\ufdd0\ufdd1]")
# Without one of these, the HTML only colours text that may well be Markdown already, as from a code editor.
_STRUCTURE = re.compile(r"<(?:p|h[1-6]|table|tr|[ou]l|li|a|b|i|em|strong|blockquote|code)[\s>]", re.IGNORECASE)
# What the plain text has lost, however short it is.
_MEANING = re.compile(
    r"<(?:s|strike|del|su[pb]|input|select|math|m:omath)[\s>]|<a\s[^<>]*href|line-through|vertical-align:\s*su"
    r"|mso-text-raise|(?:font-family:|face=)[\s\"']*(?:&quot;)?(?:symbol|wingdings|webdings)",
    re.IGNORECASE,
)
_MAY_HIDE = re.compile(r"style|color|hidden", re.IGNORECASE)
_LONGEST_LABEL = 12
_CLEARLY_MARKDOWN = re.compile(
    r"^(?:#{1,6} \S.*\n|```|(?:[-*]|\d+\.) \S.*\n+ *(?:[-*]|\d+\.) \S|\|? *:?-+:? *\|)"
    r"|(?<!\S)\*\*[^\W\d_][^*\n]*\*\*(?!\w)|\[[^\[\]\n]+\]\([^\s()]*[./][^\s()]*\)",
    re.MULTILINE,
)


def pasted_text(text: str) -> str:
    """Plain text with one kind of line break, and no control characters."""
    for line_break in _LINE_BREAKS:
        text = text.replace(line_break, "\n")
    return _CONTROL_CHARACTERS.sub("", text)


def shown_text(html: str, plain: str) -> str:
    """The clipboard's `plain` text without the words that its `html` hides, such as white ones on white."""
    if not _MAY_HIDE.search(html):
        return plain
    from studio.documents.html.reader import pasted_pieces

    pieces = [("".join(text.split()).casefold(), shows) for text, shows in pasted_pieces(html)]
    if all(shows for _, shows in pieces):
        return plain
    places = [at for at, letter in enumerate(plain) if not letter.isspace() for _ in letter.casefold()]
    letters, kept, done, copied_to = "".join(plain.split()).casefold(), [], 0, 0
    to_come = sum(len(piece) for piece, shows in pieces if shows)
    for piece, shows in pieces:
        to_come -= len(piece) * shows
        # The plain text has numbers and bullets besides, and lacks some hidden words, which must not take the next's.
        start = letters.find(piece, done, done + _LONGEST_LABEL + len(piece))
        if start < 0 or (not shows and len(letters) - start - len(piece) < to_come):
            continue
        done = start + len(piece)
        if not shows:
            kept.append(plain[copied_to : places[start]])
            copied_to = places[done - 1] + 1
    return "".join(kept) + plain[copied_to:]


def has_meaningful_formatting(html: str) -> bool:
    return bool(_MEANING.search(html))


def _markdown_from(html: str, plain: str) -> str:
    """Empty if `plain` says as much."""
    from studio.documents.html.reader import markdown_from_html

    says_more = has_meaningful_formatting(html) or (_STRUCTURE.search(html) and not _is_one_cell(html, plain))
    return pasted_text(markdown_from_html(html)).strip("\n") if says_more else ""


def _is_one_cell(html: str, plain: str) -> bool:
    return len(re.findall(r"<t[dh][\s>]", html, re.IGNORECASE)) == 1 and "\n" not in plain.strip()


def pasted_markdown(text: str, start: int, end: int, html: str, plain: str) -> Edit:
    """`text` with the selection replaced by the clipboard's `html` as Markdown, or by `plain` if that says as much."""
    if not (markdown := _markdown_from(html, plain)).strip():
        plain = shown_text(html, plain)
        return replacing(text, start, end, pasted_text(plain.strip() if _is_one_cell(html, plain) else plain))
    if "\n" in markdown or markdown.startswith("#"):
        return insert_block(text, start, end, markdown)
    before, after = " " * plain.startswith(" "), " " * plain.endswith(" ")  # Word selects a word with its space.
    return replacing(text, start, end, before + markdown.strip() + after)


def markdown_in(html: str, plain: str) -> str:
    """The formatted text that the clipboard holds for a page. Empty if it is only characters.

    Plain text counts only if it is clearly Markdown, as an assistant's answer often is.
    """
    if markdown := html and _markdown_from(html, pasted_text(plain)).strip():
        return markdown
    return pasted_text(shown_text(html, plain)) if _CLEARLY_MARKDOWN.search(pasted_text(plain)) else ""


def copied_forms(page: FormattedText, start: Caret, end: Caret) -> tuple[str, str, str]:
    """A page's selection as Markdown, as HTML for Word, and as plain words."""
    blocks = copied(page, start, end)
    markdown, plain = markdown_of(page, blocks), ""
    for number, block in enumerate(blocks):
        words, item = block.text, block.style.item
        if block.kind is BlockKind.LONG_TABLE and block.source:
            table = MarkdownTable(block.source.body, 0, len(block.source.body))
            words = "\n".join("\t".join(map(plain_words, table.row(row))) for row in range(table.row_count))
        elif block.cell and ("\n" in words or words.startswith('"')):
            words = '"' + words.replace('"', '""') + '"'  # As Excel reads it.
        elif item:
            words = "  " * (len(block.style.nest) - 1) + f"{item.marker if item.is_numbered else '•'} {words}"
        is_close = block.style.item or (block.cell and block.cell.number)
        plain += (
            "" if not number else "\t" if block.cell and block.cell.column else "\n" * (1 if is_close else 2)
        ) + words
    return markdown, render(markdown), plain
