"""Word's styles and list definitions, with what they inherit worked out."""

from functools import cache

from studio.documents.docx.hidden import Properties, RunFormats, is_on, properties
from studio.documents.model.blocks import Item, Level, Series
from studio.documents.office.relations import Element, W

_VALUE = f"{W}val"
_LEVELS = 9


def whole(value: str | None, default: int = 0) -> int:
    return int(value) if value and value.isdecimal() and len(value) < 10 else default


class WordStyles(RunFormats):
    def __init__(self, styles: Element, numbering: Element) -> None:
        super().__init__(styles)
        self._lists = {entry.get(f"{W}numId", ""): entry for entry in numbering.iterchildren(f"{W}num")}
        self._definitions = {d.get(f"{W}abstractNumId", ""): d for d in numbering.iterchildren(f"{W}abstractNum")}
        self._series = cache(self._read_series)

    def item(self, paragraph: Properties) -> Item | None:
        listed = self._series(paragraph["numId"]) if "numId" in paragraph else None
        if not listed:
            return None
        series, depths = listed
        depth = whole(paragraph.get("ilvl"), depths.get(paragraph.get("pStyle", ""), 0))
        return Item(min(depth, _LEVELS - 1), series)

    def _read_series(self, list_id: str) -> tuple[Series, dict[str, int]] | None:
        """Also the depth of each paragraph style that is tied to a level."""
        counter = properties(self._lists.get(list_id)).get("abstractNumId", "")
        if shared_style := properties(self._definitions.get(counter)).get("numStyleLink"):
            shared_list = self._lists.get(self.inherited(shared_style, "pPr").get("numId", ""))
            counter = properties(shared_list).get("abstractNumId", "")
        if counter not in self._definitions:
            return None
        defined = [*self._definitions[counter].iter(f"{W}lvl"), *self._lists[list_id].iter(f"{W}lvl")]
        levels = {whole(level.get(f"{W}ilvl")): _level_properties(level) for level in defined}
        restarts = {
            whole(override.get(f"{W}ilvl")): start
            for override in self._lists[list_id].iter(f"{W}lvlOverride")
            if (start := properties(override).get("startOverride"))
        }
        series = tuple(_level(levels.get(depth, {}), restarts.get(depth)) for depth in range(_LEVELS))
        depths = {level["pStyle"]: depth for depth, level in levels.items() if "pStyle" in level}
        return Series(list_id, counter, series, frozenset(restarts)), depths


def _level_properties(level: Element) -> Properties:
    """Newer formats stand inside a wrapper, with the plainer one last."""
    styles = ["decimal", *(style.get(_VALUE, "") for style in level.iter(f"{W}numFmt"))]
    return properties(level) | {"numFmt": styles[-1]}


def _level(level: Properties, start: str | None) -> Level:
    return Level(
        start=whole(start or level.get("start")),
        style=level.get("numFmt", "decimal"),
        pattern=level.get("lvlText", "")[:255],
        restarts_after=whole(level["lvlRestart"]) if "lvlRestart" in level else None,
        all_decimal=is_on(level, "isLgl"),
    )
