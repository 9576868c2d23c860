"""Web pages, and what Word, Excel, Google Docs and browsers put on the clipboard."""

import re
from collections.abc import Callable, Iterator
from itertools import count, islice, pairwise
from typing import NamedTuple

from lxml.html import HtmlElement

from studio.documents.html.archive import WebArchive
from studio.documents.html.css import Style, content_parts, pixels
from studio.documents.html.marks import NUMBER_STYLES, CssCounters, is_tick_box, shown_by, task_box
from studio.documents.html.page import Ink, WebPage, is_hidden
from studio.documents.model.blocks import (
    BULLET,
    MARKS,
    Block,
    Condition,
    Content,
    Item,
    Paragraph,
    Span,
    Table,
    Verbatim,
    When,
)
from studio.documents.model.coloured_cells import note_colours_in
from studio.documents.model.equations import mathml_equation
from studio.documents.model.hidden import HiddenContent, HiddenKind
from studio.documents.model.inline import fenced, with_heights_spelled
from studio.documents.model.merged_cells import MergedCell, laid_out, look_of
from studio.documents.model.numbering import spelled
from studio.documents.model.questions import OBJECTS_LEFT_OUT, PICTURES_LEFT_OUT, QuestionCollector, place_of
from studio.documents.model.renderer import Renderer, joined
from studio.documents.model.symbols import bullet_label, in_unicode, is_symbol_font
from studio.progress import Progress, silently
from studio.wording import counted

_BLOCKS = {"p", "div", "section", "article", "main", "header", "footer", "aside", "nav", "figure", "figcaption", "hr"}
_BLOCKS |= {"blockquote", "li", "ul", "ol", "dl", "dt", "dd", "address", "details", "summary", "center", "form"}
_BLOCKS |= {"fieldset", "legend", "dialog", "textarea"}
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_ROLES = {"table": "table", "row": "tr", "cell": "td", "gridcell": "td", "columnheader": "td", "rowheader": "td"}
_DISPLAYS = {"table": "table", "table-row": "tr", "table-cell": "td", "block": "div", "flex": "div", "grid": "div"}
_SHIFTS = {"sup": 1, "super": 1, "sub": -1}
_MEANINGFUL = {"a", "b", "strong", "i", "em", "s", "strike", "code", "kbd", "ins", "del", "nav", "dialog", *_SHIFTS}
_LONGEST_NUDGED = 4
_ICON_CODES = re.compile("[\ue000-\uf8ff]")
_BOLD_WEIGHTS = ("bold", "bolder", "600", "700", "800", "900")
_WHITESPACE = re.compile(r"[ \t\r\n\f]+")
_LACKS_STYLES = (
    "The page was saved without its styles, so words that it hides may have come in. "
    "Look for any, or save the page as a single file (.mht) and import that."
)


def markdown_from_html(html: str) -> str:
    """Pasted HTML as Markdown, without hidden text or comments. A tracked change shows as it did in Word."""
    page = WebPage(WebArchive(re.sub(r"(?i)<(/?)(del|ins)\b", _as_shown, html)), is_pasted=True)
    return joined(Renderer().parts(_blocks_of(page, QuestionCollector(), lambda: None)))


def pasted_pieces(html: str) -> list[tuple[str, bool]]:
    """The pieces of text in pasted HTML, each with whether it showed."""
    page = WebPage(WebArchive(html), is_pasted=True)
    return [(text, ink.shows) for text, ink in page.texts(page.root, page.ink) if text.strip()]


def _as_shown(tag: re.Match[str]) -> str:
    return f"<{tag[1]}{'s' if tag[2].lower() == 'del' else 'span'}"


def convert(saved: WebArchive, questions: QuestionCollector, progress: Progress = silently) -> Content:
    """A web page's content, for import. Hidden text, menus and tracked changes become questions."""
    steps, total = count(), saved.html.count("<") * 2 - saved.html.count("</") * 2  # Each element is met twice.

    def step() -> None:
        if (done := next(steps)) % 1000 == 0:
            progress("Reading the page", min(done, total), total)

    page = WebPage(saved, step)
    if page.lacks_styles:
        questions.note("styles", _LACKS_STYLES)
    return Content(_blocks_of(page, questions, step))


def inspect(html: str, style_sheets: tuple[tuple[str, str], ...] = (), address: str = "") -> Iterator[HiddenContent]:
    """A web page's hidden text, for the review, which searches the page's source for itself."""
    page = WebPage(WebArchive(html, address, style_sheets))
    hidden = [*page.hidden_in_drawings, *(text for text, ink in page.texts(page.root, page.ink) if not ink.shows)]
    if words := sum(len(text.split()) for text in hidden):
        yield HiddenContent(HiddenKind.TEXT, f"{counted(words, 'word')} of hidden text")


class _Look(NamedTuple):
    """What the text in an element takes from it."""

    span: Span
    """One without text."""
    ink: Ink
    faint: When = ()
    """The condition of text that its ink hides. An inner element may have another ink, and show."""
    depth: int = 0


def _blocks_of(page: WebPage, questions: QuestionCollector, step: Callable[[], None]) -> tuple[Block, ...]:
    return _Converter(page, questions, CssCounters(), step).blocks_of(page.root, _Look(Span(""), page.ink))


def _number(element: HtmlElement, attribute: str, default: int) -> int:
    value = element.get(attribute, "").strip()
    return int(value) if re.fullmatch(r"[0-9]{1,9}", value) else default


class _List(NamedTuple):
    style: str
    """How it is numbered. Empty for bullets."""
    number: int
    """That of the next item."""
    step: int
    marker: str
    """Its `list-style-type`."""


class _Converter:
    """Turns a page, or one cell of it, into blocks."""

    def __init__(
        self, page: WebPage, questions: QuestionCollector, counters: CssCounters, step: Callable[[], None]
    ) -> None:
        self._page, self._questions, self._counters, self._step = page, questions, counters, step
        self._blocks: list[Block] = []
        self._spans: list[Span] = []
        self._shape = Paragraph(())
        self._lists: list[_List] = []
        self._change: int | None = None
        self._has_only_marks = True
        """Whether the open paragraph has no words yet, but perhaps a box that belongs to the words that follow."""

    def blocks_of(self, element: HtmlElement, look: _Look) -> tuple[Block, ...]:
        self._visit(element, look)
        self._end_paragraph()
        return tuple(self._blocks)

    def _add(self, text: str | None, look: _Look) -> None:
        if not text or (text.isspace() and not self._spans):
            return
        if "  " in text or not text.isprintable():
            text = _WHITESPACE.sub(" ", text.replace("\xa0", " "))
        text = in_unicode(text, look.ink.font, self._questions)
        self._spans.append(Span(text, look.span.when + look.faint, *look.span[2:]))
        if words := text.strip():
            self._has_only_marks &= words in MARKS
            if self._change is not None and self._change not in dict(look.span.when):
                self._change = None

    def _end_paragraph(self) -> None:
        if self._spans and any(span.text.strip() for span in self._spans):
            self._blocks.append(Paragraph(with_heights_spelled(self._spans), *self._shape[1:]))
            if self._shape.item:
                self._shape = self._shape._replace(item=Item(self._shape.item.depth, ""))
        self._spans, self._has_only_marks = [], True

    def _visit(self, element: HtmlElement, outer: _Look) -> None:
        self._step()
        style = self._page.cascade.style_of(element)
        if style and is_tick_box(element):  # One that is see-through or set aside has a drawn box in its place.
            style = style if style.get("display") == "none" else {}
        tag, look = _role(element, style), self._look(element, style, outer)
        self._counters.advance(style, look.depth)
        if tag == "list-label" or style.get("mso-list") == "ignore":
            depth = self._shape.item.depth if self._shape.item else 0
            self._shape = self._shape._replace(item=Item(depth, self._word_label(element, look.ink)))
        elif tag == "br":
            self._spans.append(look.span._replace(text="\n"))
        elif (shown := shown_by(element)) is not None:
            self._add(f" {shown} " * (look.span.when == outer.span.when), outer._replace(ink=Ink()))
        elif tag in ("img", "svg"):
            self._picture(element, look)
        elif tag in ("iframe", "object", "embed"):
            self._questions.note("object", OBJECTS_LEFT_OUT)
        elif tag == "math":
            self._add(mathml_equation(element, self._questions), look)
        elif tag in ("table", "pre"):
            self._end_paragraph()
            self._blocks += self._table(element, look) if tag == "table" else [self._code(element, look)]
        elif tag in _BLOCKS or tag in _HEADINGS:
            self._block(element, tag, style, look)
        else:
            self._children(element, style, look)

    def _children(self, element: HtmlElement, style: Style, look: _Look) -> None:
        generated = self._page.cascade.generated.get(element)
        before = self._generated(element, generated, "before", look) if generated else ""
        if before and element.tag == "li" and not any(map(str.isalnum, before)):
            before = bullet_label(before).replace(BULLET, "")
        if before := before or task_box(element):
            self._add(f"{before} ", _generated_look(look))
        self._add(element.text, look)
        is_spaced = style.get("display", "").endswith(("flex", "grid"))
        for child in self._in_order(element, style) if len(element) > 1 else element:
            try:
                if is_spaced or child.tag in ("button", "td", "th"):
                    self._add(" ", look)
                self._visit(child, look)
            except Exception:
                with self._questions.reading(
                    "Part of the page", place_of("", Paragraph(tuple(self._spans)) if self._spans else self._last())
                ):
                    raise
            self._add(child.tail, look)
        if generated:
            self._add(self._generated(element, generated, "after", look), _generated_look(look))

    def _last(self) -> Paragraph:
        return next((block for block in reversed(self._blocks) if isinstance(block, Paragraph)), Paragraph(()))

    def _in_order(self, element: HtmlElement, style: Style) -> list[HtmlElement]:
        """An element's children as they are laid out, where its style says so outright."""
        style_of = self._page.cascade.style_of
        if style.get("display", "").endswith(("flex", "grid")):
            children = sorted(element, key=lambda child: pixels(style_of(child).get("order")) or 0)
            return children[::-1] if style.get("flex-direction", "").endswith("reverse") else children
        places: dict[HtmlElement, tuple[float, float]] = {}
        for child in element:
            own = style_of(child)
            if own.get("position") != "absolute" or (top := pixels(own.get("top"))) is None:
                return list(element)
            places[child] = (pixels(own.get("left")) or 0, top)
        by_column = sorted(element, key=places.__getitem__)
        lefts = [places[child][0] for child in by_column]
        is_in_columns = all(right - left > 100 for left, right in pairwise(lefts) if right != left)
        has_headings = sum(child.tag in _HEADINGS for child in element) >= len(set(lefts))
        return by_column if is_in_columns and has_headings else sorted(element, key=lambda child: places[child][::-1])

    def _generated(self, element: HtmlElement, generated: dict[str, Style], name: str, look: _Look) -> str:
        """What a style sheet writes before or after an element, or as its marker."""
        if not (style := generated.get(name)) or is_hidden(element, style):
            return ""
        self._counters.advance(style, look.depth + 1)
        text, ink = (
            self._counters.content(style.get("content", ""), element),
            self._page.ink_of(element, style, look.ink),
        )
        if not ink.shows and not look.faint:
            return ""
        return in_unicode(text, ink.font) if is_symbol_font(ink.font) else _ICON_CODES.sub("", text)

    def _word_label(self, element: HtmlElement, ink: Ink) -> str:
        """The number or bullet that Word has written out for an item."""
        for inner in element.iter():
            ink = self._page.ink_of(inner, self._page.cascade.style_of(inner), ink)
            if (inner.text or "").strip():
                break
        label = " ".join(element.text_content().split())
        is_counted = re.search(r"[a-zA-Z0-9]", label) and (len(label) > 1 or label.isdigit())
        return label if is_counted else bullet_label(label, ink.font)

    def _picture(self, element: HtmlElement, look: _Look) -> None:
        alt, parent = element.get("alt", "").strip(), element.getparent()
        if alt in ("checked", "unchecked") and parent is not None and task_box(parent):
            return
        if (mark := bullet_label(alt)) in MARKS:
            self._add(f" {mark} ", look)
            return
        if alt or element.tag == "img":
            self._questions.note("picture", PICTURES_LEFT_OUT)
        if alt and not re.search(r"[\\/]\S*\.\w{3,4}$", alt):
            self._add(f" (Picture: {alt}) ", look._replace(ink=Ink()))

    def _look(self, element: HtmlElement, style: Style, outer: _Look) -> _Look:
        tag, span = str(element.tag), outer.span
        if not style and tag not in _MEANINGFUL and element not in self._page.cascade.generated:
            return _Look(span, outer.ink, outer.faint, outer.depth + 1)
        when, ink, faint = span.when, self._page.ink_of(element, style, outer.ink), outer.faint
        if tag in ("ins", "del") and self._change not in dict(when):
            if self._change is None:
                self._change = self._questions.tracked_change("")
            when += (Condition(self._change, tag == "ins"),)
        if is_hidden(element, style):
            when += self._questions.left_out("hidden-text", "Hidden text was left out")
        elif tag == "nav":
            when += self._questions.left_out("menu", "A menu was left out")
        if ink != outer.ink:
            faint = () if ink.shows else faint or self._questions.left_out("hidden-text", "Hidden text was left out")
        weight, slant = style.get("font-weight"), style.get("font-style")
        has_line = "line-through" in style.get("text-decoration", "") and element.get("class") != "msoDel"
        span = Span(
            "",
            when,
            bold=weight in _BOLD_WEIGHTS if weight else span.bold or tag in ("b", "strong"),
            italic=slant == "italic" if slant else span.italic or tag in ("i", "em"),
            struck=span.struck or has_line or tag in ("s", "strike") or (tag == "del" and not _is_revision(element)),
            code=span.code or tag in ("code", "kbd"),
            link=self._page.address_of(element.get("href", "").strip()) if tag == "a" else span.link,
            height=_height(element, style, ink.size < outer.ink.size) or span.height,
        )
        return _Look(span, ink, faint, outer.depth + 1)

    def _block(self, element: HtmlElement, tag: str, style: Style, look: _Look) -> None:
        is_list = tag in ("ul", "ol")
        if not (self._shape.item and self._has_only_marks) or is_list or tag == "li":
            self._end_paragraph()
        outer = self._shape
        heading = 1 if element.get("class") == "MsoTitle" else _HEADINGS.get(tag, outer.heading)
        self._shape = Paragraph((), heading, outer.item, quoted=outer.quoted or tag == "blockquote")
        if is_list:
            marker, is_reversed = style.get("list-style-type", ""), element.get("reversed") is not None
            kind = NUMBER_STYLES.get(marker or element.get("type", ""), "decimal") * (tag == "ol")
            start = _number(element, "start", len(element) if is_reversed else 1)
            self._lists.append(_List(kind, start, -1 if is_reversed else 1, marker))
        elif tag == "li":
            self._shape = self._shape._replace(item=self._item(element, style, look))
        elif level := re.search(r"level(\d)", style.get("mso-list", "")):
            self._shape = self._shape._replace(item=Item(int(level[1]) - 1))
        written = len(self._blocks)
        self._children(element, style, look)
        if not (outer.item and self._has_only_marks) or is_list or tag == "li":
            self._end_paragraph()
        if is_list:
            self._lists.pop()
        has_begun = len(self._blocks) > written
        self._shape = outer._replace(item=Item(outer.item.depth, "")) if outer.item and has_begun else outer

    def _item(self, element: HtmlElement, style: Style, look: _Look) -> Item:
        depth = _number(element, "aria-level", max(len(self._lists), 1)) - 1
        own = self._lists[-1] if self._lists else _List("", 0, 0, "")
        marker, generated = style.get("list-style-type", own.marker), self._page.cascade.generated.get(element, {})
        drawn = self._generated(element, generated, "marker", look) or "".join(
            p[-1] for p in content_parts(marker) if not p[0]
        )
        if drawn:
            return Item(depth, drawn.strip() if any(map(str.isalnum, drawn)) else bullet_label(drawn))
        if not own.style or is_hidden(element, style) or (marker == "none" and "before" in generated):
            return Item(depth)
        number = _number(element, "value", own.number)
        self._lists[-1] = own._replace(number=number + own.step)
        return Item(depth, f"{spelled(number, NUMBER_STYLES.get(marker, own.style))}.")

    def _inner(self, element: HtmlElement, look: _Look) -> tuple[Block, ...]:
        return _Converter(self._page, self._questions, self._counters, self._step).blocks_of(element, look)

    def _code(self, element: HtmlElement, look: _Look) -> Verbatim:
        return Verbatim(
            fenced("".join(self._code_in(element, look.ink)).strip("\r\n")), when=look.span.when + look.faint
        )

    def _code_in(self, element: HtmlElement, ink: Ink) -> Iterator[str]:
        yield "\n" if element.tag == "br" else element.text or ""
        for child in element:
            style = self._page.cascade.style_of(child)
            own = self._page.ink_of(child, style, ink)
            if not is_hidden(child, style) and (own == ink or own.shows or not ink.shows):
                yield from self._code_in(child, own)
            elif child.text_content().strip():
                self._questions.note("hidden-text", "Hidden text in a block of code was left out.")
            yield child.tail or ""

    def _table(self, table: HtmlElement, look: _Look) -> list[Block]:
        others: list[Block] = []
        rows = [list(self._cells(row, row_look, others)) for row, row_look in self._within(table, "tr", look, others)]
        if table.get("role") in ("presentation", "none"):
            return [*others, *(block for row in rows for cell in row for block in cell.content)]
        note_colours_in(rows, "a table", self._questions)
        return [*others, Table(laid_out(rows))]

    def _cells(self, row: HtmlElement, outer: _Look, others: list[Block]) -> Iterator[MergedCell[tuple[Block, ...]]]:
        look = self._look(row, self._page.cascade.style_of(row), outer)
        self._counters.advance(self._page.cascade.style_of(row), look.depth)
        fill, is_head = self._fill(row), any(parent.tag == "thead" for parent in islice(row.iterancestors(), 1))
        for cell, own in self._within(row, "td", look, others):
            marks = look_of(self._fill(cell) or fill, is_head or cell.tag == "th" or cell.get("role") == "columnheader")
            yield MergedCell(self._inner(cell, own), _number(cell, "colspan", 1), _number(cell, "rowspan", 1), marks)

    def _fill(self, element: HtmlElement) -> str:
        style = self._page.cascade.style_of(element)
        return style.get("background-color") or style.get("background") or element.get("bgcolor", "")

    def _within(
        self, parent: HtmlElement, role: str, look: _Look, others: list[Block]
    ) -> Iterator[tuple[HtmlElement, _Look]]:
        """The rows of a table or the cells of a row, however wrapped. A foot comes last, wherever it is written.

        A caption goes to `others`, with anything else that is in no cell, which a browser shows above the table.
        """
        for text in (parent.text, *(child.tail for child in parent)):
            if text and text.strip():
                others.append(
                    Paragraph((look.span._replace(text=" ".join(text.split()), when=look.span.when + look.faint),))
                )
        for child in sorted(parent, key=lambda child: child.tag == "tfoot"):
            style = self._page.cascade.style_of(child)
            if (own := _role(child, style)) == role or own == "td":
                if own == role:
                    yield child, look
                else:
                    others += self._inner(child, look)
            elif len(child) and own not in ("caption", "table", "p"):
                yield from self._within(child, role, self._look(child, style, look), others)
            else:
                others += self._inner(child, look)


def _generated_look(look: _Look) -> _Look:
    return look._replace(span=look.span._replace(added=True), ink=Ink())


def _role(element: HtmlElement, style: Style) -> str:
    """An element's tag or, for a `div` or a `span`, that of the element whose part it plays."""
    tag = str(element.tag)
    if tag not in ("div", "span"):
        return "td" if tag == "th" else tag
    role = _ROLES.get(element.get("role", "")) or _DISPLAYS.get(style.get("display", ""), tag)
    return "div" if role == "table" and len(element) < 2 and "role" not in element.attrib else role


def _is_revision(deletion: HtmlElement) -> bool:
    """Whether a `del` is a proposed change. Wikis and Markdown use it for any struck text."""
    beside = (deletion.getnext(), deletion.getprevious())
    return bool({"datetime", "cite"} & {*deletion.keys()}) or any(e is not None and e.tag == "ins" for e in beside)


def _height(element: HtmlElement, style: Style, is_smaller: bool) -> int:
    """1 if an element is raised from its line, and -1 if it is lowered."""
    tag, alignment = str(element.tag), style.get("vertical-align", "")
    if tag in _BLOCKS or tag in ("td", "th", "tr"):
        return 0
    if named := _SHIFTS.get(tag) or _SHIFTS.get(alignment) or _SHIFTS.get(style.get("font-variant-position", "")):
        return named
    if not is_smaller or len(element) or len(element.text or "") > _LONGEST_NUDGED:
        return 0
    is_moved = style.get("position") == "relative"
    rise = pixels(alignment) or is_moved * ((pixels(style.get("bottom")) or 0) - (pixels(style.get("top")) or 0))
    return 1 if rise > 3 or alignment in ("top", "text-top") else -(rise < -3)
