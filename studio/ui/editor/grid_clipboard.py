"""A grid's cells on the clipboard: as text and HTML for other programs, and with their formatting for another grid."""

import json

from PySide6.QtCore import QMimeData

from studio.documents.cell_ranges import cells_as_html, cells_as_text, formatted_cells, pasted_cells
from studio.documents.clipboard import pasted_text
from studio.documents.splice import Splice
from studio.ui.editor.grid_cells import GridModel

_STYLED_CELLS = "application/x-skill-studio-cells"


def copied_cells(cells: GridModel, rows: range, columns: range) -> QMimeData:
    values = [[cells.value(row, column) for column in columns] for row in rows]
    words = [[cells.words_of(value).text for value in row] for row in values]
    data = QMimeData()
    data.setText(cells_as_text(words))
    data.setHtml(cells_as_html(words))
    if cells.is_markdown:
        data.setData(_STYLED_CELLS, json.dumps(values).encode())
    return data


def words_to_type(data: QMimeData) -> str | None:
    """What a cell that is being typed in takes at its cursor. None if the clipboard holds cells, or formatting."""
    text, html = data.text(), data.html()
    if "\t" not in text and "<table" not in html.lower():
        return pasted_text(text).removesuffix("\n")
    words = pasted_cells(text, html)
    return words[0][0] if len(words) == len(words[0]) == 1 and not formatted_cells(words, html) else None


def pasted_values(cells: GridModel, data: QMimeData) -> list[list[str]]:
    """The clipboard's rows, as this grid stores them."""
    if cells.is_markdown and data.hasFormat(_STYLED_CELLS):
        return list(json.loads(bytes(data.data(_STYLED_CELLS).data())))
    words = pasted_cells(data.text(), data.html())
    values = [[cells.reworded("", Splice(0, "", cell)) for cell in row] for row in words]
    for (row, column), markdown in formatted_cells(words, data.html()).items():
        values[row][column] = markdown
    return values
