"""A cell's value as Excel displays it. openpyxl and xlfmt are slow to load, and plain cells need neither."""

import json
import locale
import re
from datetime import date, timedelta
from functools import cache, lru_cache
from typing import Any

from studio.resources import RESOURCES

# Excel shows these two in the order of whichever computer opens the file. Year first can be read only one way.
LOCAL_DATES = {"mm-dd-yy": "yyyy-mm-dd", "m/d/yy h:mm": "yyyy-mm-dd hh:mm"}
OUT_OF_RANGE = "#VALUE!"
"""Stands for a number that is formatted as a date, and is too large to be one."""
_PLAIN_NUMBER = re.compile(r"-?(?=.{1,10}$)\d+(?:\.\d*[1-9])?")
_BARE_DOT = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]|(\.(?!0))')
_OPTIONAL_DECIMALS = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]|(\.[#?]+)(?![#?0])')
_LITERALS = re.compile(r'"[^"]*"|\\.|\[(?![hms]+\])[^\]]*\]')
_PADDING = re.compile(r"[_*].|\\? ")
_COLOUR = re.compile(r"\[[a-z]{3,} ?\d*\]", re.IGNORECASE)
_LANGUAGE = re.compile(r"\[\$-(?:[0-9a-f]*?([0-9a-f]{3,4})|([a-z]{2})-[\w,-]+)\]", re.IGNORECASE)
_NAMES = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]|(m{3,5}|d{3,4}|a{3,4}|g{1,3}|e{1,2})', re.IGNORECASE)
_JAPANESE_ERAS = {
    (2019, 5, 1): ("R", "令", "令和"),
    (1989, 1, 8): ("H", "平", "平成"),
    (1926, 12, 25): ("S", "昭", "昭和"),
    (1912, 7, 30): ("T", "大", "大正"),
    (1868, 1, 1): ("M", "明", "明治"),
}


def typed_value(stored: str, cell_type: str) -> Any:
    """The number, truth value, date or text that a cell stores. `cell_type` is its `t` attribute."""
    if cell_type == "n":
        return int(stored) if stored.lstrip("-").isdigit() else float(stored)
    if cell_type == "d":
        from openpyxl.utils.datetime import from_ISO8601

        return from_ISO8601(stored)
    return stored in ("1", "true") if cell_type == "b" else stored


@cache
def built_in_format(number: int) -> str:
    """The number format that a workbook refers to by this number, without spelling it out."""
    if not number:
        return "General"
    from openpyxl.styles.numbers import BUILTIN_FORMATS

    return BUILTIN_FORMATS.get(number, "General").replace(")_(", ");_(")  # Its number 44 lacks the semicolons.


def displayed(value: Any, number_format: str, counts_from_1904: bool) -> str:
    """The text that Excel shows for a value."""
    if number_format == "General" and (isinstance(value, str) or _PLAIN_NUMBER.fullmatch(str(value))):
        return str(value)
    return _formatted(value, number_format, counts_from_1904)


@lru_cache(maxsize=4096, typed=True)  # Most values repeat, and xlfmt is the slowest part of reading a workbook.
def _formatted(value: Any, number_format: str, counts_from_1904: bool) -> str:
    from xlfmt import format_value  # type: ignore[import-untyped]

    if for_dates := date_format(number_format):
        from openpyxl.styles.numbers import is_timedelta_format
        from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

        if type(value) in (int, float):
            epoch = MAC_EPOCH if counts_from_1904 else WINDOWS_EPOCH
            try:
                if not re.search("s", _LITERALS.sub("", number_format), re.IGNORECASE):
                    value = round(value * 86400) // 60 / 1440  # Excel drops the seconds, which xlfmt would round.
                value = from_excel(value, epoch, is_timedelta_format(number_format))
            except (OverflowError, ValueError):
                return OUT_OF_RANGE
        number_format = _in_its_language(value, for_dates) if isinstance(value, date) else for_dates
        if isinstance(value, date) and not date_format(number_format):  # Only names are left, which xlfmt would refuse.
            return re.sub(r'\[[^\]]*\]|["\\]|;.*', "", number_format)
    if isinstance(value, timedelta):
        value = value / timedelta(days=1)
    if isinstance(value, float):
        value = float(f"{value:.15g}")  # Excel rounds from 15 digits, so 0.15 * 3 shows as 0.5 and not 0.4.
    if number_format in ("General", "@") and type(value) in (int, float) and 1e11 <= abs(value) < 1e16:
        return f"{value:.16g}"  # An account number, which a narrow column would show as 1.23457E+11.
    try:
        text = str(format_value(value, number_format, counts_from_1904))
        # With no decimals to show, xlfmt drops all that follows them, such as the % of 0.##%.
        whole_format = _OPTIONAL_DECIMALS.sub(lambda found: "" if found[1] else found[0], number_format)
        whole = text if whole_format == number_format else str(format_value(value, whole_format, counts_from_1904))
        text = whole if whole.startswith(text) else text
        is_negative = type(value) in (int, float) and value < 0 and _shows_sign_by_colour(number_format)
        return f"-{text.lstrip()}" if is_negative and re.search("[1-9]", text) and "-" not in text else text
    except (ValueError, ArithmeticError):
        return str(value)


def _shows_sign_by_colour(number_format: str) -> bool:
    """Whether negative numbers differ from the others in nothing but colour, as with Excel's `0;[Red]0`."""
    sections = _PADDING.sub("", number_format).split(";")
    return len(sections) > 1 and sections[0] != sections[1] and len({_COLOUR.sub("", s) for s in sections[:2]}) == 1


@lru_cache(maxsize=512)
def date_format(number_format: str) -> str:
    """The format as xlfmt needs it, which drops the bare dots of dd.mm.yyyy. Empty if it shows no date or time."""
    if any(code[1] and code[1][0] in "aA" for code in _NAMES.finditer(number_format)):
        return number_format if _LANGUAGE.search(number_format) else f"[$-411]{number_format}"  # A weekday in Japanese.
    if not re.search("[dmhys]", number_format, re.IGNORECASE):
        return ""
    from openpyxl.styles.numbers import is_date_format

    escaped = _BARE_DOT.sub(lambda found: "\\." if found[1] else found[0], number_format)
    return LOCAL_DATES.get(escaped, escaped) if is_date_format(number_format) else ""


def _in_its_language(day: date, number_format: str) -> str:
    """The format with the month, the day and the era written in, since xlfmt has only the English names."""
    if not (found := _LANGUAGE.search(number_format)):
        return number_format
    language = (found[2] or locale.windows_locale.get(int(found[1], 16), "en").partition("_")[0]).lower()
    if not (names := _calendar_names().get(language)):
        return number_format

    def name(code: re.Match[str]) -> str:
        if not code[1]:
            return code[0]
        letters = code[1].lower().replace("a", "d")
        if letters in names:
            return f'"{names[letters][day.month - 1 if letters[0] == "m" else day.weekday()]}"'
        start = next((start for start in _JAPANESE_ERAS if start <= (day.year, day.month, day.day)), None)
        if language != "ja" or not start:
            return code[0]
        year = str(day.year - start[0] + 1).zfill(len(letters))
        return f'"{year if letters[0] == "e" else _JAPANESE_ERAS[start][len(letters) - 1]}"'

    return _NAMES.sub(name, number_format)


@cache
def _calendar_names() -> dict[str, dict[str, list[str]]]:
    """The names of the months and days, by language and format code. packaging/calendar_names.py writes the file."""
    return dict(json.loads((RESOURCES / "calendar" / "names.json").read_bytes()))
