"""Styles the lines that are on screen. `QSyntaxHighlighter` would visit every line of the file first."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise

from PySide6.QtGui import QFont, QTextBlock, QTextCharFormat, QTextLayout

from studio.documents.markdown.pieces import PieceIndex
from studio.documents.markdown.styling import StyledSpan, line_styles
from studio.documents.syntax_colours import CODE_ROLES, coloured
from studio.documents.text import utf16_length
from studio.ui.widgets.theme import Theme

MARKDOWN = "md"
_CODE_CONTEXT = 4000  # How far above the screen a script is read, to know whether a string is open.
_LONGEST_COLOURED = 20_000


class Highlighter:
    """Styles Markdown, a SKILL.md's header, or a script, in the theme's colours."""

    def __init__(self, theme: Theme) -> None:
        self._theme = theme
        self._index = PieceIndex()
        self.language = MARKDOWN
        self.header_end = 0
        self.restyle()

    def restyle(self) -> None:
        theme = self._theme
        self._look = hash(theme.document_css)
        self._formats: dict[str, QTextCharFormat] = {}

        def add(
            role: str, colour: str = "", scale: float = 0, mono: bool = False, bold: bool = False
        ) -> QTextCharFormat:
            style = self._formats[role] = QTextCharFormat()
            if colour:
                style.setForeground(theme.colour(colour))
            if scale:
                style.setFontPointSize(theme.text_size * scale)
            if mono:
                style.setFontFamilies([theme.mono])
            if bold:
                style.setFontWeight(QFont.Weight.DemiBold)
            return style

        for level, scale in enumerate((1.45, 1.25, 1.08), 1):
            add(f"heading{level}", scale=scale, bold=True)
        for role in ("table", "fixed"):
            add(role, scale=0.88, mono=True)
        for role in (*CODE_ROLES, "muted"):
            add(role, role)
        add("code", scale=0.88, mono=True).setBackground(theme.colour("hover"))
        add("marker", "faint")
        add("link", "accent")
        add("bold", bold=True)
        add("italic").setFontItalic(True)
        add("struck").setFontStrikeOut(True)

    def index_of(self, text: str) -> PieceIndex:
        """The parsed Markdown of the editor's `text`, kept from one key to the next."""
        self._index.set_text(text if self.language == MARKDOWN else "", self.header_end)
        return self._index

    def is_code(self, text: str, offset: int) -> bool:
        return self.language != MARKDOWN or offset < self.header_end or self.index_of(text).is_code(offset)

    def highlight(self, text: str, blocks: list[tuple[QTextBlock, int, int]]) -> None:
        """Style `blocks`, which are neighbours, each with where it starts and ends in `text`."""
        index = self.index_of(text)
        code = list(self._code_spans(text, blocks[0][1], blocks[-1][2]))
        for block, start, end in blocks:
            line = text[start:end]
            if self.language != MARKDOWN or start < self.header_end:
                nearby = code[max(bisect_left(code, (start,)) - 1, 0) : bisect_left(code, (end,))]
                coloured_parts = ((max(a - start, 0), min(b, end) - start, role) for a, b, role in nearby if b > start)
                spans = ((0, len(line), "fixed"), *coloured_parts)
            else:
                spans = line_styles(index, start, end)
            state = hash((line, spans, self._look)) & 0x7FFFFFFF
            if block.userState() != state and not block.layout().preeditAreaText():  # An input method styles its own.
                block.setUserState(state)
                block.layout().setFormats(self._ranges(line, spans))
                block.document().markContentsDirty(block.position(), block.length())

    def _code_spans(self, text: str, start: int, end: int) -> Iterator[StyledSpan]:
        language, end = ("yaml", min(end, self.header_end)) if self.language == MARKDOWN else (self.language, end)
        offset = text.rfind("\n\n", 0, max(start - _CODE_CONTEXT, 0)) + 1
        offset = offset if start - offset < 2 * _CODE_CONTEXT else start
        if start < end < offset + _LONGEST_COLOURED:
            for part, role in coloured(text[offset : end + _CODE_CONTEXT] + "\n", language):
                if role:
                    yield offset, offset + len(part), role
                if (offset := offset + len(part)) >= end:
                    break

    def _ranges(self, line: str, spans: tuple[StyledSpan, ...]) -> list[QTextLayout.FormatRange]:
        ranges = []
        for start, end in pairwise(sorted({edge for span in spans for edge in span[:2]})):
            merged = QTextCharFormat()
            for first, last, role in spans:
                if first <= start and end <= last:
                    merged.merge(self._formats[role])
            styled = QTextLayout.FormatRange()
            styled.start, styled.length = utf16_length(line[:start]), utf16_length(line[start:end])
            styled.format = merged
            ranges.append(styled)
        return ranges
