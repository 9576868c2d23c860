"""Where shapes lie on a slide or a sheet, and whether they let what is behind them show."""

from typing import NamedTuple

from studio.documents.office.containers import local_name
from studio.documents.office.relations import ON, Element

FILLS = ("{*}noFill", "{*}solidFill", "{*}gradFill", "{*}blipFill", "{*}pattFill", "{*}grpFill")
POINT = 12_700
"""In the unit of places and sizes (EMU)."""
_RECTANGLES = ("rect", "roundRect", "flowChartProcess", "flowChartAlternateProcess")


class Bounds(NamedTuple):
    """An upright rectangle on a slide."""

    left: float
    top: float
    right: float
    bottom: float

    def has(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.top <= y <= self.bottom

    def overlaps(self, other: "Bounds") -> bool:
        return (
            self.left < other.right and other.left < self.right and self.top < other.bottom and other.top < self.bottom
        )


def frame_of(shape: Element) -> Element | None:
    """The element that gives a shape its place and size, if it has its own."""
    return next((found for path in ("{*}xfrm", "*/{*}xfrm") for found in shape.iterfind(path)), None)


def is_hidden(shape: Element) -> bool:
    """Whether a shape is switched off, or a group that it is in."""
    holders = [shape, *shape.iterancestors("{*}grpSp")]
    return any(about.get("hidden") in ON for holder in holders for about in holder.iterfind("*/{*}cNvPr"))


def fill_of(shape: Element) -> Element | None:
    """The fill that a shape or a cell sets or takes from the theme, which may be `noFill`."""
    for settings in shape.iterchildren("{*}spPr", "{*}tcPr"):
        for fill in settings.iterchildren(*FILLS):
            return fill
    styled = shape.find("{*}style/{*}fillRef")
    return styled if styled is not None and styled.get("idx") != "0" else None


def opacity(fill: Element) -> float:
    """From 0 to 1, where the fill is faintest."""
    alphas = (alpha.get("val", "100%") for alpha in fill.iter("{*}alpha"))
    parts = (float(alpha[:-1]) / 100 if alpha.endswith("%") else float(alpha) / 100_000 for alpha in alphas)
    return 0 if local_name(fill) == "noFill" else min(parts, default=1)


def is_opaque_rectangle(shape: Element) -> bool:
    form, fill, frame = shape.find("{*}spPr/{*}prstGeom"), fill_of(shape), frame_of(shape)
    if form is None or fill is None or form.get("prst") not in _RECTANGLES or is_hidden(shape):
        return False
    is_upright = frame is None or frame.get("rot", "0") in ("0", "10800000")
    return is_upright and local_name(fill) in ("solidFill", "gradFill", "fillRef") and opacity(fill) > 0.95
