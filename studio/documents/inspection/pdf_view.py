"""A picture of part of a PDF's page. Drawing only that part is many times quicker than drawing the page."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import pypdfium2 as pdfium  # type: ignore[import-untyped]

from studio.documents.inspection.pdf_drawing import Box, box_round

if TYPE_CHECKING:
    from PIL.Image import Image

_MOST_PIXELS = 2400
_MARGIN = 4


class View:
    """Takes in all of `boxes`, as far as they lie on the page."""

    def __init__(self, page: Any, boxes: Sequence[Box]) -> None:
        scale = min(2, _MOST_PIXELS / max(*page.get_size(), 1))
        width, height = (math.ceil(side * scale) for side in page.get_size())
        self._page = page
        self._size, self._placing = (width, height), (0, 0, width, height, 0)  # The whole page, to measure on.
        left, top, right, bottom = self.pixels_of(box_round(boxes))
        left, top = max(left - _MARGIN, 0), max(top - _MARGIN, 0)
        self._size = max(min(right + _MARGIN, width) - left, 1), max(min(bottom + _MARGIN, height) - top, 1)
        self._placing = (-left, -top, width, height, 0)

    def pixels_of(self, box: Box) -> tuple[int, int, int, int]:
        """Left, top, right and bottom in the picture, however the page is turned."""
        to_pixel = pdfium.PdfPosConv(self._page, self._placing).to_bitmap
        xs, ys = zip(to_pixel(*box[:2]), to_pixel(*box[2:]), strict=True)
        (left, right), (top, bottom) = (
            [min(max(edge, 0), side) for edge in (min(edges), max(edges) + 1)]
            for edges, side in zip((xs, ys), self._size, strict=True)
        )
        return left, top, right, bottom

    def drawn(self) -> "Image":
        bitmap = pdfium.PdfBitmap.new_native(*self._size, pdfium.raw.FPDFBitmap_BGR)
        bitmap.fill_rect((255, 255, 255, 255), 0, 0, *self._size)
        pdfium.raw.FPDF_RenderPageBitmap(bitmap, self._page, *self._placing, pdfium.raw.FPDF_ANNOT)
        picture: Image = bitmap.to_pil()
        return picture
