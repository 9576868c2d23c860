"""Every word in a part of an Office file, shown or not, for the privacy review to search."""

import re

from lxml import etree

from studio.documents.office.relations import Element

DRAWN_PARTS = ("diagramData", "diagramDrawing", "chart", "chartEx", "chartUserShapes", "chartshapes", "drawing")
"""The kinds of part that hold the words of a diagram or a chart."""

_MARKS = {"tab": " ", "br": " ", "noBreakHyphen": "-", "tc": "\t", "tr": "\n", "tblPr": "\n", "tbl": "\n"}
_ASIDES = ("delText", "instrText", "delInstrText", "text")
_TAGS = [f"{{*}}{tag}" for tag in ("p", "t", *_ASIDES, *_MARKS)]
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")


def unescaped(text: str) -> str:
    """Text with the characters that Office stores as codes, such as `_x000D_` for a carriage return."""
    if "_x" not in text:
        return text
    return re.sub(r"\r\n?|\v", "\n", _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text))


def all_text(root: Element) -> str:
    """The text under an element, laid out as a `Passage`. Word and PowerPoint use the same local names."""
    text: list[str] = []
    aside: list[str] = []  # Deleted words, field codes and comments, which would run into their neighbours.
    for _, element in etree.iterwalk(root, tag=_TAGS):
        tag = str(element.tag).rpartition("}")[2]
        if tag == "t":
            text.append(element.text or "")
        elif tag == "p":
            text.append("\n" if next(element.iterancestors("{*}tc"), None) is None else " ")
        elif tag in _ASIDES:
            aside.append(element.text or "")
        else:
            text.append(_MARKS[tag])
    return "".join(text) + "\n" + "\n".join(aside)
