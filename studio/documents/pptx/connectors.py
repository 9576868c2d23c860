"""What the lines of a flowchart say: which shape leads to which, and under what label."""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from studio.documents.geometry import Bounds
from studio.documents.model.blocks import Item, Paragraph, Span, When, plain_text
from studio.documents.office.relations import Element
from studio.documents.pptx.order import PlacedBlocks

_MOST_WORDS_IN_A_LABEL = 3
_MOST_CONNECTORS = 200


class _Connector(NamedTuple):
    start: str
    end: str
    """Each is a shape's id."""
    sign: str


def connections(lines: list[Element], shapes: Mapping[str, PlacedBlocks], when: When) -> list[Paragraph]:
    """A list item for each line that is attached to two of `shapes`, which are by id."""
    said = {key: text for key, shape in shapes.items() if (text := _words_of(shape, when))}
    found = [c for line in lines[:_MOST_CONNECTORS] for c in _connector(line) if c.start in said and c.end in said]
    joined = {key for connector in found for key in connector[:2]}
    labels: dict[_Connector, list[str]] = {connector: [] for connector in found}
    for key in (key for key in said if found and key not in joined):
        if len(said[key].split()) <= _MOST_WORDS_IN_A_LABEL:
            distances = {c: _distance(shapes[key].bounds, shapes[c.start].bounds, shapes[c.end].bounds) for c in labels}
            if distances[nearest := min(distances, key=distances.__getitem__)] < math.inf:
                labels[nearest].append(said[key])
    ordered = sorted(labels, key=lambda c: [shapes[key].bounds[1::-1] for key in c[:2]])
    texts = (f" {c.sign} ".join((said[c.start], *labels[c], said[c.end])) for c in ordered)
    return [Paragraph((Span(text, when),), item=Item(0)) for text in texts]


def _connector(line: Element) -> Iterator[_Connector]:
    start, end = (next((e.get("id", "") for e in line.iter(f"{{*}}{tag}")), "") for tag in ("stCxn", "endCxn"))
    back, on = (
        any(e.get("type", "none") != "none" for e in line.iter(f"{{*}}{tag}")) for tag in ("headEnd", "tailEnd")
    )
    if start != end:
        sign = "↔" if back and on else "→" if back or on else "—"
        yield _Connector(end, start, sign) if back and not on else _Connector(start, end, sign)


def _words_of(shape: PlacedBlocks, when: When) -> str:
    """What a shape plainly shows, without the words that are struck or hidden."""
    paragraphs = (block for block in shape.blocks if isinstance(block, Paragraph))
    lines = (plain_text([s._replace(when=()) for s in p.spans if s.when == when and not s.struck]) for p in paragraphs)
    return " ".join(" ".join(lines).split())


def _distance(label: Bounds, start: Bounds, end: Bounds) -> float:
    """How far a label is from the way between two shapes. Endless unless it lies between them."""
    point, one, other = (complex(b.left + b.right, b.top + b.bottom) / 2 for b in (label, start, end))
    if one == other or not 0 < (along := (point - one) / (other - one)).real < 1 or abs(along.imag) > 0.5:
        return math.inf
    return abs(along.imag) * abs(other - one)
