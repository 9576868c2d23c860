"""Web pages, and what Word, Excel, Google Docs and browsers put on the clipboard."""

import re
from collections.abc import Iterator

from lxml.html import HtmlElement

from studio.documents.html.page import Style, WebPage, is_hidden
from studio.documents.model.blocks import BULLET, Block, Condition, Content, Item, Paragraph, Span, Table, Verbatim
from studio.documents.model.hidden import HiddenContent, HiddenKind
from studio.documents.model.inline import fenced, raised
from studio.documents.model.merged_cells import MergedCell, laid_out
from studio.documents.model.numbering import spelled
from studio.documents.model.questions import PICTURES_LEFT_OUT, QuestionCollector
from studio.documents.model.renderer import Renderer, joined
from studio.errors import StudioError
from studio.wording import counted

DEEPEST_NESTING = 200

_BLOCKS = {"p", "div", "section", "article", "main", "header", "footer", "aside", "nav", "figure", "figcaption", "hr"}
_BLOCKS |= {"blockquote", "li", "ul", "ol", "dl", "dt", "dd", "address", "details", "summary", "center", "form"}
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_LIST_STYLES = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}
_LIST_STYLES |= {f"{case}-{kind}": f"{case}Letter" for case in ("lower", "upper") for kind in ("alpha", "latin")}
_LIST_STYLES |= {"lower-roman": "lowerRoman", "upper-roman": "upperRoman"}
_BOLD_WEIGHTS = ("bold", "bolder", "600", "700", "800", "900")
_WHITESPACE = re.compile(r"[ \t\r\n\f]+")


def markdown_from_html(html: str) -> str:
    """Pasted HTML as Markdown, without hidden text or comments. A tracked change shows as it did in Word."""
    content = convert(re.sub(r"(?i)<(/?)(del|ins)\b", _as_shown, html), QuestionCollector())
    return joined(Renderer().parts(content.blocks))


def _as_shown(tag: re.Match[str]) -> str:
    return f"<{tag[1]}{'s' if tag[2].lower() == 'del' else 'span'}"


def convert(html: str, questions: QuestionCollector) -> Content:
    """A web page's content, for import. Hidden text, menus and tracked changes become questions."""
    page = WebPage(html)
    return Content(_Converter(page, questions).blocks_of(page.root, Span("")))


def inspect(html: str) -> Iterator[HiddenContent]:
    """A web page's hidden text, for the review, which searches the page's source for itself."""
    page = WebPage(html)
    if words := sum(len(" ".join(element.itertext()).split()) for element in page.hidden_in(page.root)):
        yield HiddenContent(HiddenKind.TEXT, f"{counted(words, 'word')} of hidden text")


def _number(element: HtmlElement, attribute: str, default: int) -> int:
    value = element.get(attribute, "").strip()
    return int(value) if re.fullmatch(r"[0-9]{1,9}", value) else default


class _Converter:
    """Turns a page, or one cell of it, into blocks. A `look` is a span without text, for text to take after."""

    def __init__(self, page: WebPage, questions: QuestionCollector, depth: int = 0) -> None:
        self._page, self._questions, self._depth = page, questions, depth
        self._blocks: list[Block] = []
        self._spans: list[Span] = []
        self._shape = Paragraph(())
        self._lists: list[tuple[str, int]] = []
        """The style of each open list, and its next number."""
        self._change: int | None = None

    def blocks_of(self, element: HtmlElement, look: Span) -> tuple[Block, ...]:
        self._visit(element, look)
        self._end_paragraph()
        return tuple(self._blocks)

    def _add(self, text: str | None, look: Span) -> None:
        if text:
            self._spans.append(look._replace(text=_WHITESPACE.sub(" ", text.replace("\xa0", " "))))
            if text.strip() and self._change not in dict(look.when):
                self._change = None

    def _end_paragraph(self) -> None:
        if any(span.text.strip() for span in self._spans):
            self._blocks.append(self._shape._replace(spans=tuple(self._spans)))
            if self._shape.item:
                self._shape = self._shape._replace(item=Item(self._shape.item.depth, ""))
        self._spans = []

    def _visit(self, element: HtmlElement, look: Span) -> None:
        tag, style = str(element.tag), self._page.style_of(element)
        if self._depth > DEEPEST_NESTING:
            raise StudioError(f"The page is nested more than {DEEPEST_NESTING} levels deep, which is the limit.")
        look = self._look(element, style, look)
        if tag == "list-label" or style.get("mso-list") == "ignore":
            label = " ".join(element.text_content().split())
            is_counted = label != "o" and re.search(r"[a-zA-Z0-9]", label) and (len(label) > 1 or label.isdigit())
            depth = self._shape.item.depth if self._shape.item else 0
            self._shape = self._shape._replace(item=Item(depth, label if is_counted else BULLET))
        elif tag == "br":
            self._spans.append(look._replace(text="\n"))
        elif tag == "img":
            self._questions.note("picture", PICTURES_LEFT_OUT)
            if alt := element.get("alt", "").strip():
                self._add(f" (Picture: {alt}) " * (not re.search(r"[\\/]\S*\.\w{3,4}$", alt)), look)
        elif tag in ("table", "pre"):
            self._end_paragraph()
            self._blocks += self._table(element, look) if tag == "table" else [self._code(element, look)]
        elif tag in _BLOCKS or tag in _HEADINGS:
            self._block(element, style, look)
        elif tag == "sup" or style.get("vertical-align") == "super":
            first = len(self._spans)
            self._children(element, look)
            self._spans[first:] = [span._replace(text=raised(span.text)) for span in self._spans[first:]]
        else:
            self._children(element, look)

    def _children(self, element: HtmlElement, look: Span) -> None:
        self._depth += 1
        self._add(element.text, look)
        for child in element:
            self._visit(child, look)
            self._add(child.tail, look)
        self._depth -= 1

    def _look(self, element: HtmlElement, style: Style, look: Span) -> Span:
        tag, when = element.tag, look.when
        if tag in ("ins", "del") and self._change not in dict(when):
            if self._change is None:
                self._change = self._questions.tracked_change("")
            when += (Condition(self._change, tag == "ins"),)
        if is_hidden(style):
            when += self._questions.left_out("hidden-text", "Hidden text was left out")
        elif tag == "nav":
            when += self._questions.left_out("menu", "A menu was left out")
        weight, slant = style.get("font-weight"), style.get("font-style")
        has_line = "line-through" in style.get("text-decoration", "") and element.get("class") != "msoDel"
        return Span(
            "",
            when,
            bold=weight in _BOLD_WEIGHTS if weight else look.bold or tag in ("b", "strong"),
            italic=slant == "italic" if slant else look.italic or tag in ("i", "em"),
            struck=look.struck or has_line or tag in ("s", "strike"),
            code=look.code or tag in ("code", "kbd"),
            link=element.get("href", "").strip() if tag == "a" else look.link,
        )

    def _block(self, element: HtmlElement, style: Style, look: Span) -> None:
        self._end_paragraph()
        tag, outer = str(element.tag), self._shape
        heading = 1 if element.get("class") == "MsoTitle" else _HEADINGS.get(tag, outer.heading)
        self._shape = outer._replace(heading=heading, quoted=outer.quoted or tag == "blockquote")
        is_list = tag in ("ul", "ol")
        if is_list:
            kind = _LIST_STYLES.get(style.get("list-style-type") or element.get("type", ""), "decimal")
            self._lists.append((kind if tag == "ol" else "", _number(element, "start", 1)))
        elif tag == "li":
            self._shape = self._shape._replace(item=self._item(element, style))
        elif level := re.search(r"level(\d)", style.get("mso-list", "")):
            self._shape = self._shape._replace(item=Item(int(level[1]) - 1))
        written = len(self._blocks)
        self._children(element, look)
        self._end_paragraph()
        if is_list:
            self._lists.pop()
        has_begun = len(self._blocks) > written
        self._shape = outer._replace(item=Item(outer.item.depth, "")) if outer.item and has_begun else outer

    def _item(self, element: HtmlElement, style: Style) -> Item:
        depth = _number(element, "aria-level", max(len(self._lists), 1)) - 1
        kind, number = self._lists[-1] if self._lists else ("", 0)
        if not kind or is_hidden(style):
            return Item(depth)
        number = _number(element, "value", number)
        self._lists[-1] = (kind, number + 1)
        return Item(depth, f"{spelled(number, _LIST_STYLES.get(style.get('list-style-type', ''), kind))}.")

    def _inner(self, element: HtmlElement, look: Span) -> tuple[Block, ...]:
        return _Converter(self._page, self._questions, self._depth + 3).blocks_of(element, look)

    def _code(self, element: HtmlElement, look: Span) -> Verbatim:
        for hidden in [found for child in element for found in self._page.hidden_in(child)]:
            if hidden.text_content().strip():
                self._questions.note("hidden-text", "Hidden text in a block of code was left out.")
            hidden.drop_tree()
        for line_break in element.iter("br"):
            line_break.text = "\n"
        return Verbatim(fenced(element.text_content().strip("\r\n")), when=look.when)

    def _table(self, table: HtmlElement, look: Span) -> list[Block]:
        captions = [block for caption in table.iterchildren("caption") for block in self._inner(caption, look)]
        rows = [list(self._cells(row, row_look)) for row, row_look in self._within(table, ("tr",), look)]
        return [*captions, Table(laid_out(rows))]

    def _cells(self, row: HtmlElement, outer: Span) -> Iterator[MergedCell[tuple[Block, ...]]]:
        for cell, look in self._within(row, ("td", "th"), self._look(row, self._page.style_of(row), outer)):
            yield MergedCell(self._inner(cell, look), _number(cell, "colspan", 1), _number(cell, "rowspan", 1))

    def _within(self, parent: HtmlElement, tags: tuple[str, ...], look: Span) -> Iterator[tuple[HtmlElement, Span]]:
        """The rows of a table or the cells of a row, however wrapped. A foot comes last, wherever it is written."""
        for child in sorted(parent, key=lambda child: child.tag == "tfoot"):
            if child.tag in tags:
                yield child, look
            elif child.tag != "caption":
                yield from self._within(child, tags, self._look(child, self._page.style_of(child), look))
