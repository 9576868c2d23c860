"""What any Office file keeps besides its pages: properties, the rest of a cropped picture, and a chart's workbook."""

import re
from collections.abc import Iterator, Mapping, Sequence

from studio.documents.model.blocks import Area
from studio.documents.model.hidden import Found, HiddenContent, HiddenKind, Passage
from studio.documents.office import shapes
from studio.documents.office.containers import OfficeParts, is_zip, local_name
from studio.documents.office.graphics import plotted_ranges
from studio.documents.office.relations import Element, main_tag, related, relations, tree
from studio.documents.xlsx.formulas import area_of
from studio.documents.xlsx.workbook import Workbook
from studio.wording import counted

_LABELS = ("creator", "lastModifiedBy", "Manager", "title", "Company", "Template", "Application", "HyperlinkBase")
"""The properties that every file has. They are searched for secrets, but are no remarks."""
_BOOKKEEPING = re.compile(r"_|MSIP_|ClassificationContent|bj|Titus|KSO|display_urn", re.IGNORECASE)
_TOOL_CREDIT = re.compile(r"(?:generated|created|converted|produced) (?:by|using|with|from)\b", re.IGNORECASE)
_WORD = re.compile(r"[^\W_]+")
_SHORTEST_REMARK = 4
_LEAST_CROPPED = 0.15
"""Less than this part of a picture is a trimmed edge."""
_TEMPLATES = ("slideLayout", "slideMaster", "theme", "notesMaster", "handoutMaster")
_SAMPLE_SERIES = {"4.3", "2.5", "3.5", "4.5", "2.4", "4.4", "1.8", "2.8", "2", "3", "5"}
"""The figures that Office puts in a new chart's workbook."""


def inspect(parts: OfficeParts, kinds: Mapping[str, str], texts: Sequence[str]) -> Iterator[Found]:
    """`texts` is all that the file says elsewhere."""
    if properties := list(_properties(parts)):
        yield Passage("its properties", "\n".join(f"{name}: {value}" for name, value in properties))
    if remarks := [words for name, value in properties if (words := _remark(name, value))]:
        said = "\n".join(texts).casefold()
        if count := sum(2 * sum(word not in said for word in words) >= len(words) for words in remarks):
            yield HiddenContent(HiddenKind.DATA, f"{counted(count, 'remark')} in the properties")
    cropped = switched_off = 0
    for name, kind in kinds.items():
        if kind in ("chart", "chartEx"):
            if count := _unplotted(parts, name):
                yield HiddenContent(HiddenKind.DATA, f"{counted(count, 'cell')} behind a chart that it does not show")
        elif kind not in _TEMPLATES and any(link.kind == "image" for link in relations(parts, name).values()):
            xml = parts.read(name) if name.endswith(".xml") else b""
            if b"srcRect " in xml or b" crop" in xml or b" hidden=" in xml:
                root = tree(parts, name)
                cropped += sum(map(_is_cropped, root.iter("{*}srcRect", "{*}imagedata")))
                switched_off += sum(map(_is_switched_off, root.iter("{*}pic")))
    if cropped:
        yield HiddenContent(HiddenKind.DATA, f"the parts that were cropped from {counted(cropped, 'picture')}")
    if switched_off:
        yield HiddenContent(HiddenKind.DATA, counted(switched_off, "hidden picture"))


def _properties(parts: OfficeParts) -> Iterator[tuple[str, str]]:
    for link in relations(parts).values():
        if link.kind.lower().endswith("properties"):
            for entry in tree(parts, link.target):
                holder = entry[0] if entry.get("name") and len(entry) else entry
                if value := " ".join((holder.text or "").split()):
                    yield entry.get("name") or local_name(entry), value


def _remark(name: str, value: str) -> list[str]:
    """The words of a property in which a person has written a sentence. None for any other."""
    if (
        name in _LABELS
        or _BOOKKEEPING.match(name)
        or _TOOL_CREDIT.match(value)
        or value.count(" ") < _SHORTEST_REMARK - 1
    ):
        return []
    words = _WORD.findall(value.casefold())
    is_list_or_code = 2 * len(re.findall(r"[,;|=<#]", value)) >= value.count(" ") + 1
    is_name = not any(word.islower() and len(word) > 3 for word in value.split()) and name != "description"
    return [] if is_list_or_code or is_name else [word for word in words if len(word) > 2]


def _is_cropped(crop: Element) -> bool:
    sides = (
        ("l", "r", "t", "b") if local_name(crop) == "srcRect" else ("cropleft", "cropright", "croptop", "cropbottom")
    )
    left, right, top, bottom = (max(_part(crop.get(side, "0"), len(side) == 1), 0) for side in sides)
    is_stand_in = next(crop.iterancestors("{*}Fallback", "{*}bg"), None) is not None
    picture = next(crop.iterancestors("{*}pic"), crop)
    # A placeholder trims both ends of a picture to fit, which nobody does to hide something.
    is_fitted = (
        picture.find("*/*/{*}ph") is not None and abs(left - right) + abs(top - bottom) < 0.01 and not left * top
    )
    return not (is_stand_in or is_fitted) and (1 - left - right) * (1 - top - bottom) < 1 - _LEAST_CROPPED


def _part(value: str, in_thousandths: bool) -> float:
    if not (found := re.fullmatch(r"(-?\d*\.?\d+)([%f]?)", value)):
        return 0
    return float(found[1]) / {"%": 100, "f": 65_536, "": 100_000 if in_thousandths else 1}[found[2]]


def _is_switched_off(picture: Element) -> bool:
    about = [
        found for holder in picture.iterancestors("{*}inline", "{*}anchor") for found in holder.iterfind("{*}docPr")
    ]
    return shapes.is_hidden(picture) or any(found.get("hidden") in ("1", "true") for found in about)


def _unplotted(parts: OfficeParts, chart: str) -> int:
    """How many cells of a chart's own workbook it does not draw, but for what Office itself leaves there."""
    name = related(parts, chart, "package")
    if name not in parts.names or not is_zip(data := parts.read(name)):
        return 0
    if main_tag(inner := OfficeParts(data, parts.allowance)) != "workbook":
        return 0
    areas: dict[str, list[Area]] = {}
    for formula in plotted_ranges(tree(parts, chart)):
        for sheet_name, cells in re.findall(r"('(?:[^']|'')+'|[^(),!]+)!([$A-Z\d:]+)", formula):
            areas.setdefault(sheet_name.strip("'").replace("''", "'"), []).append(area_of(cells))
    count = 0
    for sheet in Workbook(inner).sheets():
        own = areas.get(sheet.name, [])
        top = min((area.top for area in own), default=0)
        rest = [
            (stored, cell_type)
            for row in sheet.rows(with_styles=False)
            for column, (stored, cell_type, _) in row.cells.items()
            if stored.strip() and row.number != top and not any(area.has(row.number, column) for area in own)
        ]
        if own:
            rest = [cell for cell in rest if cell[1] != "n" or f"{float(cell[0]):g}" not in _SAMPLE_SERIES]
        is_hint = bool(own) and len(rest) == 1 and rest[0][1] != "n"  # Older versions write one on resizing the range.
        count += 0 if is_hint else len(rest)
    return count
