"""Markdown as HTML for reading. Whatever an agent would read is visible, and nothing is ever fetched."""

from collections.abc import Callable, Sequence
from functools import cache
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token

from studio.documents.markdown.pieces import Piece
from studio.documents.markdown.tree import Definitions
from studio.documents.syntax_colours import coloured

PictureSource = Callable[[str], str | None]
"""From a picture's address as written to the one to show, or None if it must not be shown."""

_TABLE = '<table class="{}" width="100%" cellspacing="0">'
_LONGEST_COLOURED = 20_000


class _Renderer(RendererHTML):
    """Qt's rich text can pad and frame only table cells, so code and quotes sit in one."""

    def fence(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        code, language = tokens[idx].content.removesuffix("\n"), (tokens[idx].info.split() or [""])[0]
        parts = coloured(code + "\n", language if len(code) < _LONGEST_COLOURED else "")
        spans = "".join(f'<span class="{role}">{escape(part)}</span>' if role else escape(part) for part, role in parts)
        head, _, tail = spans.rpartition("\n")
        return f'{_TABLE.format("code")}<tr><td class="code"><pre>{head}{tail}</pre></td></tr></table>'

    code_block = fence

    def blockquote_open(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        return f'{_TABLE.format("quote")}<tr><td class="quote">'

    def blockquote_close(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        return "</td></tr></table>"

    def table_open(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        env["in_table"] = True
        return _TABLE.format("data")

    def text(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        """A table's cell has no other way to break a line."""
        return escape(tokens[idx].content).replace("&lt;br&gt;", "<br />" if env.get("in_table") else "&lt;br&gt;")

    def softbreak(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        """A break in the middle of a sentence is only how another editor wrapped the line."""
        following = next((token.content for token in tokens[idx + 1 : idx + 4] if token.content), "")
        return "<br />" if options.breaks and not following[:1].islower() else " "

    def table_close(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        env["in_table"] = False
        return "</table>"

    def definition(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        link = tokens[idx].meta
        return f'<p class="muted">{escape("[{label}]: {url} {title}".format(**link))}</p>'

    def image(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        address = str(tokens[idx].attrs["src"])
        if shown := env["pictures"](address):
            return f'<img src="{escape(shown)}">'
        return f'<span class="muted">{escape(f"[Picture not shown: {tokens[idx].content} {address[:200]}]")}</span>'


@cache
def _markdown(keep_line_breaks: bool = True) -> MarkdownIt:
    # A line break is kept, as the agent reads it and as someone who comes from Word means it.
    options = {"html": False, "breaks": keep_line_breaks, "inline_definitions": True}
    return MarkdownIt("commonmark", options, renderer_cls=_Renderer).enable(["table", "strikethrough"])


def render(text: str, pictures: PictureSource = lambda address: None, keep_line_breaks: bool = True) -> str:
    return str(_markdown(keep_line_breaks).render(text, {"pictures": pictures}))


def render_piece(piece: Piece, definitions: Definitions, pictures: PictureSource) -> str:
    markdown = _markdown()
    safe = [(label, address) for label, address in definitions if markdown.validateLink(address)]
    references = {label: {"href": address, "title": ""} for label, address in reversed(safe)}
    env: dict[str, Any] = {"references": references, "pictures": pictures}
    tokens = markdown.parse(piece.lead + piece.source, env)
    if tokens and piece.first_step is not None and tokens[0].type == "ordered_list_open":
        tokens[0].attrs["start"] = piece.first_step
    return str(markdown.renderer.render(tokens, markdown.options, env))
