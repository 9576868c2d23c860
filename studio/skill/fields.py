"""The fields of a header with their places in the text, read even where a host would refuse the YAML."""

import copy
import re
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any

import yaml

from studio.errors import StudioError

DEEPEST_NESTING = 50
MOST_VALUES = 10_000

_TEXT_TAGS = {f"tag:yaml.org,2002:{kind}" for kind in ("str", "bool", "int", "float", "timestamp")}
_NULL_TAG = "tag:yaml.org,2002:null"
# "# note" is a comment. "#12", "# 12" and "# of days" are the author's words.
_WORDS_AFTER_HASH = re.compile(r"[ \t]+#(?:[^\s#]| \d| of ).*")
_CURLY_QUOTED = re.compile(r"[“„]([^“”]*)[”“]|‘([^‘]*)’", re.DOTALL)
_MARKED_WORD = re.compile(r"&(\S+)|!\s")
_COLON = re.compile(r"[ \t]*:")


class Misreading(Enum):
    """Why a host would not get the value that the author meant."""

    NOT_YAML = auto()
    CUT_AT_HASH = auto()
    FIRST_WORD_LOST = auto()
    CURLY_QUOTES = auto()


@dataclass(frozen=True)
class Field:
    """One `key: value` of a header. Its offsets count from the start of the SKILL.md."""

    key: str
    start: int
    after_colon: int
    end: int
    value: str | None = None
    """What the author meant, with `1.10` and `no` as typed. None for a list or a map."""
    read_as: str | None = None
    """The text that a host gets, if it gets text."""
    style: str = ""
    """Empty when plain, else one of `"`, `'`, `>`, `|`, or `[` and `{` for a list or map on one line."""
    is_null: bool = False
    misreading: Misreading | None = None
    items: tuple[str, ...] | None = None
    children: "tuple[Field, ...] | None" = None


class _BoundedLoader(yaml.SafeLoader):
    """The pure-Python loader, as the provider uses: the C one accepts tabs that the provider refuses."""

    def __init__(self, source: str) -> None:
        super().__init__(source)
        self._depth = 0
        self._values = 0
        self._sizes: dict[int, int] = {}

    def compose_node(self, parent: Any, index: Any) -> Any:
        event: Any = self.peek_event()  # type: ignore[no-untyped-call]
        values_before = self._values
        self._depth += 1
        if self._depth > DEEPEST_NESTING:
            raise StudioError(f"The header is nested more than {DEEPEST_NESTING} levels deep, which is the limit.")
        node: Any = super().compose_node(parent, index)
        self._depth -= 1
        if isinstance(event, yaml.AliasEvent):
            self._values += self._sizes.get(id(node), MOST_VALUES)  # Unfinished, so it contains itself.
            node = copy.copy(node)
            node.start_mark, node.end_mark = event.start_mark, event.end_mark
        else:
            self._values += 1
            self._sizes[id(node)] = self._values - values_before
        if self._values > MOST_VALUES:
            raise StudioError(f"The header expands to more than {MOST_VALUES:,} values, which is the limit.")
        return node


def read_strictly(text: str, start: int, end: int) -> tuple[Field, ...] | None:
    """The fields of `text[start:end]`, or None if that is not a YAML map. Raises StudioError past a limit."""
    try:
        root = yaml.compose(text[start:end], Loader=_BoundedLoader)
    except (yaml.YAMLError, ValueError, OverflowError):
        return None
    if root is None:
        return ()
    if root.tag != "tag:yaml.org,2002:map" or not isinstance(root, yaml.MappingNode):
        return None
    if any(_text_of(key) is None for key, _ in root.value):
        return None
    return tuple(_field(text, start, key, value) for key, value in root.value)


def _text_of(node: yaml.Node) -> str | None:
    is_text = isinstance(node, yaml.ScalarNode) and node.tag in _TEXT_TAGS
    return node.value if is_text and not re.search("[\ud800-\udfff]", node.value) else None


def _end_of(node: yaml.Node) -> int:
    """A block's own end mark takes in the comments and blank lines that follow it."""
    if isinstance(node, yaml.CollectionNode) and not node.flow_style:
        last = node.value[-1]
        last = last[1] if isinstance(node, yaml.MappingNode) else last
        if last.end_mark.index > node.start_mark.index:  # An alias's contents lie further up.
            return _end_of(last)
    return int(node.end_mark.index)


def _field(text: str, offset: int, key: yaml.Node, node: yaml.Node) -> Field:
    start, key_end = offset + key.start_mark.index, offset + key.end_mark.index
    after_colon = colon.end() if (colon := _COLON.match(text, key_end)) else key_end
    end = after_colon + len(text[after_colon : offset + _end_of(node)].rstrip(" \t\n"))
    field = Field(_text_of(key) or "", start, after_colon, end)
    written = text[after_colon:end].strip()
    if field.key.lower() == "description" and written.startswith(("[", "{", "!")) and _text_of(node) is None:
        return replace(field, value=" ".join(written.split()))  # "[Draft, for review]" is words, not a list.
    if isinstance(node, yaml.MappingNode):
        children = tuple(_field(text, offset, *entry) for entry in node.value)
        return replace(field, children=children, style="{" if node.flow_style else "")
    if isinstance(node, yaml.SequenceNode):
        items = tuple(value for item in node.value if (value := _text_of(item)) is not None)
        return replace(field, items=items if len(items) == len(node.value) else None, style="[" * bool(node.flow_style))
    assert isinstance(node, yaml.ScalarNode)
    value = node.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # Joins "\ud83d\ude00".
    field = replace(field, value=value, read_as=_text_of(node), style=node.style or "", is_null=node.tag == _NULL_TAG)
    if node.style:
        return field
    if field.key != "name" and (rest := _WORDS_AFTER_HASH.match(text, end)):
        whole = (value + rest[0]).strip()
        return replace(field, value=whole, end=end + len(rest[0].rstrip()), misreading=Misreading.CUT_AT_HASH)
    marked = _MARKED_WORD.match(written) if field.key.lower() == "description" else None
    if marked and f"*{marked[1]}" not in text:  # A real anchor has an alias.
        return replace(field, value=" ".join(written.split()), misreading=Misreading.FIRST_WORD_LOST)
    if _CURLY_QUOTED.fullmatch(value):
        return replace(field, value=value[1:-1], misreading=Misreading.CURLY_QUOTES)
    return field


def read_loosely(text: str, start: int, end: int, indent: str = "") -> tuple[Field, ...] | None:
    """Read one `key: value` at a time, taking a value that is not YAML word for word."""
    keys = list(re.compile(rf"^{indent}([\w-]+)[ \t]*:(?!//)", re.MULTILINE).finditer(text, start, end))
    if not keys or _content_end(text, start, keys[0].start()) > start:
        return None
    fields: list[Field] = []
    for key, stop in zip(keys, [*(key.start() for key in keys[1:]), end], strict=True):
        fields += read_strictly(text, key.start(), stop) or [_loose_field(text, key, stop, nested=bool(indent))]
    return tuple(fields)


def _loose_field(text: str, key: re.Match[str], stop: int, nested: bool) -> Field:
    field = Field(key[1], key.start(1), key.end(), _content_end(text, key.start(), stop))
    raw = text[field.after_colon : field.end]
    child = re.match(r"[ \t]*\n([ \t]+)[\w-]+:", raw)
    if child and not nested and field.key != "description":
        children = read_loosely(text, field.after_colon + child.start(1), stop, child[1])
        return replace(field, children=children, misreading=Misreading.NOT_YAML)
    value = " ".join(re.sub(r"\A[ \t]*[>|][-+]?[ \t]*\n", "", raw).split())
    value = value[1:-1] if _CURLY_QUOTED.fullmatch(value) else value
    return replace(field, value=value, misreading=Misreading.NOT_YAML)


def _content_end(text: str, start: int, stop: int) -> int:
    """Where `text[start:stop]` ends, leaving off blank and comment lines."""
    lines = text[start:stop].split("\n")
    while lines and lines[-1].strip()[:1] in ("", "#"):
        lines.pop()
    return start + len("\n".join(lines).rstrip())
