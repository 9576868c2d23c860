"""Parses a web page, and works out each element's style and whether it is hidden, with as much CSS as that needs."""

import re
from collections import defaultdict
from collections.abc import Iterator

from lxml import etree
from lxml.html import HtmlElement, HTMLParser

Style = dict[str, str]

_HIDING = {("display", "none"), ("visibility", "hidden"), ("visibility", "collapse"), ("opacity", "0")}
_HIDING |= {("mso-hide", "all"), ("mso-element", "comment-list")}
_NOT_CONTENT = {"head", "script", "style", "template", "title", "xml", "svg", "noscript", "select", "iframe", "object"}
_SIMPLE_SELECTOR = re.compile(r"\w*[.#][\w-]+")
# Word writes a list's numbers, and the marks of comments, for programs that lack its features.
_WORD_FALLBACK = re.compile(
    r"<!(?:--)?\[if !support(Lists|Annotations)\](?:--)?>(.{0,4000}?)<!(?:--)?\[endif\](?:--)?>", re.S
)
_WORD_CONDITION = re.compile(r"<!\[(?:if [^\]<>]*|endif)\]>")


class WebPage:
    """A parsed web page, without its scripts and whatever else is not content."""

    def __init__(self, html: str) -> None:
        html = re.sub(r"\AVersion:[\d.]+\s+StartHTML:[^<]*", "", html)  # The header of Windows' clipboard.
        html = _WORD_FALLBACK.sub(lambda found: f"<list-label>{found[2]}</list-label>" * (found[1] == "Lists"), html)
        parser = HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
        root = etree.fromstring(_WORD_CONDITION.sub("", html).encode(errors="replace") or b" ", parser)
        self.root: HtmlElement = parser.makeelement("html") if root is None else root
        self._rules: defaultdict[str, Style] = defaultdict(dict)
        for sheet in self.root.iter("style"):
            if sheet.get("media") != "print":
                self._read(re.sub(r"<!--|-->|/\*.*?(?:\*/|\Z)", "", sheet.text or "", flags=re.DOTALL))
        etree.strip_elements(self.root, *_NOT_CONTENT, with_tail=False)

    def _read(self, sheet: str) -> None:
        """Takes in a style sheet, but for rules in `@media` and the like, which hold only on some screens or paper."""
        depth, selectors = 0, ""
        for text, brace in re.findall(r"([^{}]*)([{}]|\Z)", sheet):
            if depth == 0:
                selectors = text.rpartition(";")[2]
            elif depth == 1 and brace == "}":
                for selector in map(str.strip, selectors.split(",")):
                    if _SIMPLE_SELECTOR.fullmatch(selector):
                        self._rules[selector] |= _declarations(text)
            depth = depth + 1 if brace == "{" else max(depth - 1, 0)

    def style_of(self, element: HtmlElement) -> Style:
        """What an element's classes, id and own attributes declare. Nothing is inherited."""
        if not (attributes := dict(element.items())):
            return {}
        style: Style = {}
        for name in [*(f".{name}" for name in attributes.get("class", "").split()), f"#{attributes.get('id', '')}"]:
            style |= self._rules.get(name, {}) | self._rules.get(f"{element.tag!s}{name}", {})
        style |= _declarations(attributes["style"]) if "style" in attributes else {}
        return style | {"display": "none"} if "hidden" in attributes else style

    def hidden_in(self, root: HtmlElement) -> Iterator[HtmlElement]:
        """The outermost hidden elements at or under one."""
        waiting = [root]
        while waiting:
            if is_hidden(self.style_of(element := waiting.pop())):
                yield element
            else:
                waiting += element


def is_hidden(style: Style) -> bool:
    """Whether an element with this style, and so all that it holds, is out of sight."""
    return not _HIDING.isdisjoint(style.items())


def _declarations(text: str) -> Style:
    pairs = (declaration.partition(":") for declaration in text.lower().split(";"))
    return {name.strip(): value.replace("!important", "").strip() for name, _, value in pairs}
