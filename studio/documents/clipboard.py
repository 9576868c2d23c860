"""What the clipboard holds, as it should go into a Markdown text."""

import re

from studio.documents.markdown.edit import Edit, replacing
from studio.documents.markdown.formatting import insert_block

_LINE_BREAKS = re.compile(r"\r\n?|[\v\f\u2028\u2029]")
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0e-\x1f\x7f\ufeff\ufdd0\ufdd1]")
# Without one of these, the HTML only colours text that may well be Markdown already, as from a code editor.
_STRUCTURE = re.compile(r"<(?:p|h[1-6]|table|tr|[ou]l|li|a|b|i|em|strong|blockquote|code)[\s>]", re.IGNORECASE)


def pasted_text(text: str) -> str:
    """Plain text with one kind of line break, and no control characters."""
    return _CONTROL_CHARACTERS.sub("", _LINE_BREAKS.sub("\n", text))


def pasted_markdown(text: str, start: int, end: int, html: str, plain: str) -> Edit:
    """`text` with the selection replaced by the clipboard's `html` as Markdown, or by `plain` if that says as much."""
    from studio.documents.html.reader import markdown_from_html

    one_cell = len(re.findall(r"<t[dh][\s>]", html, re.IGNORECASE)) == 1 and "\n" not in plain.strip()
    markdown = pasted_text(markdown_from_html(html)).strip("\n") if _STRUCTURE.search(html) and not one_cell else ""
    if not markdown.strip():
        return replacing(text, start, end, pasted_text(plain.strip() if one_cell else plain))
    if "\n" in markdown or markdown.startswith("#"):
        return insert_block(text, start, end, markdown)
    before, after = " " * plain.startswith(" "), " " * plain.endswith(" ")  # Word selects a word with its space.
    return replacing(text, start, end, before + markdown.strip() + after)
