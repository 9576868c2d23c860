"""A cell's value as Excel displays it."""

import locale
import re
from datetime import date, timedelta
from functools import lru_cache
from typing import Any

from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format
from xlfmt import format_value  # type: ignore[import-untyped]

# Excel shows these two in the order of whichever computer opens the file. Year first can be read only one way.
LOCAL_DATES = {BUILTIN_FORMATS[14]: "yyyy-mm-dd", BUILTIN_FORMATS[22]: "yyyy-mm-dd hh:mm"}
_PLAIN_NUMBER = re.compile(r"-?(?=.{1,10}$)\d+(?:\.\d*[1-9])?")
_BARE_DOT = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]|(\.(?!0))')
_LANGUAGE = re.compile(r"\[\$-(?:[0-9a-f]*?([0-9a-f]{3,4})|([a-z]{2})-[\w,-]+)\]", re.IGNORECASE)
_NAMES = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]|(m{3,5}|d{3,4}|a{3,4}|g{1,3}|e{1,2})', re.IGNORECASE)
_JAPANESE_ERAS = {
    (2019, 5, 1): ("R", "令", "令和"),
    (1989, 1, 8): ("H", "平", "平成"),
    (1926, 12, 25): ("S", "昭", "昭和"),
    (1912, 7, 30): ("T", "大", "大正"),
    (1868, 1, 1): ("M", "明", "明治"),
}


@lru_cache(maxsize=512)
def _usable(number_format: str) -> str:
    if number_format == BUILTIN_FORMATS[44]:  # openpyxl's copy of it lacks the semicolons.
        return number_format.replace(")_(", ");_(")
    if is_date_format(number_format):  # xlfmt drops the dots of dd.mm.yyyy unless they are escaped.
        number_format = _BARE_DOT.sub(lambda found: "\\." if found[1] else found[0], number_format)
    return LOCAL_DATES.get(number_format, number_format)


def _in_its_language(day: date, number_format: str) -> str:
    """The format with the month, the day and the era written in, since xlfmt has only the English names."""
    if not (found := _LANGUAGE.search(number_format)):
        return number_format
    language = found[2] or locale.windows_locale.get(int(found[1], 16), "en").partition("_")[0]
    if language == "en":
        return number_format
    from babel.dates import format_date
    from babel.localedata import exists

    def name(code: re.Match[str]) -> str:
        if not code[1]:
            return code[0]
        letters = code[1].upper()
        if letters[0] in "MDA":
            return f'"{format_date(day, re.sub("[DA]", "E", letters), language)}"'
        start = next((start for start in _JAPANESE_ERAS if start <= (day.year, day.month, day.day)), None)
        if language != "ja" or not start:
            return code[0]
        year = str(day.year - start[0] + 1).zfill(len(letters))
        return f'"{year if letters[0] == "E" else _JAPANESE_ERAS[start][len(letters) - 1]}"'

    return _NAMES.sub(name, number_format) if exists(language) else number_format


def displayed(value: Any, number_format: str, counts_from_1904: bool) -> str:
    """Most cells have no format or repeat an earlier value, and xlfmt is the slowest part of reading a workbook."""
    if number_format == "General" and (isinstance(value, str) or _PLAIN_NUMBER.fullmatch(str(value))):
        return str(value)
    return _formatted(value, number_format, counts_from_1904)


@lru_cache(maxsize=4096, typed=True)
def _formatted(value: Any, number_format: str, counts_from_1904: bool) -> str:
    if isinstance(value, timedelta):
        value = value / timedelta(days=1)
    if isinstance(value, float):
        value = float(f"{value:.15g}")  # Excel rounds from 15 digits, so 0.15 * 3 shows as 0.5 and not 0.4.
    if number_format in ("General", "@") and type(value) in (int, float) and 1e11 <= abs(value) < 1e16:
        return f"{value:.16g}"  # An account number, which a narrow column would show as 1.23457E+11.
    number_format = _usable(number_format)
    if isinstance(value, date):
        number_format = _in_its_language(value, number_format)
    try:
        return str(format_value(value, number_format, counts_from_1904))
    except (ValueError, ArithmeticError):
        return str(value)
