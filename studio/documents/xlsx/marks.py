"""What Excel shows in a cell besides its value: links, tick boxes, and the ticks and crosses of an icon set."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping

from lxml import etree

from studio.documents.model.blocks import Area
from studio.documents.model.symbols import tick_box
from studio.documents.office.containers import elements
from studio.documents.office.relations import R, related, relations
from studio.documents.xlsx.formulas import Formulas, StoredCell, area_of, position_of
from studio.documents.xlsx.workbook import Worksheet

Position = tuple[int, int]
_TICK_SETS = ("3Symbols", "3Symbols2")


class CellMarks:
    """The marks of a sheet whose rows have been read."""

    def __init__(self, sheet: Worksheet, rows: Mapping[int, Mapping[int, StoredCell]]) -> None:
        self._sheet, self._rows, self._numbers = sheet, rows, sorted(rows)

    def links(self) -> Iterator[tuple[Position, str]]:
        """The address of each link that leads out of the workbook."""
        targets = relations(self._sheet.book.parts, self._sheet.part)
        for link in self._sheet.settings.iterfind("{*}hyperlinks/*"):
            if found := targets.get(link.get(f"{R}id", "")):
                address = "#".join(filter(None, (found.target, link.get("location"))))
                yield from ((position, address) for position in self._filled(area_of(link.get("ref", "A1"))))

    def link_formulas(self) -> Iterator[tuple[Position, tuple[str, str] | None]]:
        """Each cell with a HYPERLINK formula, with its address and words if they can be worked out."""
        shared: dict[str | None, tuple[str, Position]] = {}
        for cell in elements(self._sheet.xml, "c") if b"HYPERLINK(" in self._sheet.xml else ():
            if (formula := cell.find("{*}f")) is not None and cell.get("r"):
                row, column = position = position_of(cell.get("r", ""))
                if formula.text:
                    shared[formula.get("si")] = formula.text, position
                text, (top, left) = shared.get(formula.get("si"), ("", position))
                if "HYPERLINK(" in text:
                    yield position, Formulas(self._rows, row - top, column - left).link(text)

    def tick_boxes(self) -> Iterator[tuple[Position, str]]:
        """Each tick box or option button with its label, at the cell that it starts in."""
        parts = self._sheet.book.parts
        if (name := related(parts, self._sheet.part, "vmlDrawing")) not in parts.names:
            return
        parser = etree.XMLParser(recover=True, resolve_entities=False)  # Excel leaves <br> open here.
        for control in etree.fromstring(parts.read(name).replace(b"<br>", b" "), parser).iter("{*}ClientData"):
            shape = next(control.iterancestors())
            is_shown = "visibility:hidden" not in shape.get("style", "").replace(" ", "")
            if control.get("ObjectType") in ("Checkbox", "Radio") and is_shown:
                left, gap, top, above, right, _, bottom, below = map(int, control.findtext("{*}Anchor", "").split(","))
                row = int((top + min(above / 20, 0.9) + bottom + min(below / 20, 0.9)) / 2)  # A row has 20 pixels.
                column = left + (gap > 55 and right > left)
                label = " ".join(
                    word for box in shape.iterfind("{*}textbox") for word in "".join(map(str, box.itertext())).split()
                )
                yield (
                    (row + 1, column + 1),
                    f"{tick_box(control.findtext('{*}Checked', '').strip() == '1')} {label}".strip(),
                )

    def icons(self) -> Iterator[tuple[Position, str]]:
        for formatting in self._sheet.settings.iterfind("{*}conditionalFormatting"):
            for icons in (found for found in formatting.iter("{*}iconSet") if found.get("iconSet") in _TICK_SETS):
                places = (
                    place for cells in formatting.get("sqref", "").split() for place in self._filled(area_of(cells))
                )
                values = {at: float(cell[0]) for at in places if (cell := self._rows[at[0]][at[1]])[1] == "n"}
                ranked = sorted(values.values())
                steps = [
                    (_threshold(step.get("type"), float(step.get("val", 0)), ranked), step.get("gte") == "0")
                    for step in icons[1:3]
                    if ranked
                ]
                signs = "✓!✗" if icons.get("reverse") in ("1", "true") else "✗!✓"
                for at, value in values.items():
                    yield at, signs[sum(value > least if is_strict else value >= least for least, is_strict in steps)]

    def _filled(self, area: Area) -> Iterator[Position]:
        for row in self._numbers[bisect_left(self._numbers, area.top) : bisect_right(self._numbers, area.bottom)]:
            yield from ((row, column) for column in self._rows[row] if area.left <= column <= area.right)


def _threshold(kind: str | None, value: float, ranked: list[float]) -> float:
    if kind == "percent":
        return ranked[0] + (ranked[-1] - ranked[0]) * value / 100
    if kind == "percentile":
        index, part = divmod((len(ranked) - 1) * value / 100, 1)
        return ranked[int(index)] * (1 - part) + ranked[min(int(index) + 1, len(ranked) - 1)] * part
    return value
