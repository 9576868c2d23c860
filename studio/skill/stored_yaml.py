"""Reads the YAML that the workspace file and a skill's record share, and edits it without losing a comment.

It is decoded by hand, since it is read at every start, and importing pydantic would add about 0.1 s.
"""

import re
import stat
import textwrap
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import yaml

from studio.errors import StudioError, explained
from studio.skill.model import CHOICE_SETS, Choices

CHOICE_KEYS = ("ticked", *CHOICE_SETS)
DAMAGE = (yaml.YAMLError, TypeError, ValueError, KeyError, AttributeError, RecursionError)
"""What reading raises when a file is not as it should be."""
LARGEST_FILE = 5_000_000
_TICKS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class _Loader(yaml.BaseLoader):
    """Keeps every value as text. PyYAML would let a repeated key replace the first, and so drop a choice."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            keys = [key.value for key, _ in node.value]
            last = {key: number for number, key in enumerate(keys)}
            repeat = next(last[key] for number, key in enumerate(keys) if last[key] != number)
            raise yaml.MarkedYAMLError(problem_mark=node.value[repeat][0].start_mark)
        return mapping


def read_stored(path: Path) -> bytes:
    with explained(f"read {path}"):
        if not stat.S_ISREG(path.stat().st_mode):
            raise StudioError(f"{path} is not an ordinary file.")
        with path.open("rb") as file:
            return file.read(LARGEST_FILE + 1)


def mapping_from(text: str, path: Path, latest_format: int) -> dict[str, Any]:
    if len(text.encode(errors="replace")) > LARGEST_FILE:
        raise StudioError(f"{path} is over 5 MB, which is the limit.")
    stored: dict[str, Any] = typed(yaml.load(text, Loader=_Loader) or {}, dict)
    if int(stored.get("format", latest_format)) > latest_format:
        raise StudioError(f"{path} was written by a newer Skill Studio. Update the app to open it.")
    return stored


def typed(value: Any, kind: type) -> Any:
    if not isinstance(value, kind):
        raise TypeError(kind)
    return value


def texts(values: Any) -> tuple[str, ...]:
    return tuple(typed(value, str) for value in typed(values or [], list))


def choices_from(stored: dict[str, Any]) -> Choices:
    sets = {name: list(value) if isinstance(value := stored.get(name), dict) else value for name in CHOICE_SETS}
    ticked = _TICKS[stored.get("ticked", "true").lower()]
    return Choices(ticked, **{name: frozenset(texts(values)) for name, values in sets.items()})


def with_value(text: str, keys: Sequence[str], value: object) -> str:
    """The YAML with the value at `keys` set, or removed if it is None. Other lines stay, and so does every comment."""
    text = text if text.endswith("\n") or not text else f"{text}\n"
    node, holder = yaml.compose(text, yaml.BaseLoader), None
    for depth, name in enumerate(keys):
        if not isinstance(node, yaml.MappingNode) or node.flow_style:
            whole = _set(yaml.load(text, yaml.BaseLoader), keys, value)
            for outer in keys[:depth]:
                whole = whole[outer]
            if holder:
                return _replaced(text, holder, {keys[depth - 1]: whole} if whole else {})
            return _comments(text, 0, len(text), "") + _dumped(whole, "")
        if not (entry := next((pair for pair in node.value if pair[0].value == name), None)):
            end, indent = _end_of(text, node), " " * node.value[0][0].start_mark.column
            return text if value is None else text[:end] + _dumped(_set({}, keys[depth:], value), indent) + text[end:]
        if value is None and depth == len(keys) - 1 and holder and len(node.value) == 1:
            return with_value(text, keys[:-1], None)
        node, holder = entry[1], entry
    return _replaced(text, holder, {} if value is None else {keys[-1]: value}) if holder else text


def _set(stored: Any, keys: Sequence[str], value: object) -> Any:
    if not keys:
        return value
    entries = dict(stored or {})
    entries[keys[0]] = _set(entries.get(keys[0]), keys[1:], value)
    return {key: kept for key, kept in entries.items() if kept is not None}


def _replaced(text: str, entry: tuple[yaml.Node, yaml.Node], new: dict[str, object]) -> str:
    key, value = entry
    start, indent = text.rfind("\n", 0, key.start_mark.index) + 1, " " * key.start_mark.column
    end = _end_of(text, key if value.start_mark.index < key.start_mark.index else value)  # An alias points back.
    written, comments = _dumped(new, indent), _comments(text, start, end, indent)
    if written.count("\n") == 1 == text.count("\n", start, end) and comments:
        remark = comments.strip()
        return text[:start] + written[:-1] + text[len(text[: text.rindex(remark, start, end)].rstrip(" ")) :]
    return text[:start] + comments + written + text[end:]


def _end_of(text: str, node: yaml.Node) -> int:
    """Where the last line of a value ends. A block's own end lies beyond the comments that follow it."""
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    return text.index("\n", node.end_mark.index - 1) + 1


def _comments(text: str, start: int, end: int, indent: str) -> str:
    """The comments between two offsets, a line each."""
    gaps, done = [], start
    tokens: Iterable[Any] = yaml.scan(text, yaml.BaseLoader)
    for token in tokens:
        opens, closes = token.start_mark.index, token.end_mark.index
        if isinstance(token, yaml.ScalarToken) and start <= opens < end:
            gaps.append(text[done:opens])
            if token.style in ("|", ">"):  # A comment may follow the sign that opens a block of text.
                gaps.append(text[opens : text.index("\n", opens)])
            done = closes
    return "".join(f"{indent}{found}\n" for gap in [*gaps, text[done:end]] for found in re.findall("#.*", gap))


def _dumped(entries: dict[str, object], indent: str) -> str:
    if not entries:
        return ""
    return textwrap.indent(yaml.safe_dump(entries, sort_keys=False, allow_unicode=True, width=120), indent)
