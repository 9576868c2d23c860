"""As much of CSS as says whether text is hidden, bold, italic or struck out, and where Word's lists are."""

import re
from collections import defaultdict

from lxml import etree
from lxml.html import HtmlElement, HTMLParser

NOT_CONTENT = {"head", "script", "style", "template", "title", "xml", "svg", "noscript", "select", "iframe", "object"}
_SIMPLE_SELECTOR = re.compile(r"\w*[.#][\w-]+")


def parsed(html: str) -> HtmlElement | None:
    parser = HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    return etree.fromstring(html.encode(errors="replace") or b" ", parser)


def _declarations(text: str) -> dict[str, str]:
    pairs = (declaration.partition(":") for declaration in text.lower().split(";"))
    return {name.strip(): value.replace("!important", "").strip() for name, _, value in pairs}


class StyleSheet:
    def __init__(self, root: HtmlElement) -> None:
        self._rules: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for sheet in root.iter("style"):
            if sheet.get("media") != "print":
                self._read(re.sub(r"<!--|-->|/\*.*?(?:\*/|\Z)", "", sheet.text or "", flags=re.DOTALL))

    def _read(self, sheet: str) -> None:
        """Rules inside `@media` and the like are passed over: they hold only on some screens or on paper."""
        depth, selectors = 0, ""
        for text, brace in re.findall(r"([^{}]*)([{}]|\Z)", sheet):
            if depth == 0:
                selectors = text.rpartition(";")[2]
            elif depth == 1 and brace == "}":
                for selector in map(str.strip, selectors.split(",")):
                    if _SIMPLE_SELECTOR.fullmatch(selector):
                        self._rules[selector] |= _declarations(text)
            depth = depth + 1 if brace == "{" else max(depth - 1, 0)

    def of(self, element: HtmlElement) -> dict[str, str]:
        style: dict[str, str] = {}
        for name in [*(f".{name}" for name in element.get("class", "").split()), f"#{element.get('id', '')}"]:
            style |= self._rules.get(name, {}) | self._rules.get(f"{element.tag!s}{name}", {})
        return style | _declarations(element.get("style", ""))


def is_hidden(element: HtmlElement, style: dict[str, str]) -> bool:
    return (
        element.get("hidden") is not None
        or style.get("display") == "none"
        or style.get("visibility") in ("hidden", "collapse")
        or style.get("mso-hide") == "all"
        or style.get("opacity") == "0"
    )


def hidden_words(html: str) -> int:
    if (root := parsed(html)) is None:
        return 0
    styles, words, waiting = StyleSheet(root), 0, [root]
    etree.strip_elements(root, *NOT_CONTENT, with_tail=False)
    while waiting:
        element = waiting.pop()
        if is_hidden(element, styles.of(element)):
            words += len(" ".join(element.itertext()).split())
        else:
            waiting += element
    return words
