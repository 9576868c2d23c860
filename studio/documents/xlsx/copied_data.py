"""Data that a workbook has copied from elsewhere and keeps out of sight: behind pivot tables, links and queries."""

import base64
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cached_property

from studio.documents.model.hidden import Found, HiddenContent, HiddenKind, Passage
from studio.documents.office.containers import OfficeParts, local_name
from studio.documents.office.relations import ON, related, tree
from studio.documents.office.text import unescaped
from studio.wording import counted

_PLACE = "the data behind a pivot table or a link"
_FEWEST_RETAINED = 3
"""A pivot table remembers items that have left its source. One or two are corrected spellings."""


class CopiedData:
    """Compares what a workbook has stored with `cells`, the lines of its sheets as the review reads them."""

    def __init__(self, parts: OfficeParts, sheets: Collection[str], cells: list[str]) -> None:
        self._parts, self._sheets, self._cells = parts, sheets, cells

    def inspect(self, part: str, kind: str) -> Iterator[Found]:
        if kind in ("connections", "pivotCacheDefinition", "pivotCacheRecords", "externalLink"):
            found = self._parts.elements(part, "s", "v", "dbPr", "webPr")
            values = (text for v in found for text in (v.text, *map(v.get, ("v", "connection", "command", "url"))))
            yield Passage(_PLACE, "\n".join(filter(None, values)))
        if kind == "pivotCacheDefinition" and (count := self._behind_pivot_table(part)):
            yield HiddenContent(HiddenKind.DATA, f"{counted(count, 'value')} stored behind a pivot table")
        elif kind == "externalLink" and (count := self._missing(v.text for v in self._parts.elements(part, "v"))):
            yield HiddenContent(HiddenKind.DATA, f"{counted(count, 'value')} copied from a linked workbook")
        elif kind == "connections" and any(True for _ in self._parts.elements(part, "dbPr", "webPr")):
            yield HiddenContent(HiddenKind.DATA, "a query that says where its data comes from")
        elif kind == "powerPivotData":
            yield HiddenContent(HiddenKind.DATA, "a data model")
        elif kind == "customXml" and local_name(root := tree(self._parts, part)) == "DataMashup":
            packed = base64.b64decode(root.text or "")  # A version, a length, and a zip of that length.
            queries = OfficeParts(packed[8 : 8 + int.from_bytes(packed[4:8], "little")], self._parts.allowance)
            texts = (queries.read(name).decode(errors="replace") for name in queries.names if name.endswith(".m"))
            yield Passage("a query", "\n".join(texts))

    def _behind_pivot_table(self, part: str) -> int:
        cache = tree(self._parts, part)
        source = cache.find("{*}cacheSource/{*}worksheetSource")
        is_here = source is not None and not any(key.endswith("}id") for key in source.attrib)
        is_here = is_here and source is not None and source.get("sheet") in (None, *self._sheets)
        tags = ("s",) if is_here else ("s", "n")  # Figures that were edited since the last refresh are no secret.
        items = [item for item in cache.iterfind("*/*/{*}sharedItems/*") if local_name(item) in tags]
        records = self._parts.elements(related(self._parts, part, "pivotCacheRecords"), *tags)
        in_use = [*(item.get("v") for item in items if item.get("u") not in ON), *(item.get("v") for item in records)]
        retained = self._missing(item.get("v") for item in items if item.get("u") in ON)
        return self._missing(iter(in_use)) + retained * (retained >= _FEWEST_RETAINED)

    def _missing(self, values: Iterator[str | None]) -> int:
        return len({_key(unescaped(value)) for value in set(values) if value and value.strip()} - self._shown)

    @cached_property
    def _shown(self) -> set[str]:
        return set(map(_key, {cell for line in self._cells for cell in line.split("\t")}))


def _key(value: str) -> str:
    with suppress(ValueError):
        return f"{float(value):.12g}"
    return " ".join(value.casefold().split())
