"""How a run of a Word document looks, with what it inherits worked out, and whether that hides it."""

from functools import cache

from studio.documents.model.hidden import SMALLEST_TYPE
from studio.documents.office.relations import ON, Element, W

Properties = dict[str, str]
"""By the name of the element that sets each, without its namespace."""

_OFF = ("0", "false", "off", "none")
_VALUE, _VALUES = f"{W}val", {"shd": f"{W}fill", "rFonts": f"{W}ascii"}
_WHITE = "FFFFFF"


def properties(element: Element | None) -> Properties:
    found: Properties = {}
    for child in () if element is None else element:
        name = str(child.tag).removeprefix(W)
        if name == "numPr":
            found |= properties(child)
        else:
            found[name] = child.get(_VALUES.get(name, _VALUE), "")
    return found


def is_on(found: Properties, name: str) -> bool:
    return found.get(name, "0") not in _OFF


def is_switched_off(drawing: Element) -> bool:
    return any(about.get("hidden") in ON for about in drawing.iterfind("*/{*}docPr"))


def _shading(look: Properties) -> str:
    fill = look.get("shd", "").upper()
    return "" if fill in ("AUTO", _WHITE) else fill


class RunFormats:
    def __init__(self, styles: Element) -> None:
        self._styles = {style.get(f"{W}styleId", ""): style for style in styles.iter(f"{W}style")}
        self.inherited = cache(self._inherited)

    def name(self, style: str) -> str:
        """In English and lower case, whatever the language of Word, for the styles that it has built in."""
        return self.inherited(style, "").get("name", style).lower()

    def _inherited(self, style: str, group: str) -> Properties:
        """`group` is `pPr` or `rPr`, or empty for the facts about the style itself."""
        found: Properties = {}
        seen = set()
        while style in self._styles and style not in seen:
            seen.add(style)
            element = self._styles[style]
            found = properties(element.find(f"{W}{group}") if group else element) | found
            style = properties(element).get("basedOn", "")
        return found

    def of_run(self, run: Element, paragraph_look: Properties) -> Properties:
        if not len(run) or run[0].tag != f"{W}rPr":
            return paragraph_look
        own = properties(run[0])
        return paragraph_look | self.inherited(own.get("rStyle", ""), "rPr") | own

    def hides(self, run: Element, look: Properties) -> bool:
        """Marked as hidden, tiny, or in the colour of what is behind it."""
        half_points = look.get("sz", "")
        if is_on(look, "vanish") or (half_points.isdecimal() and 0 < int(half_points) < 2 * SMALLEST_TYPE):
            return True
        colour = look.get("color", "auto").upper()
        if is_on(look, "highlight"):
            return look["highlight"] == {"AUTO": "black", "000000": "black", _WHITE: "white"}.get(colour)
        if shading := _shading(look):
            return colour == shading
        return colour == _WHITE and not any(map(self._may_be_coloured, run.iterancestors()))

    def _may_be_coloured(self, holder: Element) -> bool:
        name = str(holder.tag).removeprefix(W)
        if name not in ("p", "tc", "tbl"):
            return name == "txbxContent" or (name == "document" and holder[0].tag == f"{W}background")
        own = properties(next(holder.iterchildren(f"{W}{name}Pr"), None))
        has_table_style = self.name(own.get("tblStyle", "")) not in ("", "table grid")
        return has_table_style or bool(_shading(self.inherited(own.get("pStyle", ""), "pPr") | own))

    def hidden_words(self, story: Element) -> int:
        boxed = {p for drawing in story.iter(f"{W}drawing") if is_switched_off(drawing) for p in drawing.iter(f"{W}p")}
        words = 0
        for paragraph in story.iter(f"{W}p"):
            look = self.inherited(properties(next(paragraph.iterchildren(f"{W}pPr"), None)).get("pStyle", ""), "rPr")
            runs = (run for run in paragraph.iter(f"{W}r") if next(run.iterancestors(f"{W}p")) is paragraph)
            hidden = (run for run in runs if paragraph in boxed or self.hides(run, self.of_run(run, look)))
            words += len("".join(text.text or "" for run in hidden for text in run.iterchildren(f"{W}t")).split())
        return words
