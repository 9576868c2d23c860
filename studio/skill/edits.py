"""Changes one span of a SKILL.md and leaves every other character alone."""

import json
import re
from collections.abc import Iterator

import yaml

from studio.documents.text import line_span
from studio.errors import StudioError
from studio.skill.fields import Field
from studio.skill.header import STANDARD_KEYS, Flaw, Header, body_start, read_header, text_of

FieldPath = tuple[str] | tuple[str, str]
"""`("license",)` for a field, `("metadata", "owner")` for an entry under one."""

_ALWAYS_PRESENT = {("name",), ("description",)}
_LINE_BREAKS = re.compile(r"[\t\n\v\f\r\x85\u2028\u2029]+")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")
_CANNOT_EDIT = "The form cannot change this header without harming another part of it. Edit it under Source."


def clean_value(typed: str) -> str:
    """A value as the form stores it: trimmed, and on one line."""
    return _UNPRINTABLE.sub("", _LINE_BREAKS.sub(" ", typed)).strip()


def new_header(name: str, description: str) -> str:
    return with_field(with_field("---\nname:\ndescription:\n---\n\n", "name", name), "description", description)


def with_body(text: str, body: str) -> str:
    header = read_header(text)
    head = text[: body_start(text, header)]
    if header.closed and body:
        gap = "\n\n" if body.startswith("\n") or head.endswith("\n\n") else "\n"
        head = text[: header.closed] + gap
    return head + body


def with_field(text: str, key: str, typed: str) -> str:
    """Set a top-level field. An optional one that is left empty is removed."""
    return _with_value(text, (key,), clean_value(typed))


def with_metadata(text: str, key: str, typed: str) -> str:
    """Set an entry under `metadata`. One that is left empty is removed."""
    return _with_value(text, ("metadata", clean_value(key)), clean_value(typed))


def with_value_respelled(text: str, path: FieldPath) -> str:
    """The same value, written as the form would write it. A comment after it moves to the line above."""
    field = find_field(read_header(text), path)
    if field:
        start, end = line_span(text, field.start, field.end)
        if (comment := text[field.end : end].strip()).startswith("#"):
            text = f"{text[:start]}{comment}\n{text[start : field.end]}{text[end:]}"
    return _with_value(_with_value(text, path, "x"), path, clean_value(text_of(field)))


def with_metadata_renamed(text: str, old: str, typed: str) -> str:
    entries, new = read_header(text).metadata, clean_value(typed)
    if new == old or old not in entries:
        return text
    if new in entries:
        raise StudioError(f"There is already a detail called “{new}”.")
    return text[: entries[old].start] + _spelled_key(new) + ":" + text[entries[old].after_colon :]


def find_field(header: Header, path: FieldPath) -> Field | None:
    return header.field(path[0]) if len(path) == 1 else header.metadata.get(path[1])


def _with_value(text: str, path: FieldPath, value: str) -> str:
    header = read_header(text)
    field = find_field(header, path)
    if not header.editable or not path[-1]:
        raise StudioError(_CANNOT_EDIT)
    if (field.value == value == (field.read_as or "") and not field.misreading) if field else not value:
        return text
    if Flaw.MISSING in header.flaws:
        text = f"---\n---\n\n{text}"
    if len(path) == 2:
        text = _with_block_metadata(text)
    header = read_header(text)
    # Odd neighbours, such as an indented comment or an alias, can change what a spelling means: read each back.
    for edited in _candidates(text, header, path, value):
        after = read_header(edited)
        written = find_field(after, path)
        intact = after.flaws <= header.flaws and _other_values(after, path) == _other_values(header, path)
        if intact and (written.read_as or "" if written else "") == value:
            return edited
    raise StudioError(_CANNOT_EDIT)


def _candidates(text: str, header: Header, path: FieldPath, value: str) -> Iterator[str]:
    field = find_field(header, path)
    if field and not value and path not in _ALWAYS_PRESENT:
        parent = header.field("metadata")
        yield without_field(text, parent if len(path) == 2 and parent and len(header.metadata) == 1 else field)
        return
    if not field:
        text, field = _with_empty_field(text, header, path)
    line_end = line_span(text, field.end)[1]
    comment = text[field.end : line_end]
    if field.style in (">", "|") and (found := re.search(r"[ \t]+#.*", text[field.start : field.end].split("\n")[0])):
        comment = found[0]
    indent = " " * (field.start - line_span(text, field.start)[0] + 2)
    for first_line, more in _spellings(value, indent, nested=len(path) == 2):
        yield text[: field.after_colon] + first_line + comment + more + text[line_end:]


def _spellings(value: str, indent: str, nested: bool) -> Iterator[tuple[str, str]]:
    """Plain where that is safe, else `>-` and one line: the forms that every known reader returns exactly."""
    if not value or _is_plain(value):
        yield f" {value}".rstrip(), ""
    if nested and not re.search(r'["\\]', value):  # The .NET loader reads metadata one line at a time.
        yield f' "{value}"', ""
    if nested and "'" not in value:
        yield f" '{value}'", ""
    yield " >-", f"\n{indent}{value}"
    yield f" {json.dumps(value, ensure_ascii=False)}", ""


def _is_plain(value: str) -> bool:
    if value[0] in "-?:,[]{}#&*!|>'\"%@`“„‘" or re.search(r": | #|:$", value):
        return False
    resolved = yaml.resolver.Resolver().resolve(yaml.ScalarNode, value, (True, False))
    return str(resolved).endswith(":str")


def _spelled_key(key: str) -> str:
    return key if key and _is_plain(key) else json.dumps(key, ensure_ascii=False)


def _with_empty_field(text: str, header: Header, path: FieldPath) -> tuple[str, Field]:
    parent = header.field("metadata") if len(path) == 2 else None
    if parent:
        siblings, indent, at = parent.children or (), "  ", line_span(text, parent.end)[1] + 1
    else:
        later = STANDARD_KEYS[STANDARD_KEYS.index(path[0]) + 1 :] if path in _ALWAYS_PRESENT else ()
        following = [field.start for field in header.fields if field.key in later]
        siblings, indent, at = header.fields, "", line_span(text, following[0])[0] if following else header.end
    if siblings:
        indent = text[line_span(text, siblings[0].start)[0] : siblings[0].start]
    line = f"{indent}{_spelled_key(path[-1])}:"
    return f"{text[:at]}{line}\n{text[at:]}", Field(path[-1], at + len(indent), at + len(line), at + len(line))


def _with_block_metadata(text: str) -> str:
    """Make sure that `metadata` exists and has one entry a line."""
    header = read_header(text)
    parent = header.field("metadata")
    if not parent:
        return _with_empty_field(text, header, ("metadata",))[0]
    if parent.children is None and not parent.is_null:
        raise StudioError(_CANNOT_EDIT)
    if parent.style != "{" and not parent.is_null:
        return text
    entries = "".join(f"\n  {text[child.start : child.end]}" for child in parent.children or ())
    return text[: parent.after_colon] + entries + text[parent.end :]


def without_field(text: str, field: Field) -> str:
    start, end = line_span(text, field.start, field.end)
    return text[:start] + text[end + 1 :]


def _other_values(header: Header, path: FieldPath) -> list[object]:
    edited = (header.field(path[0]), find_field(header, path))

    def values(fields: tuple[Field, ...]) -> list[object]:
        return [(f.key, f.value, f.items, values(f.children or ())) for f in fields if f not in edited]

    parent = header.field("metadata") if len(path) == 2 else None
    return values(header.fields) + values(parent.children or () if parent else ())
