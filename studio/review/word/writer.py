"""Writes a review copy's lines as a Word file. Its styles and settings are in `resources/review`."""

import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import cache
from itertools import groupby, starmap
from xml.sax.saxutils import escape, quoteattr

from studio.resources import RESOURCES
from studio.review.word.lines import CopyLine, LineStyle, Phrase, Trait, Words, phrase, stretch

_COPY_MARK = "SkillStudio"
"""With the copy's id after it, this is in a bookmark and in a property. The page footer has much the same."""
CODE_FONT, CODE_FILL = "Consolas", "F3F4F7"
MOST_ROOMY_COLUMNS = 6
"""A table with more has smaller letters."""
ADDED_COLOUR, ADDED_FILL, REMOVED_COLOUR, LINK_COLOUR = "0B6B3A", "E1F5E8", "B42319", "2F54CC"

_HEAD = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006"
_SPACES = f'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:r="{_OFFICE}/relationships"'
_PAGE = '<w:pgSz w:w="11906" w:h="16838"/><w:pgMar w:top="1247" w:right="1134" w:bottom="1247" w:left="1134" \
w:header="624" w:footer="624" w:gutter="0"/>'
_TEXT_WIDTH, _INDENT, _CELL_MARGINS = 9638, 397, 170  # In twentieths of a point.
_LETTER, _SMALL_LETTER = 108, 84
_LONGEST_UNBROKEN, _LONGEST_UNWRAPPED, _MOST_SLACK = 16, 60, 18
_CAPITAL, _BOLD = 1.2, 1.1  # How much wider they are.
_SHORT_ROW = 600
_BULLETS, _ENDINGS = ("•", "☐", "☒"), (".", ")")
_LEVELS, _MOST_LISTS, _HIGHEST_NUMBER = 9, 1500, 32_767
"""Word counts no higher, and has room for about 2,000 lists."""
_RIGHT_TO_LEFT = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
_BACKWARD_WORDS = re.compile(rf"([{_RIGHT_TO_LEFT}](?:[\W\d_]*[{_RIGHT_TO_LEFT}])*)")
_FORWARD_WORDS = re.compile(rf"([^\W\d_{_RIGHT_TO_LEFT}](?:[^{_RIGHT_TO_LEFT}]*[^\W_{_RIGHT_TO_LEFT}])?)")
_STARTS_BACKWARD = re.compile(rf"[\W\d_]*[{_RIGHT_TO_LEFT}]")
_SWITCHES = {Trait.BOLD: "<w:b/><w:bCs/>", Trait.ITALIC: "<w:i/><w:iCs/>", Trait.STRUCK: "<w:strike/>"}
_SPECIAL = {"\n": "<w:br/>", "\t": "<w:tab/>"}
_TEXT = '<w:t xml:space="preserve">'
_FIXED_PARTS = {
    "[Content_Types].xml": "content-types.xml",
    "_rels/.rels": "relationships.xml",
    "docProps/core.xml": "core.xml",
    "docProps/custom.xml": "custom.xml",
    "word/styles.xml": "styles.xml",
    "word/settings.xml": "settings.xml",
    "word/fontTable.xml": "fonts.xml",
}


def word_file(lines: Sequence[CopyLine], title: str, footer: str, copy_id: str) -> bytes:
    body = _Body(lines, f"_{_COPY_MARK}{copy_id}")
    template = RESOURCES / "review"
    parts = {name: (template / source).read_text("utf-8") for name, source in _FIXED_PARTS.items()}
    parts["word/document.xml"] = f"{_HEAD}<w:document {_SPACES}><w:body>{body.xml}</w:body></w:document>"
    parts["word/_rels/document.xml.rels"] = _relations(body.links)
    parts["word/numbering.xml"] = _numbering(body.numbered_lists)
    parts["word/footer.xml"] = _footer(footer)
    now = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
    parts["docProps/core.xml"] = parts["docProps/core.xml"].format(title=escape(title), now=now)
    parts["docProps/custom.xml"] = parts["docProps/custom.xml"].format(mark=f"{_COPY_MARK}{copy_id}")
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, xml in parts.items():
            archive.writestr(name, xml)
    return data.getvalue()


def column_shares(rows: Sequence[CopyLine], room: float) -> list[float]:
    """How much of the width each column gets, where `room` letters fit. None breaks a word if that can be helped."""
    columns = list(zip(*(row.texts for row in rows), strict=True))
    widths = [min(_longest_word(column) + 1, _LONGEST_UNBROKEN) for column in columns]
    by_length = [sorted(column, key=len) for column in columns]
    for share in (0.5, 0.9):  # Of a column's cells, that should fit on one line. Room saves most lines in the first.
        usual = [min(_letters(cells[int(len(cells) * share)]) + 1, _LONGEST_UNWRAPPED) for cells in by_length]
        wishes = [max(wanted - width, 0) for wanted, width in zip(usual, widths, strict=True)]
        granted = min(max(room - sum(widths), 0) / (sum(wishes) or 1), 1)
        widths = [width + granted * wish for width, wish in zip(widths, wishes, strict=True)]
    slack = min(max(room - sum(widths), 0) / len(widths), _MOST_SLACK)
    return [(width + slack) / max(room, sum(widths)) for width in widths]


def _longest_word(column: Sequence[str]) -> float:
    heading = (_letters(word) * _BOLD for word in column[0].split())
    return max([1, *heading, *map(_letters, {word for text in column for word in text.split()})])


def _letters(text: str) -> float:
    """About how many ordinary letters would be as wide."""
    return len(text) + (_CAPITAL - 1) * sum(map(str.isupper, text))


class _Body:
    def __init__(self, lines: Sequence[CopyLine], mark: str) -> None:
        self.links: dict[str, str] = {}
        self.numbered_lists: list[tuple[int | None, str]] = []
        """The level and the first label of each. With no level, all its items have that label."""
        self._fixed_labels: dict[str, int] = {}
        self._open_lists: dict[int, tuple[int, str]] = {}
        self._bookmarks = 0
        self._mark = mark
        blocks: list[str] = []
        for table, group in groupby(lines, key=lambda line: line.table):
            alike = list(group)
            blocks += map(self._paragraph, alike) if table is None else self._table(alike)
        footer = '<w:footerReference w:type="default" r:id="footer"/>'
        self.xml = "".join([*blocks, f"<w:sectPr>{footer}{_PAGE}</w:sectPr>"])

    def _paragraph(self, line: CopyLine) -> str:
        style, settings, indent = line.style.value.replace(" ", ""), "", ""
        if line.level:
            style = f"Heading{line.level}"
        if line.label:
            level = min(line.depth, _LEVELS) - 1
            settings = f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{self._list(level, line.label)}"/></w:numPr>'
            if line.style is LineStyle.TEXT:
                style = "ListNumber" if line.is_numbered else "ListBullet"
        elif line.depth:
            indent = f'<w:ind w:left="{_INDENT * line.depth + 113 * (line.style is LineStyle.CODE)}"/>'
        elif not any(Trait.REMOVED in words.traits for words in line.cells[0]):
            self._open_lists.clear()
        content = self._runs(line.cells[0])
        for name in filter(None, (line.bookmark, self._mark)):
            number = self._bookmarks = self._bookmarks + 1
            content = f'<w:bookmarkStart w:id="{number}" w:name="{name}"/><w:bookmarkEnd w:id="{number}"/>{content}'
        self._mark = ""
        return (
            f'<w:p><w:pPr><w:pStyle w:val="{style}"/>{settings}{_direction(line.text)}{indent}</w:pPr>{content}</w:p>'
        )

    def _list(self, level: int, label: str) -> int:
        """The number of the list that an item is in. Where steps are not counted on by one, a new list starts."""
        self._open_lists = {at: each for at, each in self._open_lists.items() if at <= level}
        number, expected = self._open_lists.pop(level, (0, ""))
        if label in _BULLETS:
            return _BULLETS.index(label) + 1
        if int(label[:-1]) > _HIGHEST_NUMBER or (label != expected and len(self.numbered_lists) >= _MOST_LISTS):
            if label not in self._fixed_labels:
                self.numbered_lists.append((None, label))
            return self._fixed_labels.setdefault(label, len(_BULLETS) + len(self.numbered_lists))
        if label != expected:
            self.numbered_lists.append((level, label))
            number = len(_BULLETS) + len(self.numbered_lists)
        self._open_lists[level] = number, f"{int(label[:-1]) + 1}{label[-1]}"
        return number

    def _table(self, rows: Sequence[CopyLine]) -> Iterator[str]:
        count = len(rows[0].cells)
        is_wide = count > MOST_ROOMY_COLUMNS
        room = max(_TEXT_WIDTH - count * _CELL_MARGINS, 0)
        shares = column_shares(rows, room / (_SMALL_LETTER if is_wide else _LETTER))
        widths = [round(share * room + (_TEXT_WIDTH - room) / count) for share in shares]
        yield (
            f'<w:tbl><w:tblPr><w:tblStyle w:val="ReviewTable"/><w:tblW w:w="{sum(widths)}" w:type="dxa"/>'
            '<w:tblLayout w:type="fixed"/><w:tblLook w:val="0620" w:firstRow="1" w:noHBand="1" w:noVBand="1"/>'
            "</w:tblPr><w:tblGrid>" + "".join(f'<w:gridCol w:w="{width}"/>' for width in widths) + "</w:tblGrid>"
        )
        alignments = [f'<w:jc w:val="{side}"/>' * bool(side) for side in rows[0].alignments or [""] * count]
        for row in rows:
            style = row.style.value.replace(" ", "") + "Small" * is_wide
            is_header = row is rows[0] and row.style is LineStyle.HEADER_ROW
            settings = "<w:cantSplit/>" * (len(row.text) < _SHORT_ROW) + "<w:tblHeader/>" * is_header
            yield f"<w:tr><w:trPr>{settings}</w:trPr>" if settings else "<w:tr>"
            for width, alignment, cell, text in zip(widths, alignments, row.cells, row.texts, strict=True):
                look = f'<w:pStyle w:val="{style}"/>{_direction(text)}{alignment}'
                yield (
                    f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/></w:tcPr>'
                    f"<w:p><w:pPr>{look}</w:pPr>{self._runs(cell)}</w:p></w:tc>"
                )
            yield "</w:tr>"
        # Word joins two tables that have no paragraph between them.
        yield '</w:tbl><w:p><w:pPr><w:spacing w:after="0" w:line="200" w:lineRule="exact"/></w:pPr></w:p>'

    def _runs(self, cell: Phrase) -> str:
        found = []
        for link, group in groupby(_directed(cell), key=lambda pair: pair[0].link):
            runs = "".join(starmap(_run, group))
            if link.startswith("#"):
                runs = f'<w:hyperlink w:anchor="{link[1:]}">{runs}</w:hyperlink>'
            elif link:
                relation = self.links.setdefault(link, f"link{len(self.links)}")
                runs = f'<w:hyperlink r:id="{relation}">{runs}</w:hyperlink>'
            found.append(runs)
        return "".join(found)


def _direction(text: str) -> str:
    return "<w:bidi/>" if _STARTS_BACKWARD.match(text) else ""


def _directed(cell: Phrase) -> Iterator[tuple[Words, bool]]:
    """The words, cut where their direction changes. Unless told, Word puts Arabic and Hebrew in the wrong order."""
    text = "".join(words.text for words in cell)
    if not _BACKWARD_WORDS.search(text):
        yield from ((words, False) for words in cell)
        return
    is_backward, at = bool(_direction(text)), 0
    for piece in (_FORWARD_WORDS if is_backward else _BACKWARD_WORDS).split(text):
        yield from ((words, is_backward) for words in stretch(cell, at, at + len(piece)))
        is_backward, at = not is_backward, at + len(piece)


def _run(words: Words, is_backward: bool = False) -> str:
    text = escape(words.text)
    for character, element in _SPECIAL.items():
        text = text.replace(character, f"</w:t>{element}{_TEXT}")
    return f"<w:r>{_run_settings(words.traits, bool(words.link), is_backward)}{_TEXT}{text}</w:t></w:r>"


@cache
def _run_settings(traits: Trait, is_link: bool, is_backward: bool) -> str:
    """A run has only one style, so what that does not say is set directly."""
    styles = [("Removed", Trait.REMOVED in traits), ("Added", Trait.ADDED in traits), ("Hyperlink", is_link)]
    style = next((name for name, applies in styles if applies), "CodeWords" if Trait.CODE in traits else "")
    settings = f'<w:rStyle w:val="{style}"/>' if style else ""
    if Trait.CODE in traits and style != "CodeWords":
        settings += f'<w:rFonts w:ascii="{CODE_FONT}" w:hAnsi="{CODE_FONT}"/>'
    settings += "".join(switch for trait, switch in _SWITCHES.items() if trait in traits) + "<w:rtl/>" * is_backward
    return f"<w:rPr>{settings}</w:rPr>" if settings else ""


def _relations(links: dict[str, str]) -> str:
    entries = [(kind, kind, f'"{kind}.xml"') for kind in ("styles", "settings", "fontTable", "numbering", "footer")]
    entries += [(name, "hyperlink", f'{quoteattr(link)} TargetMode="External"') for link, name in links.items()]
    xml = "".join(f'<Relationship Id="{a}" Type="{_OFFICE}/relationships/{b}" Target={c}/>' for a, b, c in entries)
    return f'{_HEAD}<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{xml}</Relationships>'


def _numbering(numbered_lists: Sequence[tuple[int | None, str]]) -> str:
    def definition(number: int, mark: str) -> str:
        kind, font = (
            ("bullet", "Calibri" if mark == "•" else "Segoe UI Symbol") if mark in _BULLETS else ("decimal", "")
        )
        look = f'<w:rPr><w:rFonts w:ascii="{font}" w:hAnsi="{font}" w:hint="default"/></w:rPr>' if font else ""
        levels = "".join(
            f'<w:lvl w:ilvl="{n}"><w:start w:val="1"/><w:numFmt w:val="{kind}"/>'
            f'<w:lvlText w:val="{mark if mark not in _ENDINGS else f"%{n + 1}{mark}"}"/><w:lvlJc w:val="left"/>'
            f'<w:pPr><w:ind w:left="{_INDENT * (n + 1)}" w:hanging="{_INDENT}"/></w:pPr>{look}</w:lvl>'
            for n in range(_LEVELS)
        )
        return (
            f'<w:abstractNum w:abstractNumId="{number}"><w:multiLevelType w:val="multilevel"/>{levels}</w:abstractNum>'
        )

    marks = (*_BULLETS, *_ENDINGS, *(label for level, label in numbered_lists if level is None))
    lists = [f'<w:abstractNumId w:val="{number}"/>' for number in range(len(_BULLETS))]
    lists += [
        f'<w:abstractNumId w:val="{marks.index(label)}"/>'
        if level is None
        else f'<w:abstractNumId w:val="{marks.index(label[-1])}"/>'
        f'<w:lvlOverride w:ilvl="{level}"><w:startOverride w:val="{int(label[:-1])}"/></w:lvlOverride>'
        for level, label in numbered_lists
    ]
    xml = "".join(definition(number, mark) for number, mark in enumerate(marks))
    xml += "".join(f'<w:num w:numId="{number}">{each}</w:num>' for number, each in enumerate(lists, 1))
    return f"{_HEAD}<w:numbering {_SPACES}>{xml}</w:numbering>"


def _footer(words: str) -> str:
    page = '<w:fldSimple w:instr=" PAGE "><w:r><w:t>1</w:t></w:r></w:fldSimple>'
    content = "".join(starmap(_run, _directed(phrase(f"{words}\t")))) + page
    return f'{_HEAD}<w:ftr {_SPACES}><w:p><w:pPr><w:pStyle w:val="Footer"/></w:pPr>{content}</w:p></w:ftr>'
