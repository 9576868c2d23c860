"""Goes through the runs and drawings of a Word file, and decides how each looks and whether that hides it."""

from typing import NamedTuple

from studio.documents.docx.styles import Properties, WordStyles, is_on, properties
from studio.documents.model.hidden import SMALLEST_TYPE
from studio.documents.office.relations import ON, Element, W

_PARAGRAPH, _RUN, _DRAWING, _SETTINGS = f"{W}p", f"{W}r", f"{W}drawing", (f"{W}pPr", f"{W}rPr")
_WHITE = "FFFFFF"


class Look(NamedTuple):
    """The formatting of a run, with all that it inherits."""

    hidden: bool
    bold: bool = False
    italic: bool = False
    struck: bool = False
    raised: bool = False
    font: str = ""


_PLAIN = Look(hidden=False)


def looks_in(root: Element, styles: WordStyles) -> dict[Element, Look]:
    """The look of every run and drawing under an element, in order. What a hidden one holds is hidden with it."""
    looks: dict[Element, Look] = {}
    inherited: dict[Element | None, Properties] = {}
    for element in root.iter(_PARAGRAPH, _RUN, _DRAWING):
        if (tag := element.tag) == _DRAWING:
            looks[element] = Look(any(about.get("hidden") in ON for about in element.iterfind("*/{*}docPr")))
            continue
        own = properties(first) if len(element) and (first := element[0]).tag in _SETTINGS else {}
        if tag == _PARAGRAPH:
            inherited[element] = styles.inherited(own.get("pStyle", ""), "rPr")
            continue
        if (found := inherited.get(element.getparent())) is None:
            found = inherited.get(next(element.iterancestors(_PARAGRAPH), None), {})
        found = found | styles.inherited(own.get("rStyle", ""), "rPr") | own if own else found
        looks[element] = _look(element, found, styles) if found else _PLAIN
    return looks


def _look(run: Element, found: Properties, styles: WordStyles) -> Look:
    struck, raised = is_on(found, "strike") or is_on(found, "dstrike"), found.get("vertAlign") == "superscript"
    hidden = _is_hidden(run, found, styles)
    return Look(hidden, is_on(found, "b"), is_on(found, "i"), struck, raised, found.get("rFonts", ""))


def _is_hidden(run: Element, found: Properties, styles: WordStyles) -> bool:
    """Whether a run is marked as hidden, is tiny, or has the colour of what is behind it."""
    half_points = found.get("sz", "")
    if is_on(found, "vanish") or (half_points.isdecimal() and 0 < int(half_points) < 2 * SMALLEST_TYPE):
        return True
    colour = found.get("color", "auto").upper()
    if is_on(found, "highlight"):
        return found["highlight"] == {"AUTO": "black", "000000": "black", _WHITE: "white"}.get(colour)
    if shading := _shading(found):
        return colour == shading
    return colour == _WHITE and not any(_may_be_coloured(holder, styles) for holder in run.iterancestors())


def _may_be_coloured(holder: Element, styles: WordStyles) -> bool:
    name = str(holder.tag).removeprefix(W)
    if name not in ("p", "tc", "tbl"):
        return name == "txbxContent" or (name == "document" and holder[0].tag == f"{W}background")
    own = properties(next(holder.iterchildren(f"{W}{name}Pr"), None))
    has_table_style = styles.name(own.get("tblStyle", "")) not in ("", "table grid")
    return has_table_style or bool(_shading(styles.inherited(own.get("pStyle", ""), "pPr") | own))


def _shading(found: Properties) -> str:
    fill = found.get("shd", "").upper()
    return "" if fill in ("AUTO", _WHITE) else fill
