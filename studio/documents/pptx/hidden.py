"""Text on a slide that is tiny, has no ink, or is in the colour of what lies behind it.

Only a colour that was given to the words themselves is judged, and only where what is behind them is one known colour.
"""

from collections.abc import Iterator, Sequence
from functools import cache, partial

from studio.documents.model.hidden import SMALLEST_TYPE
from studio.documents.office.containers import OfficeParts, local_name
from studio.documents.office.relations import Element, related, tree
from studio.documents.office.shapes import frame_of

_Box = tuple[float, float, float, float]
_FILLS = ("{*}noFill", "{*}solidFill", "{*}gradFill", "{*}blipFill", "{*}pattFill", "{*}grpFill")
_SHAPES = ("{*}sp", "{*}grpSp", "{*}pic", "{*}graphicFrame", "{*}cxnSp", "{*}AlternateContent")
_NAMED_COLOURS = {"white": "FFFFFF", "black": "000000"}
_MASTER_KINDS = {"ctrTitle": "title", "subTitle": "body", "obj": "body"}
_FAINTEST = 5_000
"""In thousandths of a per cent."""


class SlideFormats:
    def __init__(self, parts: OfficeParts) -> None:
        self._tree, self._related = cache(partial(tree, parts)), cache(partial(related, parts))

    def hidden_runs(self, name: str, slide: Element) -> set[Element]:
        """`slide` is the root of the part called `name`."""
        layout = self._related(name, "slideLayout")
        master = self._related(layout, "slideMaster")
        looks = _SlideLooks(slide, *map(self._tree, (layout, master, self._related(master, "theme"))))
        return {run for run in slide.iter("{*}r") if looks.hides(run)}


class _SlideLooks:
    def __init__(self, slide: Element, layout: Element, master: Element, theme: Element) -> None:
        self._sheets = (slide, layout, master)
        self._palette = {local_name(slot): slot for slot in theme.iterfind("*/{*}clrScheme/*")}
        maps = [*slide.iter("{*}overrideClrMapping"), *layout.iter("{*}overrideClrMapping"), *master.iter("{*}clrMap")]
        self._slots = dict(maps[0].items()) if maps else {}
        self._background = self._background_colour()
        self._fill_of, self._box_of = cache(self._find_fill), cache(self._find_box)

    def hides(self, run: Element) -> bool:
        if (look := run.find("{*}rPr")) is None:
            return False
        if float(look.get("sz") or "inf") < 100 * SMALLEST_TYPE:
            return True
        if (ink := _fill_in(look)) is None or look.find("{*}ln/{*}solidFill") is not None:
            return False
        if _is_clear(ink):
            return True
        colour, holder = self._colour(ink), next(run.iterancestors("{*}tc", "{*}sp"), None)
        if not colour or holder is None:
            return False
        if (behind := look.find("{*}highlight")) is not None or (behind := self._fill_of(holder)) is not None:
            return colour == self._colour(behind)
        return colour == self._background and self._lies_on_the_background(holder)

    def _colour(self, fill: Element) -> str:
        """Equal for equal colours, and empty if it is not one flat colour."""
        if local_name(fill) not in ("solidFill", "highlight", "bgRef") or not len(fill):
            return ""
        base = given = fill[0]
        if local_name(given) == "schemeClr":
            slot = given.get("val", "")
            base = next(iter(self._palette.get(self._slots.get(slot, slot), ())), given)
        value = base.get("lastClr") or base.get("val", "")
        changes = [f"{local_name(change)}={change.get('val')}" for change in given]
        return value and " ".join([_NAMED_COLOURS.get(value, value).upper(), *changes])

    def _lies_on_the_background(self, holder: Element) -> bool:
        if any(table.find("{*}tblPr/*") is not None for table in holder.iterancestors("{*}tbl")):
            return False  # The table's style may colour the cell.
        *_, whole = holder, *holder.iterancestors(*_SHAPES)
        box = self._box_of(whole)
        return not any(_may_overlap(box, self._box_of(shape)) and self._paints(shape) for shape in self._beneath(whole))

    def _background_colour(self) -> str:
        background = next((found for sheet in self._sheets for found in sheet.iterfind("*/{*}bg/*")), None)
        if background is None:
            return _NAMED_COLOURS["white"]
        if local_name(background) == "bgRef":  # The first of a theme's backgrounds is the plain one.
            return self._colour(background) if background.get("idx") == "1001" else ""
        return "" if (fill := _fill_in(background)) is None else self._colour(fill)

    def _beneath(self, shape: Element) -> Iterator[Element]:
        """A group counts as beneath its own text. The placeholders of a layout or a master are not drawn."""
        yield from [shape] if local_name(shape) == "grpSp" else []
        yield from shape.itersiblings(*_SHAPES, preceding=True)
        for sheet in self._sheets[1:]:
            shapes = (drawn for drawing in sheet.iter("{*}spTree") for drawn in drawing.iterchildren(*_SHAPES))
            yield from (drawn for drawn in shapes if _placeholder(drawn) is None)

    def _paints(self, shape: Element) -> bool:
        if local_name(shape) == "grpSp":
            return any(map(self._paints, shape.iterchildren(*_SHAPES)))
        return local_name(shape) != "sp" or self._fill_of(shape) is not None

    def _find_fill(self, shape: Element) -> Element | None:
        """None if what is behind it shows through."""
        for source in self._with_inherited(shape):
            for settings in source.iterchildren("{*}spPr", "{*}tcPr"):
                if (fill := _fill_in(settings)) is not None:
                    return None if _is_clear(fill) else fill
            if (styled := source.find("{*}style/{*}fillRef")) is not None and styled.get("idx") != "0":
                return styled
        return None

    def _find_box(self, shape: Element) -> _Box | None:
        frames = (frame for frame in map(frame_of, self._with_inherited(shape)) if frame is not None)
        if (frame := next(frames, None)) is None or frame.get("rot", "0") != "0" or len(frame) < 2:
            return None
        left, top = (float(frame[0].get(axis, 0)) for axis in "xy")
        return left, top, left + float(frame[1].get("cx", 0)), top + float(frame[1].get("cy", 0))

    def _with_inherited(self, shape: Element) -> Sequence[Element]:
        """A placeholder takes what it does not set from the layout's, which takes it from the master's."""
        if (own := _placeholder(shape)) is None:
            return [shape]
        layout, master = (
            [(found, mark) for found in sheet.iter("{*}sp") if (mark := _placeholder(found)) is not None]
            for sheet in self._sheets[1:]
        )
        return [
            shape,
            *(found for found, mark in layout if mark.get("idx", "0") == own.get("idx", "0")),
            *(found for found, mark in master if _kind(mark) == _kind(own)),
        ]


def _placeholder(shape: Element) -> Element | None:
    return shape.find("*/{*}nvPr/{*}ph")


def _kind(placeholder: Element) -> str:
    kind = placeholder.get("type", "obj")
    return _MASTER_KINDS.get(kind, kind)


def _fill_in(settings: Element) -> Element | None:
    return next(settings.iterchildren(*_FILLS), None)


def _is_clear(fill: Element) -> bool:
    alphas = (alpha.get("val", "") for alpha in fill.iterfind("*/{*}alpha"))
    return local_name(fill) == "noFill" or any(alpha.isdigit() and int(alpha) < _FAINTEST for alpha in alphas)


def _may_overlap(one: _Box | None, other: _Box | None) -> bool:
    if not one or not other:
        return True
    return one[0] < other[2] and other[0] < one[2] and one[1] < other[3] and other[1] < one[3]
