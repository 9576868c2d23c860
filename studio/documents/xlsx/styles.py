"""The styles of a workbook's cells: their number formats, and whether they make a cell look empty."""

import re
from typing import NamedTuple

from studio.documents.model.hidden import SMALLEST_TYPE
from studio.documents.office.relations import ON, Element
from studio.documents.xlsx.cell_values import built_in_format, date_format, displayed, typed_value

_EMPTY_SECTION = re.compile(r'(?:^|;)(?:\[[^\]]*\]|"\s*"|[_\\]? )*(?:;|$)')
_IN_WHITE = re.compile(r"\[(?:white|color ?2)\]", re.IGNORECASE)


class CellStyle(NamedTuple):
    format_id: int = 0
    custom_format: str = ""
    is_struck: bool = False
    is_tiny: bool = False
    is_white_on_white: bool = False
    has_blank_section: bool = False
    """Whether the number format shows nothing for some values, as `;;;` does for all."""

    @property
    def number_format(self) -> str:
        return self.custom_format or built_in_format(self.format_id)

    @property
    def may_hide(self) -> bool:
        return self.is_tiny or self.is_white_on_white or self.has_blank_section

    def hides(self, stored: str, cell_type: str, on_painted_sheet: bool) -> bool:
        """Whether a cell in this style looks empty. Showing nothing for a zero hides nothing."""
        if not stored.strip():
            return False
        value = typed_value(stored, cell_type)
        if self.is_tiny or (self.is_white_on_white and not on_painted_sheet):
            return bool(value) or cell_type != "n" or bool(date_format(self.number_format))  # 0 may be midnight.
        shown = stored if cell_type == "b" else value  # TRUE and FALSE take the format's section for text.
        return bool(shown) and self.has_blank_section and not displayed(shown, self.custom_format, False).strip()


def cell_styles(stylesheet: Element) -> dict[str, CellStyle]:
    """Each style, by the number that a cell's `s` attribute gives."""
    codes = {f.get("numFmtId"): f.get("formatCode", "") for f in stylesheet.iterfind("{*}numFmts/{*}numFmt")}
    fonts = list(enumerate(stylesheet.iterfind("{*}fonts/{*}font")))
    white = {at for at, font in fonts if _is_white(font.find("{*}color"))}
    tiny = {at for at, font in fonts for sz in font.iter("{*}sz") if 0 < float(sz.get("val") or 0) < SMALLEST_TYPE}
    struck = {at for at, font in fonts for strike in font.iter("{*}strike") if strike.get("val", "1") in ON}
    filled = {at for at, fill in enumerate(stylesheet.iterfind("{*}fills/{*}fill")) if not _is_blank(fill)}
    styles = {}
    for number, style in enumerate(stylesheet.iterfind("{*}cellXfs/{*}xf")):
        code, font = codes.get(style.get("numFmtId"), ""), int(style.get("fontId", 0))
        is_white = font in white or bool(_IN_WHITE.match(code))
        styles[str(number)] = CellStyle(
            format_id=int(style.get("numFmtId", 0)),
            custom_format=code,
            is_struck=font in struck,
            is_tiny=font in tiny,
            is_white_on_white=is_white and int(style.get("fillId", 0)) not in filled,
            has_blank_section=bool(code and _EMPTY_SECTION.search(code)),
        )
    return styles


def _is_white(colour: Element | None) -> bool:
    if colour is None or float(colour.get("tint", 0)):
        return False
    is_background = colour.get("theme") == "0"
    return is_background or colour.get("indexed") in ("1", "9") or colour.get("rgb", "")[-6:].upper() == "FFFFFF"


def _is_blank(fill: Element) -> bool:
    pattern = fill.find("{*}patternFill")
    return pattern is not None and (
        pattern.get("patternType", "none") == "none" or _is_white(pattern.find("{*}fgColor"))
    )
