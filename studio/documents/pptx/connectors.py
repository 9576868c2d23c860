"""What the lines of a flowchart say: which shape leads to which, and under what label."""

import cmath
import math
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

from studio.documents.geometry import Bounds
from studio.documents.model.blocks import Item, Paragraph, Span, When, plain_text
from studio.documents.office.relations import ON, Element
from studio.documents.office.shapes import POINT, bounds_in, frame_of, turned
from studio.documents.pptx.order import PlacedBlocks
from studio.documents.pptx.slides import Slide

_MOST_WORDS_IN_A_LABEL = 10
_MOST_CONNECTORS = 200
_REACH = 30 * POINT
"""How far short of a shape a loose arrow may stop."""
_BESIDE = 18 * POINT
"""How far a label may be from its line."""
_BLOCK_ARROWS: dict[str, complex] = {"leftArrow": -1, "upArrow": -1j, "downArrow": 1j, "upDownArrow": 1j}
_BLOCK_ARROWS |= dict.fromkeys(("rightArrow", "notchedRightArrow", "stripedRightArrow", "leftRightArrow"), 1)
"""Which way each points before it is turned."""


class _Connector(NamedTuple):
    start: str
    end: str
    """Each is a shape's id."""
    sign: str
    path: list[complex]


class Flowchart(NamedTuple):
    steps: list[Paragraph]
    """A list item for each line that joins two texts."""
    has_other_arrows: bool


def flowchart(slide: Slide, drawn: list[Element], shapes: Mapping[str, PlacedBlocks], when: When) -> Flowchart:
    """Reads the lines among `drawn`. `shapes` are by id."""
    if not (links := [link for link in drawn if all(_attached(link)) or any(_heads(link)) or "Arrow" in _form(link)]):
        return Flowchart([], False)
    said = {key: text for key, shape in shapes.items() if (text := _words_of(shape, when))}
    boxes = {key: shapes[key].bounds for key in said}
    read = {link: each for link in links[:_MOST_CONNECTORS] if (each := _connector(slide, link, boxes))}
    # Broad arrows are also bullets, or show a trend. One of those may lie between two texts by chance, but not all.
    if not read.keys() >= (broad := {link for link in links if _form(link) in _BLOCK_ARROWS}):
        read = {link: each for link, each in read.items() if link not in broad}
    found = sorted(read.values(), key=lambda each: [boxes[key][1::-1] for key in each[:2]])
    joined = {key for each in found for key in each[:2]}
    labels: list[list[str]] = [[] for _ in found]
    for key, text in said.items():
        if key not in joined and len(text.split()) <= _MOST_WORDS_IN_A_LABEL:
            near = [(_gap(_middle(boxes[key]), c.path), at) for at, c in enumerate(found) if _labels(key, c, boxes)]
            if near:
                labels[min(near)[1]].append(text)
    texts = (f" {c.sign} ".join((said[c.start], *own, said[c.end])) for c, own in zip(found, labels, strict=True))
    steps = [Paragraph((Span(text, when),), item=Item(0)) for text in texts]
    return Flowchart(steps, any(link not in read and _id(link) not in said for link in links))


def _connector(slide: Slide, link: Element, boxes: Mapping[str, Bounds]) -> _Connector | None:
    (start, end), (back, on), path = _attached(link), _heads(link), _path(slide, link)
    if path and not (start and end):
        others = {key: box for key, box in boxes.items() if key != _id(link)}
        start, end = start or _box_at(path[0], path[-1], others), end or _box_at(path[-1], path[0], others)
    if start == end or start not in boxes or end not in boxes:
        return None
    sign = "↔" if back and on else "→" if back or on else "—"
    return _Connector(end, start, sign, path) if back and not on else _Connector(start, end, sign, path)


def _id(shape: Element) -> str:
    return next((name.get("id", "") for name in shape.iter("{*}cNvPr")), "")


def _form(shape: Element) -> str:
    return next((form.get("prst", "") for form in shape.iterfind("{*}spPr/{*}prstGeom")), "")


def _attached(link: Element) -> list[str]:
    return [next((e.get("id", "") for e in link.iter(f"{{*}}{tag}")), "") for tag in ("stCxn", "endCxn")]


def _heads(link: Element) -> list[bool]:
    """Whether it points at its start, and at its end."""
    if (form := _form(link)) in _BLOCK_ARROWS:
        return [form in ("leftRightArrow", "upDownArrow"), True]
    return [any(e.get("type", "none") != "none" for e in link.iter(f"{{*}}{tag}")) for tag in ("headEnd", "tailEnd")]


def _corners(link: Element) -> list[complex]:
    """Those of a line or a straight arrow, in a frame from -1-1j to 1+1j. A curve is taken for an elbow."""
    if way := _BLOCK_ARROWS.get(form := _form(link)):
        return [-way, way]
    if form != "line" and "Connector" not in form:
        return []
    if not form.startswith(("bent", "curved")):
        return [-1 - 1j, 1 + 1j]
    moved = {each.get("name"): each.get("fmla", "").removeprefix("val ") for each in link.iter("{*}gd")}
    bends = [float(moved.get(f"adj{number}", 50_000)) / 50_000 - 1 for number in range(1, int(form[-1]) - 1)]
    corners = [-1 - 1j]
    for at, place in enumerate([*bends, 1, 1]):  # Across and down by turns.
        corners.append(complex(corners[-1].real, place) if at % 2 else complex(place, corners[-1].imag))
    return corners


def _path(slide: Slide, link: Element) -> list[complex]:
    """Where a line starts, bends and ends on the slide."""
    frame = frame_of(link)
    if frame is None or not (own := bounds_in(frame, "off", "ext")) or not (placed := slide.bounds(link)):
        return []
    across, down = (-0.5 if frame.get(flip) in ON else 0.5 for flip in ("flipH", "flipV"))
    turn = cmath.rect(1, math.radians(float(frame.get("rot", 0)) / 60_000))
    width, height = across * (own.right - own.left), down * (own.bottom - own.top)
    points = (_middle(own) + turn * complex(at.real * width, at.imag * height) for at in _corners(link))
    return [_middle(Bounds(p.real, p.imag, p.real, p.imag).mapped(turned(own, frame), placed)) for p in points]


def _box_at(point: complex, other_end: complex, boxes: Mapping[str, Bounds]) -> str:
    """The box whose edge is nearest to one end of a line. One that lies along the line may be only its label."""
    near = []
    for key, box in boxes.items():
        if abs(outside := _outside(point, box)) < _REACH and not box.has(other_end.real, other_end.imag):
            near.append((((_middle(box) - point) * (other_end - point).conjugate()).real > 0, abs(outside), key))
    return min(near)[-1] if near else ""


def _outside(point: complex, box: Bounds) -> float:
    return max(box.left - point.real, point.real - box.right, box.top - point.imag, point.imag - box.bottom)


def _middle(box: Bounds) -> complex:
    return complex(box.left + box.right, box.top + box.bottom) / 2


def _words_of(shape: PlacedBlocks, when: When) -> str:
    """What a shape plainly shows, without the words that are struck or hidden."""
    paragraphs = (block for block in shape.blocks if isinstance(block, Paragraph))
    lines = (plain_text([s._replace(when=()) for s in p.spans if s.when == when and not s.struck]) for p in paragraphs)
    return " ".join(" ".join(lines).split())


def _labels(key: str, connector: _Connector, boxes: Mapping[str, Bounds]) -> bool:
    """Whether a box lies beside a line. One that lies round a step is a lane, and one beyond an end its caption."""
    box, path = boxes[key], connector.path
    if any(_outside(_middle(boxes[step]), box) < 0 for step in connector[:2]):
        return False
    nearest = _nearest(_middle(box), path)
    return any(point not in (path[0], path[-1]) and _outside(point, box) < _BESIDE for point in nearest)


def _nearest(point: complex, path: list[complex]) -> list[complex]:
    """The point of each stretch that is nearest to `point`."""
    shares = ((a, b, ((point - a) / (b - a)).real) for a, b in pairwise(path) if a != b)
    return [a if share <= 0 else b if share >= 1 else a + share * (b - a) for a, b, share in shares]


def _gap(point: complex, path: list[complex]) -> float:
    return min(abs(point - each) for each in _nearest(point, path))
