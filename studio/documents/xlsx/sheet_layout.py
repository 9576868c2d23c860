"""What a sheet's XML says that openpyxl leaves out when it streams the values."""

import re
from dataclasses import dataclass, field

from studio.documents.model.grids import cell_text
from studio.documents.office.containers import elements, local_name
from studio.documents.xlsx.hidden import is_hidden, is_painted

_MARGIN_CODES = re.compile(r'(?:Page )?&P(?: of &N)?|&(?:"[^"]*"|K[0-9A-F+-]{6}|\d+|[A-Z])')


@dataclass
class SheetLayout:
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    merged: list[str] = field(default_factory=list)
    uncalculated: dict[str, str] = field(default_factory=dict)
    margins: list[str] = field(default_factory=list)
    last_row: int = 0
    is_painted: bool = False


def read_layout(xml: bytes, distrust_zero: bool) -> SheetLayout:
    layout, row = SheetLayout(is_painted=is_painted(xml)), 0
    zeros: dict[str, str] = {}
    for element in elements(xml, "row", "col", "mergeCell", "oddHeader", "oddFooter"):
        name = local_name(element)
        if name == "row":
            row = int(element.get("r", row + 1))
            layout.hidden_rows |= {row} if is_hidden(element) else set()
            if next(element.iter("{*}v", "{*}is", "{*}f"), None) is not None:
                layout.last_row = min(row, 1_048_576)
            for formula in element.iter("{*}f"):
                cell = next(formula.iterancestors())
                value = cell.findtext("{*}v")
                is_missing = value is None or (not value and cell.get("t") != "str")
                if is_missing or value == "0":
                    (layout.uncalculated if is_missing else zeros)[cell.get("r", f"A{row}")] = formula.text or ""
                else:
                    distrust_zero = False
        elif name == "col" and is_hidden(element):
            layout.hidden_columns.update(range(int(element.get("min", 1)), min(int(element.get("max", 1)), 16384) + 1))
        elif name == "mergeCell":
            layout.merged.append(element.get("ref", ""))
        elif name != "col":
            layout.margins.append(cell_text(_MARGIN_CODES.sub(" ", element.text or "").replace("&&", "&")))
    layout.uncalculated |= zeros if distrust_zero else {}
    return layout
