"""The words of a Word paragraph, with the tracked changes, fields, notes and drawings among them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from studio.documents.docx.hidden import Properties, is_on, is_switched_off, properties
from studio.documents.docx.styles import WordStyles
from studio.documents.model.blocks import Condition, Span, When
from studio.documents.model.inline import raised
from studio.documents.model.questions import QuestionCollector
from studio.documents.office.relations import Element, R, Relation, W

TRACKED = {f"{W}ins": True, f"{W}moveTo": True, f"{W}del": False, f"{W}moveFrom": False}
"""Whether the content is there once the change is accepted."""
MOVE_STARTS = {f"{W}{end}RangeStart": f"{W}{end}" for end in ("moveFrom", "moveTo")}
NOT_CONTENT = {f"{W}{name}" for name in ("pPr", "sdtPr", "sdtEndPr", "sectPr", "tcPr", "trPr", "tblPr", "tblPrEx")}
NOT_CONTENT |= {"{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"}

_CHARACTERS = {f"{W}tab": " ", f"{W}ptab": " ", f"{W}br": "\n", f"{W}cr": "\n", f"{W}noBreakHyphen": "-"}
_TEXT, _INSTRUCTIONS = (f"{W}t", f"{W}delText"), (f"{W}instrText", f"{W}delInstrText")
_NOTES = {f"{W}{kind}Reference": kind for kind in ("footnote", "endnote", "comment")}
_SYMBOLS = {
    "Wingdings": {0xFC: "✓", 0xFB: "✗", 0xFE: "☑", 0xFD: "☒", 0xA8: "☐", 0x6F: "☐", 0xE0: "→", 0xE8: "→", 0xDF: "←"},
    "Wingdings 2": {0x50: "✓", 0x4F: "✗", 0x52: "☑", 0x54: "☒", 0xA3: "☐"},
    "Symbol": {0xA3: "≤", 0xB3: "≥", 0xB1: "±", 0xB4: "×", 0xB8: "÷", 0xB9: "≠", 0xB0: "°", 0xAE: "→", 0xB7: "•"},
}
_IN_SYMBOL_FONT = re.compile("[\uf020-\uf0ff]")
_EQUATION_PARTS = {"num": "({})", "den": "/({})", "sup": "^({})", "sub": "_({})", "d": "({})", "rad": "√({})"}
_PAGE_NUMBER = re.compile(r"\s*(?:PAGE|NUMPAGES|SECTIONPAGES)\b")
_HYPERLINK = re.compile(r'\s*HYPERLINK\s+"([^"]+)"')
PAGE_NUMBER = "\x01"
"""Stands for a number that differs from page to page. Like any control character, it is never written."""


@dataclass
class _Field:
    instruction: str = ""
    showing: bool = False


@dataclass
class TextReader:
    """Reads the paragraphs of one story in order, since a field or a change may run over several."""

    styles: WordStyles
    asker: QuestionCollector
    links: dict[str, Relation]
    note_spans: Callable[[str, str, When], list[Span]]
    boxes: list[tuple[Element, When]] = field(default_factory=list)
    """Text boxes that were met, for the caller to read after the paragraph."""
    _fields: list[_Field] = field(default_factory=list)
    _change: tuple[str, int] | None = None
    _hidden: When = ()
    _move_names: dict[str, str] = field(default_factory=dict)
    _moves: dict[str, int] = field(default_factory=dict)

    def start_move(self, start: Element) -> None:
        self._move_names[MOVE_STARTS[str(start.tag)]] = start.get(f"{W}name", "")

    def tracked(self, mark: Element, when: When) -> When:
        """Changes by one author with nothing between them are one decision: the 5 that goes and the 10 that comes."""
        author = mark.get(f"{W}author", "")
        if mark.tag in MOVE_STARTS.values():  # Deciding the two ends of a move apart would lose or double the text.
            name = self._move_names.get(str(mark.tag), author)
            if name not in self._moves:
                self._moves[name] = self.asker.tracked_change(author)
            return (*when, Condition(self._moves[name], TRACKED[str(mark.tag)]))
        if not self._change or self._change[0] != author or self._change[1] in dict(when):
            self._change = (author, self.asker.tracked_change(author))
        return (*when, Condition(self._change[1], TRACKED[str(mark.tag)]))

    def hidden(self, when: When) -> When:
        self._hidden = self._hidden or self.asker.left_out("hidden-text", "Hidden text was left out")
        return when + self._hidden

    def spans(self, parent: Element, style: Properties, when: When, link: str = "") -> Iterator[Span]:
        for child in parent:
            tag = str(child.tag)
            if tag == f"{W}r":
                yield from self._run(child, style, when, link)
            elif tag in TRACKED:
                yield from self.spans(child, style, self.tracked(child, when), link)
            elif tag in MOVE_STARTS:
                self.start_move(child)
            elif tag == f"{W}hyperlink":
                address = self.links.get(child.get(f"{R}id", ""), Relation("", "")).target
                anchor = child.get(f"{W}anchor")
                yield from self.spans(child, style, when, f"{address}#{anchor}" if anchor else address)
            elif tag == f"{W}fldSimple":
                self._fields.append(_Field(child.get(f"{W}instr", ""), showing=True))
                yield from self.spans(child, style, when, link)
                del self._fields[-1:]
            elif tag.endswith("}oMath"):
                self.asker.note("equation", "Equations were written out on one line. Check them against the document.")
                yield Span(_equation(child), when)
            elif tag not in NOT_CONTENT:
                yield from self.spans(child, style, when, link)

    def _run(self, run: Element, style: Properties, when: When, link: str) -> Iterator[Span]:
        style = self.styles.of_run(run, style)
        is_hidden = self.styles.hides(run, style)
        when = self.hidden(when) if is_hidden else when
        is_struck = is_on(style, "strike") or is_on(style, "dstrike")
        for child in run:
            if child.tag in _NOTES:
                yield from self.note_spans(_NOTES[str(child.tag)], child.get(f"{W}id", ""), when)
            elif (text := self._text(child, when)) and all(field.showing for field in self._fields):
                for open_field in self._fields:
                    link = found[1] if (found := _HYPERLINK.match(open_field.instruction)) else link
                    text = PAGE_NUMBER if _PAGE_NUMBER.match(open_field.instruction) else text
                if not text.isspace():
                    self._change = self._change if self._change and self._change[1] in dict(when) else None
                    self._hidden = self._hidden if is_hidden else ()
                text = _IN_SYMBOL_FONT.sub(lambda found: self._symbol(style.get("rFonts", ""), ord(found[0])), text)
                text = raised(text) if style.get("vertAlign") == "superscript" else text
                yield Span(text, when, is_on(style, "b"), is_on(style, "i"), is_struck, link=link)

    def _text(self, element: Element, when: When) -> str:
        tag = str(element.tag)
        if tag in _TEXT:
            return element.text or ""
        if tag in _CHARACTERS:
            return _CHARACTERS[tag]
        if tag in _INSTRUCTIONS and self._fields:
            self._fields[-1].instruction += element.text or ""
        elif tag == f"{W}fldChar":
            return self._field_mark(element)
        elif tag == f"{W}sym":
            return self._symbol(element.get(f"{W}font", ""), int(element.get(f"{W}char", "0"), 16))
        elif tag == f"{W}ruby":
            return "".join(text.text or "" for text in element.iterfind(f"{W}rubyBase//{W}t"))
        elif tag.endswith(("}drawing", "}pict", "}object", "}AlternateContent")):
            return self._drawing(element[0] if tag.endswith("Content") and len(element) else element, when)
        return ""

    def _symbol(self, font: str, code: int) -> str:
        if not (known := _SYMBOLS.get(font, {}).get(code & 0xFF)):
            self.asker.note("symbol", "A character from a symbol font has no equal in text, and reads “(symbol)”.")
        return known or "(symbol)"

    def _field_mark(self, mark: Element) -> str:
        kind = mark.get(f"{W}fldCharType")
        if kind == "begin":
            self._fields.append(_Field())
            if (chosen := _form_value(mark)) is not None:
                self._fields[-1].showing = True
                return chosen
        elif kind == "separate" and self._fields:
            self._fields[-1].showing = True
        elif self._fields:
            self._fields.pop()
        return ""

    def _drawing(self, drawing: Element, when: When) -> str:
        about = next(drawing.iter("{*}docPr"), None)
        if is_hidden := any(map(is_switched_off, drawing.iter(f"{W}drawing"))):
            when = self.hidden(when)
        boxes = list(drawing.iter(f"{W}txbxContent"))
        inner = {box for outer in boxes for box in outer.iterdescendants(f"{W}txbxContent")}
        self.boxes += [(box, when) for box in boxes if box not in inner]
        if watermark := " ".join(path.get("string", "") for path in drawing.iter("{*}textpath")).strip():
            return f" {watermark} "
        if next(drawing.iter("{*}chart", "{*}relIds", "{*}OLEObject"), None) is not None:
            self.asker.note("object", "Charts, diagrams and embedded files were left out. Type in what they say.")
        elif next(drawing.iter("{*}blip", "{*}imagedata"), None) is not None:
            self.asker.note("picture", "Pictures were left out. Where one has a description, that was kept.")
        is_described = about is not None and about.get("descr") and not is_hidden
        return f" (Picture: {' '.join(about.get('descr', '').split())}) " if about is not None and is_described else ""


def _form_value(mark: Element) -> str | None:
    """A tick box or a drop-down list keeps its value in the field's own settings."""
    if (box := mark.find(f".//{W}checkBox")) is not None:
        state = properties(box)
        return "☒" if is_on(state, "checked" if "checked" in state else "default") else "☐"
    if (choices := mark.find(f".//{W}ddList")) is not None:
        entries = [entry.get(f"{W}val", "") for entry in choices.iter(f"{W}listEntry")]
        return "".join(entries[int(properties(choices).get("result", "0")) :][:1])
    return None


def _equation(element: Element) -> str:
    name = str(element.tag).rpartition("}")[2]
    inside = element.text or "" if name == "t" else "".join(map(_equation, element))
    return inside and _EQUATION_PARTS.get(name, "{}").format(inside)
