"""Mends a header that hosts would refuse or misread, keeping every word of it."""

import json
from typing import Any

import yaml

from studio.documents.text import line_span
from studio.errors import StudioError
from studio.skill.edits import with_field, with_metadata, without_field
from studio.skill.fields import Field
from studio.skill.header import STANDARD_KEYS, Flaw, read_header

_TANGLED = "One part of this header depends on another, so it was left as it is. Edit it under Source."


def with_fences_repaired(text: str) -> str:
    """Gives a header two plain fences, the first on line 1. Comments from above it move inside."""
    header = read_header(text)
    if not header.closed:
        return text
    above = text[: header.opening].replace("\ufeff", "")
    lines = [line.strip() for line in above.split("\n") if line.strip()]
    comments = "".join(f"{line}\n" if line.startswith("#") else f"# {line}\n" for line in lines)
    return f"---\n{comments}{text[header.start : header.end]}---{text[header.closed :]}"


def with_values_repaired(text: str) -> str:
    """Rewrite each value that a host would not get as the author meant it."""
    header = read_header(text)
    if Flaw.NOT_YAML in header.flaws:
        for child in reversed(header.metadata.values()):  # YAML does not allow indenting with tabs.
            line_start = line_span(text, child.start)[0]
            text = text[:line_start] + text[line_start : child.start].replace("\t", "  ") + text[child.start :]
    for key, child in header.metadata.items():
        if child.misreading and child.value:
            text = with_metadata(text, key, child.value)
    for field in header.fields:
        if field.misreading and field.value is not None:
            text = with_field(text, field.key, field.value)
    return text


def with_keys_in_lower_case(text: str) -> str:
    for field in read_header(text).fields:
        if field.key.lower() in STANDARD_KEYS:
            text = text[: field.start] + text[field.start : field.after_colon].lower() + text[field.after_colon :]
    return text


def with_extra_fields_as_metadata(text: str) -> str:
    """Move the keys that the standard does not define under `metadata`. None replaces an entry that is there."""
    header = read_header(text)
    extra = [field for field in header.fields if field.key.lower() not in STANDARD_KEYS]
    entries = [(field.key, _as_text(text, field)) for field in extra]
    for field in reversed(extra):
        text = without_field(text, field)
    if not read_header(text).flaws <= header.flaws:
        raise StudioError(_TANGLED)
    for key, value in entries:
        taken = read_header(text).metadata
        while key in taken and taken[key].value != value:
            key += "-2"
        text = with_metadata(text, key, value)
    return text


def with_metadata_as_text(text: str, key: str) -> str:
    entry = read_header(text).metadata.get(key)
    return with_metadata(text, key, _as_text(text, entry)) if entry else text


def _as_text(text: str, field: Field) -> str:
    """A list of words joined by commas, and anything more nested as JSON."""
    if field.value is not None:
        return field.value
    if field.items is not None:
        return ", ".join(field.items)
    try:
        entry: Any = yaml.load(text[line_span(text, field.start)[0] : field.end], Loader=yaml.BaseLoader)
        return json.dumps(entry[field.key], ensure_ascii=False)
    except (yaml.YAMLError, KeyError, TypeError) as error:
        raise StudioError(_TANGLED) from error
