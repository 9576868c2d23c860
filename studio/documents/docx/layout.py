"""Where the floating shapes of a Word file lie, and what they cover. Word stores no layout, so lines are estimated."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import chain, islice
from typing import NamedTuple

from studio.documents.docx.styles import WordStyles, is_on, properties, twips
from studio.documents.model.hidden import looks_alike
from studio.documents.office.relations import ON, Element, W

BLACK, WHITE, ANY_COLOUR = "000000", "FFFFFF", "?"

_ANCHOR = "{http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing}anchor"
_OLDER_SHAPES = tuple(f"{{urn:schemas-microsoft-com:vml}}{name}" for name in ("rect", "roundrect", "shape", "group"))
_BOX = f"{W}txbxContent"
_EMU = 12_700
_POINTS = {"pt": 1, "in": 72, "cm": 28.35, "mm": 2.835, "px": 0.75, "": 0.75}
_NAMED = {"black": BLACK, "tx1": BLACK, "dk1": BLACK, "white": WHITE, "bg1": WHITE, "lt1": WHITE}
_LETTER_WIDTH, _LINE_HEIGHT = 0.5, 1.25
"""As parts of the size of the type."""
_NARROWEST_COVER, _LOWEST_COVER = 20, 7
"""In points. Anything smaller is a rule, a tick box or the swatch of a key."""
_DOUBT = 40
"""How far an estimated line may be from the real one."""
_NEARBY = 40
"""How many paragraphs a shape may reach from its own, which is about a page."""


class _Shape(NamedTuple):
    element: Element
    left: float
    top: float
    width: float
    height: float
    on_page: bool
    """Whether `top` counts from the top of the page, and not from that of the shape's paragraph."""
    layer: int
    """Below zero is behind the text."""
    is_opaque: bool
    """A filled rectangle that text does not flow round."""


class _Word(NamedTuple):
    run: Element
    left: float
    right: float
    middle: float
    """Its height, from the top of its paragraph."""


class FloatingShapes:
    """What the floating shapes under an element do to its text. Measures are in points."""

    def __init__(self, root: Element, styles: WordStyles) -> None:
        self.hidden: set[Element] = set()
        """Runs and text boxes that are covered, switched off or beside the page."""
        self.backed: set[Element] = set()
        """Paragraphs and tables that may have a picture or a shape behind them."""
        self.has_backdrop = False
        """Whether something lies behind most of a page."""
        self._styles, self._lines = styles, cache(self._estimated)
        pages = [properties(section) for section in root.iter(f"{W}sectPr")] or [{}]
        self.width = max(twips(page.get("pgSz.w"), 842) for page in pages)
        self.height = max(twips(page.get("pgSz.h"), 842) for page in pages)
        self._left, self._top, right = (twips(pages[-1].get(f"pgMar.{side}"), 72) for side in ("left", "top", "right"))
        self._line = max(twips(pages[-1].get("pgSz.w"), 595) - self._left - right, 72)
        self._shapes: dict[Element, _Shape] = {}
        by_paragraph: defaultdict[Element, list[_Shape]] = defaultdict(list)
        for element in root.iter(_ANCHOR, *_OLDER_SHAPES):
            shape = self._anchored(element) if element.tag == _ANCHOR else self._older(element)
            if shape and (paragraph := next(element.iterancestors(f"{W}p"), None)) is not None:
                self._shapes[element] = shape
                by_paragraph[paragraph].append(shape)
        for paragraph, shapes in by_paragraph.items():
            self._place(paragraph, shapes)

    def in_reading_order(self, boxes: list[Element]) -> list[Element]:
        """The text boxes of one paragraph: column by column if they stand in columns, and otherwise row by row."""
        shapes = [self._shape_of(box) for box in boxes]
        placed = [(shape, box) for shape, box in zip(shapes, boxes, strict=True) if shape]
        return _in_order(placed) if len(placed) == len(boxes) else boxes

    def _shape_of(self, box: Element) -> _Shape | None:
        outer = next(filter(None, map(self._shapes.get, box.iterancestors())), None)
        if not outer:
            return None
        left, top, width, height = outer.left, outer.top + self._top * (not outer.on_page), outer.width, outer.height
        member = next(box.iterancestors("{*}wsp"), None)
        corner, size = (None if member is None else member.find(f"*/{{*}}xfrm/{{*}}{tag}") for tag in ("off", "ext"))
        if corner is not None and size is not None and len(outer.element.findall(".//{*}wsp")) > 1:
            left, top = left + _emu(corner.get("x")), top + _emu(corner.get("y"))
            width, height = _emu(size.get("cx")), _emu(size.get("cy"))
        return outer._replace(left=left, top=top, width=width, height=height)

    def _anchored(self, anchor: Element) -> _Shape | None:
        across, down, size = (anchor.find(f"{{*}}{name}") for name in ("positionH", "positionV", "extent"))
        if across is None or down is None or size is None:
            return None
        width, height = _emu(size.get("cx")), _emu(size.get("cy"))
        aligned = {"center": (self._line - width) / 2, "right": self._line - width}
        left = aligned.get(across.findtext("{*}align", ""), _emu(across.findtext("{*}posOffset")))
        edges = {"page": 0, "leftMargin": 0, "rightMargin": self._left + self._line}
        left += edges.get(across.get("relativeFrom", ""), self._left)
        start = down.get("relativeFrom")
        top = _emu(down.findtext("{*}posOffset")) + self._top * (start == "margin")
        layer = -1 if anchor.get("behindDoc") in ON else int(_emu(anchor.get("relativeHeight")) * _EMU)
        form = anchor.find("*/*/{*}wsp/*/{*}prstGeom")
        is_opaque = (
            form is not None
            and form.get("prst") in ("rect", "roundRect")
            and anchor.find("{*}wrapNone") is not None
            and down.find("{*}align") is None
            and all(about.get("hidden") not in ON for about in anchor.iterfind("{*}docPr"))
            and _covers(next(form.iterancestors("{*}wsp")))
        )
        return _Shape(anchor, left, top, width, height, start not in ("paragraph", "line"), layer, is_opaque)

    def _older(self, shape: Element) -> _Shape | None:
        """A shape in VML, which Word wrote until 2010."""
        style = dict(re.findall(r"([\w-]+)\s*:\s*([^;]*)", shape.get("style", "")))
        if style.get("visibility") == "hidden":
            self.hidden.update(shape.iter(_BOX))
            return None
        if style.get("position") != "absolute" or next(shape.iterancestors(_OLDER_SHAPES[-1]), None) is not None:
            return None
        left, top, width, height = (_length(style.get(key)) for key in ("margin-left", "margin-top", "width", "height"))
        start = style.get("mso-position-vertical-relative")
        left += self._left * (style.get("mso-position-horizontal-relative") != "page")
        is_opaque = shape.tag in _OLDER_SHAPES[:2] and shape.find("{*}wrap[@type]") is None and _covers(shape)
        top, layer = top + self._top * (start == "margin"), int(_length(style.get("z-index")))
        return _Shape(shape, left, top, width, height, start in ("page", "margin"), layer, is_opaque)

    def _place(self, paragraph: Element, shapes: list[_Shape]) -> None:
        covers = [shape for shape in shapes if shape.is_opaque][:_NEARBY]
        for shape in shapes:
            highest = 0 if shape.on_page else -self.height
            is_beside = not (
                -shape.width <= shape.left < self.width and highest - shape.height <= shape.top < self.height
            )
            if is_beside or any(_lies_under(shape, cover) for cover in covers):
                self.hidden.update(shape.element.iter(_BOX))
            if shape.layer < 0:
                reach = shape._replace(top=shape.top - _DOUBT, height=shape.height + 2 * _DOUBT)
                self.backed.update([paragraph], (block for block, _, _ in self._blocks_under(reach, paragraph)))
                self.has_backdrop |= shape.width > self._line and shape.height > self.height / 2
        for cover in covers:
            if cover.layer >= 0 and cover.width >= _NARROWEST_COVER and cover.height >= _LOWEST_COVER:
                self.hidden.update(
                    word.run
                    for _, words, top in self._blocks_under(cover, paragraph)
                    for word in words
                    if top < word.middle < top + cover.height
                    and min(word.right, cover.left + cover.width) > max(word.left, cover.left)
                )

    def _blocks_under(self, shape: _Shape, paragraph: Element) -> Iterator[tuple[Element, list[_Word], float]]:
        """The paragraphs and tables level with a shape, each with its words and the shape's top measured from it."""
        top, first = shape.top - self._top * shape.on_page, paragraph
        for earlier in islice(paragraph.itersiblings(f"{W}p", f"{W}tbl", preceding=True), _NEARBY):
            opens_page = next(first.iter(f"{W}lastRenderedPageBreak", f"{W}pageBreakBefore"), None) is not None
            if opens_page or _ends_page(earlier) or (top >= 0 and not shape.on_page):
                break
            first, top = earlier, top + (0 if shape.on_page else self._lines(earlier)[1])
        for block in chain([first], islice(first.itersiblings(f"{W}p", f"{W}tbl"), 2 * _NEARBY)):
            words, height = self._lines(block)
            if top < height:
                yield block, words, top
            top -= height
            if top + shape.height < 0 or (_ends_page(block) and block is not first):
                break

    def _estimated(self, block: Element) -> tuple[list[_Word], float]:
        """Where the words of a paragraph lie, and its height."""
        if block.tag != f"{W}p":
            return [], 16.0 * len(block.findall(f"{W}tr"))
        own = properties(block.find(f"{W}pPr"))
        style = own.get("pStyle", self._styles.usual)
        shape = self._styles.defaults("pPr") | self._styles.inherited(style, "pPr") | own
        look = self._styles.defaults("rPr") | self._styles.inherited(style, "rPr")
        usual = 10 * twips(look.get("sz"), 1.1)
        line = usual * _LINE_HEIGHT * (twips(shape.get("spacing.line"), 12) / 12)
        indent, y = twips(shape.get("ind.left")), twips(shape.get("spacing.before")) + line / 2
        x, words = indent, []
        for run in block.xpath("*[local-name()='r'] | */*[local-name()='r']"):
            settings = properties(run.find(f"{W}rPr"))
            size = 10 * twips(settings.get("sz"), usual / 10)
            text = "".join({f"{W}tab": "\t", f"{W}br": "\n"}.get(c.tag, c.text or "") for c in run if not len(c))
            for word in re.findall(r"\S+|\s", "" if is_on(settings, "vanish") else text):
                width = 36 - x % 36 if word == "\t" else len(word) * size * _LETTER_WIDTH / (1 + word.isspace())
                if word == "\n" or x + width > self._line:
                    x, y = indent, y + line
                words += [(run, x, x + width, y)] * (not word.isspace())
                x += width
            y += sum(_emu(extent.get("cy")) for extent in run.iterfind("*/{*}inline/{*}extent"))
        spare = self._line - max((right for _, _, right, _ in words), default=0)
        shift = self._left + {"center": spare / 2, "right": spare, "end": spare}.get(shape.get("jc", ""), 0)
        pieces = [_Word(run, left + shift, right + shift, middle) for run, left, right, middle in words]
        return pieces, y + line / 2 + twips(shape.get("spacing.after"))


def _ends_page(block: Element) -> bool:
    return block.find(f".//{W}br[@{W}type='page']") is not None


def fill_of(shape: Element) -> str:
    """The colour of a shape, `ANY_COLOUR` where that is not plain, or nothing if it has none."""
    if shape.tag in _OLDER_SHAPES:
        if shape.get("filled") in ("f", "false"):
            return ""
        colour = (shape.get("fillcolor") or "white").split(" ")[0].lstrip("#")
        is_plain = shape.find("{*}fill[@opacity]") is None and shape.find("{*}fill[@type]") is None
        return _NAMED.get(colour, colour.upper()) if is_plain else ANY_COLOUR
    if shape.find("{*}spPr/{*}noFill") is not None:
        return ""
    solid = shape.find("{*}spPr/{*}solidFill/*")
    if solid is None or len(solid):
        return ANY_COLOUR
    return _NAMED.get(solid.get("val", ""), solid.get("val", "").upper())


def _covers(shape: Element) -> bool:
    """Whether a rectangle is there to hide. A box with words or a white one with a border is laid over a gap."""
    fill, has_words = fill_of(shape), next(shape.iter(f"{W}t"), None) is not None
    if has_words or not fill:
        return looks_alike(fill, BLACK)
    if looks_alike(fill, WHITE):
        border = shape.find("{*}spPr/{*}ln/*")
        is_white = border is not None and any(_NAMED.get(c.get("val", ""), c.get("val")) == WHITE for c in border)
        return is_white or shape.get("stroked") in ("f", "false") or shape.find("*/{*}ln/{*}noFill") is not None
    is_themed = shape.find("{*}style/{*}fillRef") is not None or shape.find("*/{*}solidFill") is not None
    return fill != ANY_COLOUR or (is_themed and shape.find(".//{*}alpha") is None)


def _lies_under(shape: _Shape, cover: _Shape) -> bool:
    across = cover.left - 2 <= shape.left and shape.left + shape.width <= cover.left + cover.width + 2
    down = cover.top - 2 <= shape.top and shape.top + shape.height <= cover.top + cover.height + 2
    return across and down and cover.layer > shape.layer and cover.on_page == shape.on_page


def _in_order(placed: list[tuple[_Shape, Element]], depth: int = 0) -> list[Element]:
    """Cuts boxes apart at the gaps between them: into columns, or else the top row from the rest."""
    columns, rows = _groups(placed, across=True), _groups(placed, across=False)
    if depth > _NEARBY or len(columns) == len(rows) == 1:
        return [box for _, box in sorted(placed, key=lambda entry: (entry[0].top, entry[0].left))]
    parts = columns if len(columns) > 1 else [rows[0], [entry for row in rows[1:] for entry in row]]
    return [box for part in parts for box in _in_order(part, depth + 1)]


def _groups(placed: list[tuple[_Shape, Element]], across: bool) -> list[list[tuple[_Shape, Element]]]:
    groups: list[list[tuple[_Shape, Element]]] = []
    reach = float("-inf")
    for shape, box in sorted(placed, key=lambda entry: entry[0].left if across else entry[0].top):
        start, length = (shape.left, shape.width) if across else (shape.top, shape.height)
        if start >= reach - 2:
            groups.append([])
        groups[-1].append((shape, box))
        reach = max(reach, start + length)
    return groups


def _emu(value: str | None) -> float:
    return twips(value) * 20 / _EMU


def _length(value: str | None) -> float:
    found = re.fullmatch(r"(-?\d*\.?\d+)(pt|in|cm|mm|px|)", (value or "").strip())
    return float(found[1]) * _POINTS[found[2]] if found else 0
