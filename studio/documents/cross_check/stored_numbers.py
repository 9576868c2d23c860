"""The digits that a workbook's numbers must show, worked out apart from the library that formats them for import."""

import re
from collections import Counter
from collections.abc import Callable
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal
from functools import partial

from studio.documents.office.containers import OfficeParts
from studio.documents.office.relations import related, tree

_NUMBER = re.compile(rb'<(?:\w+:)?c r="\w+"(?: s="(\d+)")?(?: t="n")?><(?:\w+:)?v>(\d{1,9}(?:\.\d{1,24})?)<')
_BUILT_IN = {
    **dict.fromkeys((1, 3, 5, 6, 37, 38, 41, 42), "0"),
    **dict.fromkeys((2, 4, 7, 8, 39, 40, 43, 44), "0.00"),
} | {0: "General", 9: "0%", 10: "0.00%", 14: "d m yyyy", 15: "d mmm yy", 16: "d mmm", 17: "mmm yy"}
_LITERALS = re.compile(r'"[^"]*"|\[\$[^]]*]|[\\_*].')
_PLAIN = re.compile(r"[ $£€¥]*[#,]*0+(?:\.(0+))?[ €]*(%?)(?:;.*)?")
_DATE = re.compile(r"(?:[ ,./-]*(?:d{1,4}|m{1,4}|yyyy|yy))+[ .]*(?:;@)?")
_OTHER_CALENDAR = re.compile(r"\[\$-(?:\w{5,}|[^]]*,)|\[DBNum", re.IGNORECASE)
_DATE_PART = re.compile("d+|m+|y+")
_MOST_OF_A_STYLE = 200
"""A fault lies in how a format is read, so it shows in the first cells that have it."""
_FIRST_TRUE_DAY, _LAST_DAY = 61, 2_900_000
"""Excel takes 1900 for a leap year."""

_Digits = Callable[[Decimal], str]


class StoredNumbers:
    def __init__(self, parts: OfficeParts, workbook: str) -> None:
        styles = tree(parts, related(parts, workbook, "styles"))
        codes = {str(number): code for number, code in _BUILT_IN.items()}
        codes |= {entry.get("numFmtId", ""): entry.get("formatCode", "") for entry in styles.iterfind("{*}numFmts/*")}
        from_1904 = any(each.get("date1904") in ("1", "true") for each in tree(parts, workbook).iter("{*}workbookPr"))
        epoch = date(1904, 1, 1) if from_1904 else date(1899, 12, 30)
        formats = [codes.get(style.get("numFmtId", "0"), "") for style in styles.iterfind("{*}cellXfs/*")]
        digits = {code: _digits_for(code, epoch) for code in {*formats, "General"}}
        self._digits = dict(enumerate(digits[code] for code in formats or ["General"]))
        self._has_format_rules = styles.find("{*}dxfs/*/{*}numFmt") is not None

    def figures_in(self, sheet: bytes) -> list[str]:
        """Of each whole number that shows as it is stored, and of the first other numbers in each style."""
        figures, seen = set(), Counter[bytes]()
        for style, stored in dict.fromkeys(_NUMBER.findall(sheet)):
            if not (digits := self._digits.get(int(style or 0))) or stored == b"0":
                continue
            if stored.isdigit() and getattr(digits, "func", digits) in (_as_stored, _rounded):
                figures.add(stored.decode())
            elif seen[style] < _MOST_OF_A_STYLE and not self._has_format_rules:
                seen[style] += 1
                figures.add(digits(Decimal(f"{float(stored):.15g}")))
        return sorted(figures)


def _digits_for(code: str, epoch: date) -> _Digits | None:
    """None for a format that is too involved to follow here."""
    bare = _LITERALS.sub(lambda literal: " " * (literal[0] in ("\\ ", "\\-", "\\.", "\\/")), code)
    if code == "General":
        return _as_stored
    if plain := _PLAIN.fullmatch(bare):
        return partial(_percentage if plain[2] else _rounded, len(plain[1] or ""))
    if _DATE.fullmatch(bare.lower()) and not _OTHER_CALENDAR.search(code):
        return partial(_day, _DATE_PART.findall(bare.lower()), epoch)
    return None


def _as_stored(value: Decimal) -> str:
    return str(value) if len(str(value)) <= 10 and "E" not in str(value) else ""  # Excel rounds a longer one to fit.


def _rounded(places: int, value: Decimal) -> str:
    shown = value.quantize(Decimal(10) ** -min(places, 15), ROUND_HALF_UP)
    return f"{shown:f}" if shown and places <= 15 else ""


def _percentage(places: int, value: Decimal) -> str:
    return _rounded(places, value * 100)


def _day(parts: list[str], epoch: date, value: Decimal) -> str:
    if not _FIRST_TRUE_DAY <= value < _LAST_DAY:
        return ""
    day = epoch + timedelta(days=int(round(value, 5)))
    numbers = {"d": day.day, "dd": day.day, "m": day.month, "mm": day.month, "yyyy": day.year}
    return " ".join(str(numbers[part]) for part in parts if part in numbers)
