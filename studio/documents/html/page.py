"""Parses a web page, and works out what of it a reader sees."""

import re
from collections.abc import Callable, Iterator
from html import escape, unescape
from typing import NamedTuple
from urllib.parse import urljoin

from lxml import etree
from lxml.html import HtmlElement, HTMLParser

from studio.documents.html.archive import WebArchive
from studio.documents.html.covers import covered_texts
from studio.documents.html.css import Cascade, Style, colour_of, is_for_screen, pixels
from studio.documents.html.svg import drawn_texts
from studio.documents.model.equations import office_equation
from studio.documents.model.hidden import SMALLEST_TYPE, looks_alike
from studio.errors import StudioError

DEEPEST_NESTING = 200

_HIDING = {("display", "none"), ("mso-hide", "all"), ("mso-element", "comment-list"), ("content-visibility", "hidden")}
_MAY_HIDE = {name for name, _ in _HIDING} | {"opacity", "transform", "clip", "clip-path", "text-indent", "margin-left"}
_MAY_HIDE |= {"overflow", "overflow-x", "overflow-y", "position", "filter"}
_SHRUNK = re.compile(r"scale[xy]?\(\s*0[\s,)]|rect\((?:[\s,]*[01](?:px)?){4}\s*\)|inset\(\s*(?:50|100)%\s*\)|circle\(0")
_WIPED = re.compile(r"opacity\(\s*0%?\s*\)|blur\(\s*(?:[4-9]|[1-9]\d+)(?:\.\d*)?px")
_FAR_AWAY, _FAR_RIGHT = -900, 5000
"""In pixels."""
_DARK = 100
"""Out of 255, in each of red, green and blue."""
_USUAL_SHEET = """.hidden:not([class*=":"]), .hide, .is-hidden, .ms-hide,
    .d-none:not([class*="-block"]):not([class*="-flex"]):not([class*="-inline"]):not([class*="-table"])
    {display: none}"""
"""Stands in for a sheet that is not in the file. The exceptions are hidden only on a small screen."""
_TABLE_PARTS = ("tr", "thead", "tbody", "tfoot")
_NOT_CONTENT = {"head", "script", "style", "template", "title", "xml", "noscript", "datalist"}
# Word writes a list's numbers, and the marks of comments, for programs that lack its features.
_WORD_FALLBACK = re.compile(
    r"<!(?:--)?\[if !support(Lists|Annotations)\](?:--)?>(.{0,4000}?)<!(?:--)?\[endif\](?:--)?>", re.S
)
_WORD_EQUATION = re.compile(
    r"<!--\[if gte msEquation 12\]>((?:(?!<!).)*+)<!\[endif\]-->"
    r"(?:<!\[if !msEquation\]>(?:(?!<!\[endif\]>|msEquation).)*+<!\[endif\]>)?",
    re.S,
)
_IGNORED = re.compile(r"<(?:!\[(?:if [^\]<>]*|endif)\]|/body|/html|/BODY|/HTML)>")
"""Word's conditions, and the ends of the page, after which a browser goes on reading."""
_CLIPBOARD_HEADER = re.compile(r"\AVersion:[\d.]+\s+StartHTML:[^<]*")
_SAVED_FROM = re.compile(r"(?:SourceURL:|<!-- saved from url=\(\d+\))(https?://\S+)")
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
"""lxml reads these in a page, but refuses to be given them."""
_FROM_AN_EDITOR = re.compile(r"schemas-microsoft-com|docs-internal-guid|content=.?LibreOffice")


class Ink(NamedTuple):
    """What text inherits that decides whether it can be read. None stands for a colour that is not known."""

    colour: str | None = "000000"
    background: str | None = "FFFFFF"
    size: float = 16
    font: str = ""
    is_visible: bool = True

    @property
    def shows(self) -> bool:
        is_lost = self.colour == "" or looks_alike(self.colour or "", self.background or "")
        return self.is_visible and self.size * 0.75 >= SMALLEST_TYPE and not is_lost


class WebPage:
    """A parsed web page, without its scripts and whatever else is not content."""

    def __init__(self, saved: WebArchive, step: Callable[[], None] = lambda: None, is_pasted: bool = False) -> None:
        html = _WORD_EQUATION.sub(_as_mathml, _CLIPBOARD_HEADER.sub("", saved.html))
        html = _WORD_FALLBACK.sub(lambda found: f"<list-label>{found[2]}</list-label>" * (found[1] == "Lists"), html)
        parser = HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
        root = etree.fromstring(_IGNORED.sub("", html).encode(errors="replace") or b" ", parser)
        self.root: HtmlElement = parser.makeelement("html") if root is None else root
        self._address = _address(self.root, saved)
        sheets = list(self._sheets(dict(saved.style_sheets)))
        # A missing sheet, or the page round a pasted passage, may have been dark.
        is_white = bool(_FROM_AN_EDITOR.search(html)) or not (is_pasted or None in sheets)
        self.ink = Ink() if is_white else Ink(None, None)
        self.hidden_in_drawings: list[str] = []
        for picture in self.root.xpath("//svg[not(ancestor::svg)]"):
            texts = list(drawn_texts(picture, step))
            self.hidden_in_drawings += [text for text, shows in texts if not shows]
            shown = " ".join(text for text, shows in texts if shows)
            picture.set("alt", picture.get("aria-label") or picture.findtext("title") or shown)
            picture.text, picture[:] = None, []
        _show_equations(self.root)
        etree.strip_elements(self.root, *_NOT_CONTENT, with_tail=False)
        if self.root.xpath(f"boolean({'/'.join('*' * (DEEPEST_NESTING + 1))})"):
            raise StudioError(f"The page is nested more than {DEEPEST_NESTING} levels deep, which is the limit.")
        _close_cells(self.root)
        self.lacks_styles = None in sheets and self.root.xpath("boolean(//*[@class or @id])")
        """Whether a sheet that is not in the file may hide some of the text."""
        self.cascade = Cascade(self.root, [*[_USUAL_SHEET] * (None in sheets), *filter(None, sheets)], step)
        for element, is_tail in covered_texts(self.root, self.cascade, is_hidden):
            _mark_as_hidden(element, is_tail)
        if is_pasted and not is_white and self._is_from_a_light_page():
            self.ink = Ink()

    def _sheets(self, stored: dict[str, str]) -> Iterator[str | None]:
        """Each style sheet in order, or None for one that is not in the file."""
        for element in self.root.iter("style", "link"):
            if element.tag == "style" and is_for_screen(element.get("media", "")):
                yield element.text or ""
            elif element.get("rel", "").lower() == "stylesheet" and is_for_screen(element.get("media", "")):
                yield stored.get(element.get("href", "")) or stored.get(self.address_of(element.get("href", "")))

    def address_of(self, link: str) -> str:
        """A link's whole address, if it is known where the page came from."""
        try:
            return urljoin(self._address, link) if self._address and link[:1] not in ("", "#") else link
        except ValueError:
            return link

    def ink_of(self, element: HtmlElement, style: Style, outer: Ink) -> Ink:
        colour, background, size, font, is_visible = outer
        if element.tag == "a" and element.get("href"):
            colour = "0000EE"
        if not style and element not in self.cascade.generated:
            return Ink(colour, background, size, font, is_visible)
        if style.get("color", "inherit") not in ("inherit", "currentcolor"):
            colour = colour_of(style["color"])
        if style.get("-webkit-text-fill-color", "inherit") not in ("inherit", "currentcolor"):
            is_outlined = any(name.startswith("-webkit-text-stroke") for name in style)
            colour = None if is_outlined else colour_of(style["-webkit-text-fill-color"])
        if own := colour_of(style.get("background-color", "none")):
            background = own
        elif own is None or style.get("position") in ("absolute", "fixed") or self._has_backdrop(element, style):
            background = None
        if style.get("background-image", "none") != "none" or style.get("text-shadow", "none") != "none":
            colour, background = colour or None, None
        if "font-size" in style:
            size = found if (found := pixels(style["font-size"], size)) is not None else 16
        if "font-family" in style:
            font = style["font-family"].partition(",")[0].strip("'\" ")
        if "visibility" in style:
            is_visible = style["visibility"] not in ("hidden", "collapse")
        return Ink(colour, background, size, font, is_visible)

    def _has_backdrop(self, element: HtmlElement, style: Style) -> bool:
        """Whether something else may be laid behind an element's text, as on a banner."""
        generated = self.cascade.generated.get(element)
        if (generated and any("background-color" in own for own in generated.values())) or "dark" in style.get(
            "color-scheme", ""
        ):
            return True
        return "position" in style and any(self.cascade.style_of(c).get("position") == "absolute" for c in element[:3])

    def texts(self, element: HtmlElement, outer: Ink) -> Iterator[tuple[str, Ink]]:
        """The pieces of text in an element, in order, each with its ink. That of hidden text does not show."""
        style = self.cascade.style_of(element)
        if is_hidden(element, style):
            yield from ((text, outer._replace(is_visible=False)) for text in element.itertext())
            return
        ink = self.ink_of(element, style, outer)
        if element.text:
            yield element.text, ink
        for child in element:
            yield from self.texts(child, ink)
            if child.tail:
                yield child.tail, ink

    def _is_from_a_light_page(self) -> bool:
        """Whether a pasted passage has dark words, or words of no stated colour, with nothing put behind them."""
        inks = {ink for text, ink in self.texts(self.root, Ink(background=None)) if text.strip() and ink.shows}
        return any(not ink.background and ink.colour and max(bytes.fromhex(ink.colour)) < _DARK for ink in inks)


def is_hidden(element: HtmlElement, style: Style) -> bool:
    """Whether an element with this style, and so all that it holds, is out of sight."""
    if element.tag == "dialog" and element.get("open") is None:
        return True
    if _MAY_HIDE.isdisjoint(style):
        return False
    if not _HIDING.isdisjoint(style.items()) or ((own := pixels(style.get("opacity"), 1)) is not None and own < 0.05):
        return True
    if any(_SHRUNK.match(style[name]) for name in ("transform", "clip", "clip-path") if name in style):
        return True
    if _WIPED.search(style.get("filter", "")):
        return True
    if not {"hidden", "clip"}.isdisjoint(style.get(name) for name in ("overflow", "overflow-y", "overflow-x")):
        sizes = (style.get(name, "") for name in ("height", "max-height", "width", "max-width"))
        is_padded = style.get("padding-bottom", style.get("padding-top", "")).endswith("%")
        is_panel = style.get("position") == "fixed"  # It slides out, and what is fixed inside it is not cut off.
        if not (is_padded or is_panel) and any(re.fullmatch(r"0[a-z%]*|1px", size) for size in sizes):
            return True
    is_placed = style.get("position") in ("absolute", "fixed", "relative")
    offsets = ("text-indent", "margin-left", *(("left", "top", "right") if is_placed else ()))
    if any(
        pixels(style[name]) is not None and (pixels(style[name]) or 0) < _FAR_AWAY for name in offsets if name in style
    ):
        return True
    return is_placed and (pixels(style.get("left")) or 0) > _FAR_RIGHT


def _mark_as_hidden(element: HtmlElement, is_tail: bool) -> None:
    """Wraps the text with which an element opens, or that after it."""
    if not (text := element.tail if is_tail else element.text) or text.isspace():
        return
    wrapper = element.makeelement("covered-text", hidden="")
    wrapper.text = _CONTROL_CHARACTERS.sub(" ", text)
    if is_tail:
        element.tail = None
        element.addnext(wrapper)
    else:
        element.text = None
        element.insert(0, wrapper)


def _address(root: HtmlElement, saved: WebArchive) -> str:
    """Where a page says that it came from."""
    stated = (
        link.get("href", "") for link in root.iterfind("head/*") if link.tag == "base" or link.get("rel") == "canonical"
    )
    addresses = (*stated, saved.address, *_SAVED_FROM.findall(saved.html[:2000]))
    return next((address for address in addresses if re.match("https?://", address)), "")


def _close_cells(root: HtmlElement) -> None:
    """Moves out the cells and rows that lxml left within a cell with no end tag. A browser ends the cell there."""
    for part in reversed(list(root.iter("td", "th", *_TABLE_PARTS))):
        if (parent := part.getparent()) is None or parent.tag in ("table", *_TABLE_PARTS):
            continue
        ends, kinds = (("table",), ("tr",)) if part.tag in _TABLE_PARTS else (("table", "tr"), ("td", "th"))
        outermost = None
        for outer in part.iterancestors(*ends, *kinds):
            if outer.tag in ends:
                break
            outermost = outer
        if outermost is not None:
            outermost.addnext(part)


def _show_equations(root: HtmlElement) -> None:
    """KaTeX, MathJax and Wikipedia hide the MathML, and show a drawing of it that cannot be read as text."""
    for script in root.xpath("//script[starts-with(@type, 'math/tex')]"):  # MathJax 2 keeps its source in one.
        drawn = script.getprevious()
        if drawn is None or drawn.tail or next(drawn.iter("math"), None) is None:
            source, script.text, script.tag = script.text, None, "math"
            etree.SubElement(script, "mtext").text = source
    for equation in list(root.iter("math")):
        wrapper = equation.getparent()
        if wrapper is None or len(wrapper) > 1 or (wrapper.text or "").strip() or (equation.tail or "").strip():
            continue
        for twin in (wrapper.getnext(), wrapper.getprevious()):
            if twin is not None and twin.get("aria-hidden") == "true":
                twin.drop_tree()
                wrapper.drop_tag()
                break


def _as_mathml(found: re.Match[str]) -> str:
    """Word writes its own form of an equation, mixed with HTML, in a comment before a picture of it."""
    xml = re.sub(r"<(?!/?m:)[^<>]*>", "", found[1])
    xml = re.sub(r">([^<]+)</m:r>", lambda text: f"><m:t>{escape(unescape(text[1]))}</m:t></m:r>", xml)
    root = etree.fromstring(f'<all xmlns:m="m">{xml}</all>', etree.XMLParser(recover=True, resolve_entities=False))
    return f"<math><mtext>{escape(office_equation(root))}</mtext></math>"
