"""Rows, columns and cells of a workbook that do not show."""

import re
from contextlib import suppress

from studio.documents.model.hidden import SMALLEST_TYPE
from studio.documents.office.relations import ON, Element

_LOWEST_ROW, _NARROWEST_COLUMN = 1.0, 0.2
"""In points and in characters. Dragging one shut by hand can leave a pixel."""
_EMPTY_SECTION = re.compile(r'(?:^|;)(?:\[[^\]]*\]|"\s*"|[_\\]? )*(?:;|$)')
_IN_WHITE = re.compile(r"\[(?:white|color ?2)\]", re.IGNORECASE)


def is_hidden(row_or_column: Element) -> bool:
    get = row_or_column.get
    return get("hidden") in ON or float(get("ht") or 1) < _LOWEST_ROW or float(get("width") or 1) < _NARROWEST_COLUMN


def is_painted(sheet: bytes) -> bool:
    """A table's style or a conditional format may colour cells that have no fill of their own."""
    return b"tablePart " in sheet or b"cfRule " in sheet


def _is_white(colour: Element | None) -> bool:
    """The theme's first colour is its background."""
    if colour is None or float(colour.get("tint", 0)):
        return False
    return (
        colour.get("theme") == "0"
        or colour.get("indexed") in ("1", "9")
        or colour.get("rgb", "")[-6:].upper() == "FFFFFF"
    )


def _is_tiny(size: Element | None) -> bool:
    return size is not None and 0 < float(size.get("val") or 0) < SMALLEST_TYPE


def _is_blank(fill: Element) -> bool:
    pattern = fill.find("{*}patternFill")
    return pattern is not None and (
        pattern.get("patternType", "none") == "none" or _is_white(pattern.find("{*}fgColor"))
    )


class CellFormats:
    """The styles of a workbook, by their number, that make a cell look empty."""

    def __init__(self, styles: Element) -> None:
        formats = {f.get("numFmtId"): f.get("formatCode", "") for f in styles.iterfind("{*}numFmts/{*}numFmt")}
        fonts = list(enumerate(styles.iterfind("{*}fonts/{*}font")))
        white = {at for at, font in fonts if _is_white(font.find("{*}color"))}
        tiny = {at for at, font in fonts if _is_tiny(font.find("{*}sz"))}
        filled = {at for at, fill in enumerate(styles.iterfind("{*}fills/{*}fill")) if not _is_blank(fill)}
        self._white: set[int] = set()
        self._tiny: set[int] = set()
        self._blanking: dict[int, str] = {}
        for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
            code = formats.get(style.get("numFmtId")) or "General"
            is_white = int(style.get("fontId", 0)) in white or _IN_WHITE.match(code)
            if is_white and int(style.get("fillId", 0)) not in filled:
                self._white.add(number)
            if int(style.get("fontId", 0)) in tiny:
                self._tiny.add(number)
            if _EMPTY_SECTION.search(code):
                self._blanking[number] = code
        self.suspects = self._white | self._tiny | self._blanking.keys()

    def hides(self, style: int, value: object, on_painted_sheet: bool) -> bool:
        """Showing nothing for a zero hides nothing."""
        if not value or style not in self.suspects:
            return False
        if style in self._tiny or (style in self._white and not on_painted_sheet):
            return True
        if style in self._blanking:
            from xlfmt import format_value  # type: ignore[import-untyped]

            with suppress(ValueError, ArithmeticError):
                return not format_value(value, self._blanking[style]).strip()
        return False
