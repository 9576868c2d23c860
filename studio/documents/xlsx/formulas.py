"""Addresses, and the few formulas that change what a cell says: a link, and a plain test for a conditional format."""

import operator
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from studio.documents.model.blocks import Area

LAST_ROW, LAST_COLUMN = 1_048_576, 16_384

StoredCell = tuple[str, str, str]
"""A cell's value as the file has it, its type, and the number of its style. A named tuple is too slow to make."""

_ADDRESS = re.compile(r"(\$?)([A-Z]{1,3})(\$?)(\d+)")
_CONSTANT = r'"(?:[^"]|"")*+"|-?\d+(?:\.\d+)?|TRUE(?:\(\))?|FALSE(?:\(\))?'
_CELL = r"\$?[A-Z]{1,3}\$?\d+"
_TERM = re.compile(f"{_CELL}|{_CONSTANT}")
_JOINED = rf"(?:{_TERM.pattern})(?:\s*&\s*(?:{_TERM.pattern}))*"
_LINK = re.compile(rf"\s*HYPERLINK\(\s*({_JOINED})\s*(?:\)\s*$|,\s*(?:({_JOINED})\s*\)\s*$)?)")
_TEST = re.compile(rf"\s*({_CELL})\s*(?:(<>|<=|>=|=|<|>)\s*({_CONSTANT})\s*)?")
_SEARCH = re.compile(rf'(?:NOT\(ISERROR|ISNUMBER)\(SEARCH\(("[^"*?]*"),\s*({_CELL})\)\)\)?')
_COMPARISONS = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
}


@lru_cache(maxsize=1024)
def column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(letters[:3].upper())))


@lru_cache(maxsize=1024)
def column_letters(column: int) -> str:
    return column_letters((column - 1) // 26) + chr(65 + (column - 1) % 26) if column > 0 else ""


def position_of(address: str) -> tuple[int, int]:
    """The row and column of an address such as `B7`."""
    letters = address.rstrip("0123456789")
    return int(address[len(letters) :] or 0), column_number(letters.replace("$", ""))


def area_of(cells: str) -> Area:
    """The area of a range such as `B7`, `A1:C9` or `A:C`."""
    corners = cells.split(":")
    (top, left), (bottom, right) = position_of(corners[0]), position_of(corners[-1])
    return Area(top, left, bottom or LAST_ROW, right or LAST_COLUMN)


class Formulas(NamedTuple):
    """Works out formulas that were written for one cell and copied `down` and `across` to another."""

    rows: Mapping[int, Mapping[int, StoredCell]]
    down: int = 0
    across: int = 0

    def link(self, formula: str) -> tuple[str, str] | None:
        """The address of a HYPERLINK formula, and its words if they are known. None if it takes more working out."""
        if not (found := _LINK.match(formula)):
            return None
        address, words = ("".join(map(self._text, _TERM.findall(joined or ""))) for joined in found.groups())
        return address, words if "," in formula[found.end(1) :] else address

    def holds(self, test: str) -> bool:
        """The result of a test for which `is_plain_test` is true."""
        if found := _SEARCH.fullmatch(test):
            return self._text(found[1]).casefold() in self._text(found[2]).casefold()
        found = _TEST.fullmatch(test)
        assert found
        value = self._value(found[1])
        if not found[2]:
            return bool(value) and not isinstance(value, str)
        other = self._value(found[3])
        return bool(_COMPARISONS[found[2]](_rank(type(other)() if value is None else value), _rank(other)))

    def _text(self, term: str) -> str:
        value = self._value(term)
        return "" if value is None else f"{value:.15g}" if isinstance(value, float) else str(value)

    def _value(self, term: str) -> Any:
        if term.startswith('"'):
            return term[1:-1].replace('""', '"')
        if not (found := _ADDRESS.fullmatch(term)):
            return term[0] == "T" if term[0] in "TF" else float(term)
        row, column = int(found[4]) + self.down * (not found[3]), column_number(found[2]) + self.across * (not found[1])
        if not (cell := self.rows.get(row, {}).get(column)):
            return None
        return float(cell[0]) if cell[1] == "n" else cell[0] in ("1", "true") if cell[1] == "b" else cell[0]


def is_plain_test(test: str, row: int) -> bool:
    """Whether a test written for `row` compares a constant with one cell, which is not in a later row."""
    cell = found[2] if (found := _SEARCH.fullmatch(test)) else found[1] if (found := _TEST.fullmatch(test)) else ""
    return bool(cell) and position_of(cell)[0] <= row


def _rank(value: Any) -> tuple[int, Any]:
    """Excel puts numbers before text, and text before truth values."""
    return (2, value) if isinstance(value, bool) else (1, value.casefold()) if isinstance(value, str) else (0, value)
