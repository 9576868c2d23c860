"""Decides what does not show on a slide: shapes off or beside it, and text that is tiny or has no colour of its own.

Only a colour that was given to the words themselves is judged, and only where what is behind them is one known colour.
"""

from collections.abc import Iterator
from functools import cache

from studio.documents.model.hidden import SMALLEST_TYPE
from studio.documents.office import shapes
from studio.documents.office.containers import local_name
from studio.documents.office.relations import Element
from studio.documents.pptx.slides import SHAPES, Slide, placeholder

_Box = tuple[float, float, float, float]
_FILLS = ("{*}noFill", "{*}solidFill", "{*}gradFill", "{*}blipFill", "{*}pattFill", "{*}grpFill")
_NAMED_COLOURS = {"white": "FFFFFF", "black": "000000"}
_FAINTEST = 5_000
"""The least opacity that shows, in thousandths of a per cent."""


def hidden_on(slide: Slide) -> set[Element]:
    """The shapes and runs of a slide that do not show. What a hidden shape holds is hidden with it."""
    unseen = {shape for shape in slide.root.iter(*SHAPES) if shapes.is_hidden(shape, slide.presentation)}
    return unseen | set(filter(_Colours(slide).hides, slide.root.iter("{*}r")))


class _Colours:
    """Works out the colours of a slide's words, and of what lies behind them."""

    def __init__(self, slide: Slide) -> None:
        self._slide, self._sheets = slide, (slide.root, slide.layout, slide.master)
        self._palette = {local_name(slot): slot for slot in slide.theme.iterfind("*/{*}clrScheme/*")}
        maps = [found for sheet in self._sheets for found in sheet.iter("{*}overrideClrMapping", "{*}clrMap")]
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
        """A key that is equal for fills of equal colour, and empty for a fill that is not one flat colour."""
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
        *_, whole = holder, *holder.iterancestors(*SHAPES)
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
        """The shapes drawn before one, and itself if a group. Placeholders of a layout or a master are not drawn."""
        yield from [shape] if local_name(shape) == "grpSp" else []
        yield from shape.itersiblings(*SHAPES, preceding=True)
        for sheet in self._sheets[1:]:
            own = (drawn for drawing in sheet.iter("{*}spTree") for drawn in drawing.iterchildren(*SHAPES))
            yield from (drawn for drawn in own if placeholder(drawn) is None)

    def _paints(self, shape: Element) -> bool:
        if local_name(shape) == "grpSp":
            return any(map(self._paints, shape.iterchildren(*SHAPES)))
        return local_name(shape) != "sp" or self._fill_of(shape) is not None

    def _find_fill(self, shape: Element) -> Element | None:
        """The fill of a shape or a cell, or None if what is behind it shows through."""
        for source in self._slide.with_inherited(shape):
            for settings in source.iterchildren("{*}spPr", "{*}tcPr"):
                if (fill := _fill_in(settings)) is not None:
                    return None if _is_clear(fill) else fill
            if (styled := source.find("{*}style/{*}fillRef")) is not None and styled.get("idx") != "0":
                return styled
        return None

    def _find_box(self, shape: Element) -> _Box | None:
        if (frame := self._slide.frame(shape)) is None or frame.get("rot", "0") != "0" or len(frame) < 2:
            return None
        left, top = (float(frame[0].get(axis, 0)) for axis in "xy")
        return left, top, left + float(frame[1].get("cx", 0)), top + float(frame[1].get("cy", 0))


def _fill_in(settings: Element) -> Element | None:
    return next(settings.iterchildren(*_FILLS), None)


def _is_clear(fill: Element) -> bool:
    alphas = (alpha.get("val", "") for alpha in fill.iterfind("*/{*}alpha"))
    return local_name(fill) == "noFill" or any(alpha.isdigit() and int(alpha) < _FAINTEST for alpha in alphas)


def _may_overlap(one: _Box | None, other: _Box | None) -> bool:
    if not one or not other:
        return True
    return one[0] < other[2] and other[0] < one[2] and one[1] < other[3] and other[1] < one[3]
