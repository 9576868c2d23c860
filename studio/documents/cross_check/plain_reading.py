"""The words of a file as they are stored, with no thought for what they mean or how they are laid out."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from lxml import etree

from studio.documents.cross_check.stored_numbers import StoredNumbers
from studio.documents.office.containers import OfficeParts
from studio.documents.office.relations import Element, kinds_of, listed_in, parsed, related, tree
from studio.progress import Progress

COMPARING = "Comparing with the original"


class Need(Enum):
    """How often the result must hold a text."""

    EACH_TIME = auto()
    ONCE = auto()
    """Such as a page header, or the second copy that Office stores of a text box."""
    NEVER = auto()
    """Such as a page number. It only accounts for a figure in the result."""


class StoredText(NamedTuple):
    """Lines of text from one place in a file."""

    text: str
    place: str = ""
    """Such as `on page 3`. Empty where the format has no pages."""
    need: Need = Need.EACH_TIME


class PlainReading(NamedTuple):
    """All the text that a file stores."""

    texts: list[StoredText]
    has_every_figure: bool = True
    """False where figures are stored as values, which show in another form, or in an inserted file."""
    has_list_numbers: bool = False


_NEEDS = {
    **dict.fromkeys(("officeDocument", "slide", "footnotes", "endnotes", "comments"), Need.EACH_TIME),
    **dict.fromkeys(("notesSlide", "diagramData", "drawing"), Need.ONCE),
    **dict.fromkeys(("header", "footer", "slideLayout", "slideMaster", "diagramDrawing"), Need.NEVER),
}
_BREAKS = ("p", "tab", "ptab", "br", "cr", "si", "is", "sym", "noBreakHyphen", "footnoteReference", "endnoteReference")
_TAGS = [f"{{*}}{tag}" for tag in (*_BREAKS, "t", "delText", "text")]
_SHIFTS = ("vertAlign", "position", "baseline", "strike", "dstrike", "sz")
_ATTRIBUTES = re.compile(rb' (?:descr|title|alt|Target|[\w:]*(?:val|Text|instr|ref))="([^"]*\d[^"]*)"')
_CHARACTER_CODE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_FIELD_CODES = re.compile(rb"nstrText[^>]*>([^<]+)")
_STRING_IN_USE = re.compile(rb"t=.s.[^>]*><(?:\w+:)?v>(\d+)<")


def of_office_file(parts: OfficeParts, progress: Progress) -> PlainReading:
    """The text in a Word file, a deck or a workbook."""
    main, kinds = related(parts, "", "officeDocument"), kinds_of(parts)
    slides = {name: f"on slide {number}" for number, name in enumerate(listed_in(parts, main, "sldId"), 1)}
    texts = [StoredText(" ".join(slides.values()), need=Need.NEVER)]
    has_every_figure = {"worksheet", "chart", "chartEx", "aFChunk"}.isdisjoint(kinds.values())
    strings_in_use: set[int] = set()
    numbers = StoredNumbers(parts, main) if "worksheet" in kinds.values() else None
    for done, (name, kind) in enumerate(kinds.items()):
        progress(COMPARING, done, len(kinds))
        if numbers and kind == "worksheet":
            strings_in_use.update(map(int, _STRING_IN_USE.findall(xml := parts.read(name))))
            texts += _stored_in(parsed(xml, progress), "", Need.ONCE, progress) if b"inlineStr" in xml else []
            progress(COMPARING, done, len(kinds))
            texts.append(StoredText("\n".join(numbers.figures_in(xml)), "in a cell", Need.ONCE))
        elif kind in _NEEDS and (kind != "slide" or name in slides):
            texts += _stored_in(parsed(xml := parts.read(name), progress), slides.get(name, ""), _NEEDS[kind], progress)
            progress(COMPARING, done, len(kinds))
            besides = b"\n".join([*_ATTRIBUTES.findall(xml), *_FIELD_CODES.findall(xml)])
            texts.append(StoredText(besides.decode(errors="replace"), need=Need.NEVER))
    strings = tree(parts, related(parts, main, "sharedStrings"))
    strings[:] = [string for number, string in enumerate(strings) if number in strings_in_use]
    texts += _stored_in(strings, "", Need.ONCE, progress)
    return PlainReading(texts, has_every_figure)


def _stored_in(root: Element, place: str, need: Need, progress: Progress) -> list[StoredText]:
    """Also takes the odd elements out of the tree."""
    texts = []
    # Equations are spelled out, fields are worked out anew, and phonetic guides and stand-ins repeat other text.
    for tags, own_need in ((("oMath", "fld", "rPh", "rt", "Fallback"), Need.NEVER), (("Choice",), Need.ONCE)):
        for odd in list(root.iter(*(f"{{*}}{tag}" for tag in tags))):
            texts.append(StoredText(_text_of(odd, progress), place, Need.NEVER if need is Need.NEVER else own_need))
            texts.append(StoredText(" ".join(map(str, odd.itertext())), place, Need.NEVER))
            odd.clear()
            odd.tag = "br"
    return [*texts, StoredText(_text_of(root, progress), place, need)]


def _text_of(root: Element, progress: Progress) -> str:
    pieces, previous = ["\n"], root
    for done, element in enumerate(root.iter(*_TAGS), 1):
        if done % 20_000 == 0:
            progress(COMPARING, done, 0)
        if not (text := element.text) or len(element):
            pieces.append("\n")
            continue
        if text[0].isdigit() and pieces[-1][-1].isdigit() and _shift_of(element) != _shift_of(previous):
            pieces.append(" ")  # Digits of another size or height are another figure.
        pieces.append(text)
        previous = element
    return _CHARACTER_CODE.sub(lambda code: chr(int(code[1], 16)), "".join(pieces))


def _shift_of(text: Element) -> set[str]:
    run_format = next(text.itersiblings("{*}rPr", preceding=True), etree.Element("rPr"))
    settings = [*run_format.items(), *((str(child.tag), str(child.values())) for child in run_format)]
    return {f"{name}{value}" for name, value in settings if name.rpartition("}")[2] in _SHIFTS and value != "0"}


_NOT_CONTENT = re.compile(
    r"<!--.*?(?:-->|\Z)|<!\[if !support\w+\]>.*?(?:<!\[endif\]>|\Z)"
    r"|<(script|style|head|title|template|noscript|svg|math|xml|select|button|iframe|object|video|audio|canvas)\b.*?(?:</\1\s*>|\Z)",
    re.DOTALL | re.IGNORECASE,
)
_INLINE_TAG = re.compile(r"</?(?:a|b|i|u|em|strong|span|font|code|mark|small|abbr|ins|o:p|wbr)\b[^<>]*>", re.IGNORECASE)
_BETWEEN_ELEMENTS = re.compile(r"</\w+>(?=<\w)")
_TAG = re.compile(r"""<[/!?a-zA-Z](?:[^<>"']|"[^"]*"|'[^'<>]*'|["'])*+>""")


def of_web_page(page: str) -> PlainReading:
    """What stands between a page's tags."""
    content = _NOT_CONTENT.sub("<br>", page.replace("\n", " ").replace("\r", " "))
    if "flex" in page or "grid" in page:  # Elements that touch may then be set apart.
        content = _BETWEEN_ELEMENTS.sub(r"\g<0> ", content)
    between = html.unescape(_TAG.sub("\n", _INLINE_TAG.sub("", content)))
    return PlainReading([*map(StoredText, between.split("\n\n")), StoredText(html.unescape(page), need=Need.NEVER)])


_EDGE_LINES = 4
_ROMAN_NUMBER = re.compile(r"\W*(?:page )?[ivxl]+\W*", re.IGNORECASE)
_FIGURE = re.compile(r"\d+")


def of_pdf(data: bytes, progress: Progress) -> PlainReading:
    """PDFium's own text of each page."""
    from studio.documents.pdf.annotations import annotations_of
    from studio.documents.pdf.document import opened

    pages: list[list[str]] = []
    texts = []
    with opened(data) as document:
        for page in document:
            progress(COMPARING, len(pages), len(document))
            pages.append([line.strip() for line in page.get_textpage().get_text_range().splitlines() if line.strip()])
            texts += [StoredText(note.labelled, need=Need.NEVER) for note in annotations_of(page)]
            page.close()
    pages_with = Counter(line for lines in pages for line in set(lines))
    edges = [[*lines[:_EDGE_LINES], *lines[-_EDGE_LINES:]] for lines in pages]
    counting = Counter(form for number, lines in enumerate(edges) for form in _page_forms(lines, number))
    for number, lines in enumerate(pages):
        page_numbers = {line for form, line in _page_forms(edges[number], number).items() if counting[form] > 1}
        page_numbers.update(filter(_ROMAN_NUMBER.fullmatch, edges[number]))
        needs = {line: Need.ONCE for line in lines if pages_with[line] > 1} | dict.fromkeys(page_numbers, Need.NEVER)
        for need in Need:
            own = "\n".join(line for line in lines if needs.get(line, Need.EACH_TIME) is need)
            texts.append(StoredText(own, f"on page {number + 1}", need))
    return PlainReading(texts, has_list_numbers=True)


def _page_forms(lines: list[str], page: int) -> dict[tuple[str, int], str]:
    """Each line by what it shares with the same line of other pages, if one of its figures counts the pages."""

    def forms(line: str) -> Iterator[tuple[str, int]]:
        for figure in _FIGURE.finditer(line[:200]):
            yield line[: figure.start()] + line[figure.end() :], int(figure[0]) - page

    return {form: line for line in lines for form in forms(line)}
