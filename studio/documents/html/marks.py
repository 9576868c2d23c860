"""What a web page shows that is not in its text: the state of controls, tick icons and generated content."""

import re

from lxml.html import HtmlElement

from studio.documents.html.css import Style, content_parts
from studio.documents.model.numbering import spelled
from studio.documents.model.symbols import tick_box

NUMBER_STYLES = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}
NUMBER_STYLES |= {f"{case}-{kind}": f"{case}Letter" for case in ("lower", "upper") for kind in ("alpha", "latin")}
NUMBER_STYLES |= {"lower-roman": "lowerRoman", "upper-roman": "upperRoman", "decimal-leading-zero": "decimalZero"}

_UNSHOWN_INPUTS = ("hidden", "password", "file", "image", "submit", "reset", "button", "color")
_ICON_SETS = r"(?:^|\s)(?:fa|bi|glyphicon|icon|aui-iconfont|emoticon|lucide|mdi|octicon|dashicons)-"
_ICONS = {
    "☒": re.compile(rf"\bcheckbox-on\b|{_ICON_SETS}(?:check-square|square-check)"),
    "☐": re.compile(rf"\bcheckbox-off\b|{_ICON_SETS}(?:square-o|unchecked)(?!\S)"),
    "✓": re.compile(rf"{_ICON_SETS}(?:circle-)?(?:check|tick|ok|yes|approve)(?:mark)?\b"),
    "✗": re.compile(rf"{_ICON_SETS}(?:circle-)?(?:times|xmark|x|cross|remove|ban)(?:-circle|-lg|-fill)*(?!\S)"),
}
"""By class: Notion's boxes, and the common icon fonts, which draw a private character or a picture."""
_STATES = {"true": True, "checked": True, "false": False, "unchecked": False}
_COUNTER = re.compile(r"([^\s\d-]\S*)(?:\s+(-?\d{1,9}))?")


def is_tick_box(element: HtmlElement) -> bool:
    return element.tag == "input" and element.get("type", "").lower() in ("checkbox", "radio")


def shown_by(element: HtmlElement) -> str | None:
    """What a control or an icon shows. None for any other element."""
    if element.tag not in ("input", "select") and (element.text or len(element)) and not (element.text or "").isspace():
        return None
    if is_tick_box(element):
        return tick_box(element.get("checked") is not None)
    if element.tag == "input":
        return element.get("value", "") * (element.get("type", "").lower() not in _UNSHOWN_INPUTS)
    if element.tag == "select":
        options = list(element.iter("option"))
        chosen = [option for option in options if option.get("selected") is not None]
        shown = chosen or options[: element.get("multiple") is None]
        return ", ".join(option.get("label") or option.text_content().strip() for option in shown)
    if len(element) or not (classes := element.get("class")):
        return None
    return next((mark for mark, pattern in _ICONS.items() if pattern.search(classes)), None)


def task_box(element: HtmlElement) -> str:
    """The box of a task or a home-made control, as Confluence, Google Docs and web editors record it."""
    if element.tag != "li" and element.get("aria-checked") is None:
        return ""
    states = (_STATES.get(element.get(name, "")) for name in ("aria-checked", "data-checked", "data-list"))
    state = next((state for state in states if state is not None), None)
    if state is None and element.tag == "li":
        parent = element.getparent()
        if parent is not None and "inline-task-list" in parent.get("class", ""):
            state = "checked" in element.get("class", "").split()
    return "" if state is None or any(map(is_tick_box, element.iter("input"))) else tick_box(state)


class CssCounters:
    """The counters with which a style sheet numbers headings and clauses."""

    def __init__(self) -> None:
        self._open: dict[str, list[tuple[int, int]]] = {}
        """For each name, the depth and the value of every counter in reach, the innermost last."""

    def advance(self, style: Style, depth: int) -> None:
        """Call it for each element, in order."""
        if not self._open and "counter-reset" not in style and "counter-increment" not in style:
            return
        for counters in self._open.values():
            while counters and counters[-1][0] > depth:
                counters.pop()
        for name, value in _COUNTER.findall(style.get("counter-reset", "")):
            outer = [counter for counter in self._open.get(name, []) if counter[0] < depth]
            self._open[name] = [*outer, (depth, int(value or 0))]
        for name, value in _COUNTER.findall(style.get("counter-increment", "")):
            counters = self._open[name] = self._open.get(name) or [(depth, 0)]
            counters[-1] = (counters[-1][0], counters[-1][1] + int(value or 1))

    def content(self, value: str, element: HtmlElement) -> str:
        """The text of a `content` property."""
        text = ""
        for function, *arguments in content_parts(value):
            name = "".join(arguments[:1])
            if function in ("counter", "counters"):
                style = NUMBER_STYLES.get("".join(arguments[1:][-1:]), "decimal")
                numbers = [spelled(count, style) for _, count in self._open.get(name.lower(), [])]
                text += "".join(arguments[1:2]).join(numbers) if function == "counters" else "".join(numbers[-1:])
            else:
                text += {"": name, "attr": element.get(name, "") if function == "attr" else ""}.get(function, "")
        return text
