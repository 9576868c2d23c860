"""Where shapes lie on a slide, a sheet or a page, and whether they let what is behind them show."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from math import cos, radians, sin

from studio.documents.geometry import Bounds, is_opaque_picture
from studio.documents.office.containers import OfficeParts, local_name
from studio.documents.office.relations import ON, Element, R, relations

FILLS = ("{*}noFill", "{*}solidFill", "{*}gradFill", "{*}blipFill", "{*}pattFill", "{*}grpFill")
POINT = 12_700
"""In the unit of places and sizes (EMU)."""
_QUARTER_TURN = 90 * 60_000
_GROUPS = ("grpSp", "wgp", "wpc")
_SOLID_PARTS = {
    r"\w*[rR]ect(?:Callout)?|flowChart\w*Process|plaque|bevel|foldedCorner|(?:border|accent\w*)?[cC]allout\d": 1,
    r"ellipse|wedgeEllipseCallout|cloud\w*|can|cube|homePlate|octagon|\w+Scroll|flowChart(?:Terminator|Document)": 0.7,
    r"diamond|\w+agon|parallelogram|trapezoid|(?:left|right|up|down)Arrow|star\d+|irregularSeal\d|flowChart\w+": 0.45,
}
"""By the name of a shape's form, how much of its width and height the rectangle in its middle has."""


def frame_of(shape: Element) -> Element | None:
    """The element that gives a shape its place and size, if it has its own."""
    return next((found for path in ("{*}xfrm", "*/{*}xfrm") for found in shape.iterfind(path)), None)


def is_hidden(shape: Element) -> bool:
    """Whether a shape is switched off, or a group that it is in."""
    holders = [shape, *shape.iterancestors("{*}grpSp")]
    names = (about for holder in holders for path in ("{*}cNvPr", "*/{*}cNvPr") for about in holder.iterfind(path))
    return any(about.get("hidden") in ON for about in names)


def has_arrow(drawing: Element) -> bool:
    """Whether a drawing has a broad arrow or a line with a head, in today's form or in Word's older one."""
    heads = (end.get("type") for end in drawing.iter("{*}headEnd", "{*}tailEnd"))
    older = (line.get(end) for line in drawing.iter("{*}stroke") for end in ("startarrow", "endarrow"))
    is_broad = any("Arrow" in form.get("prst", "") for form in drawing.iter("{*}prstGeom"))
    return is_broad or any(head not in (None, "none") for head in (*heads, *older))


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


def solid_part(shape: Element, box: Bounds) -> Bounds | None:
    """A rectangle of a shape that nothing shows through, unless it is filled with a picture that lets it."""
    form, fill, frame = shape.find("{*}spPr/{*}prstGeom"), fill_of(shape), frame_of(shape)
    is_picture = local_name(shape) == "pic"
    if is_hidden(shape) or not (is_picture or (form is not None and fill is not None and opacity(fill) > 0.95)):
        return None
    name = "rect" if form is None else form.get("prst", "")
    part = next((part for names, part in _SOLID_PARTS.items() if re.fullmatch(names, name)), 0)
    width, height = box.right - box.left, box.bottom - box.top
    if not part or min(width, height) <= 0:
        return None
    degrees = 0 if frame is None else float(frame.get("rot", 0)) / 60_000
    tilt = radians(abs((degrees + 45) % 90 - 45))  # The box has had any quarter turns.
    part /= cos(tilt) + sin(tilt) * max(width / height, height / width)
    return box.shrunk(width * (1 - part) / 2, height * (1 - part) / 2)


def picture_test(parts: OfficeParts, part: str) -> Callable[[Element], bool]:
    """A test of whether the picture in a shape of this part is opaque. A shape without one passes."""
    is_opaque_part = cache(lambda name: name in parts.names and is_opaque_picture(parts.read(name)))

    def test(shape: Element) -> bool:
        paths = ("{*}blipFill/{*}blip", "{*}spPr/{*}blipFill/{*}blip", "{*}imagedata")
        if (picture := next((found for path in paths for found in shape.iterfind(path)), None)) is None:
            return local_name(shape) != "pic"
        is_faded = any(float(fade.get("amt", "100000").rstrip("%")) < 95_000 for fade in picture.iter("{*}alphaModFix"))
        if is_faded or picture.find("{*}clrChange") is not None or picture.get("chromakey"):
            return False
        link = relations(parts, part).get(picture.get(f"{R}embed") or picture.get(f"{R}id", ""))
        return link is not None and is_opaque_part(link.target)

    return test


def placed(shape: Element, box: Bounds) -> Iterator[tuple[Element, Bounds]]:
    """A shape that fills `box`, or each member of such a group with its own place, the lowest first."""
    frame = frame_of(shape)
    if local_name(shape) not in _GROUPS:
        yield shape, turned(box, frame)
        return
    inner = bounds_in(frame, "chOff", "chExt") or Bounds(0, 0, box.right - box.left, box.bottom - box.top)
    for member in shape if frame is None or frame.get("rot", "0") == "0" else ():
        if local_name(member) != "grpSpPr" and (own := bounds_in(frame_of(member), "off", "ext")):
            yield from placed(member, own.mapped(inner, box))


def turned(box: Bounds, frame: Element | None) -> Bounds:
    if frame is None or not round(float(frame.get("rot", 0)) / _QUARTER_TURN) % 2:
        return box
    excess = (box.right - box.left - (box.bottom - box.top)) / 2
    return box.shrunk(excess, -excess)


def bounds_in(frame: Element | None, corner_tag: str, size_tag: str) -> Bounds | None:
    """The rectangle that two children of a frame give."""
    corner, size = (None if frame is None else frame.find(f"{{*}}{tag}") for tag in (corner_tag, size_tag))
    if corner is None or size is None:
        return None
    try:
        left, top = float(corner.get("x", 0)), float(corner.get("y", 0))
        return Bounds(left, top, left + float(size.get("cx", 0)), top + float(size.get("cy", 0)))
    except ValueError:
        return None
