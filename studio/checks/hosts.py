"""Rules for the quirks of single hosts: quotes, tags, reserved words, and how the Toolkit and .NET read a header."""

import re
from collections.abc import Iterator
from functools import partial

from studio.checks.finding import Finding, Fix, at_field, text_fix
from studio.checks.standard import LONGEST
from studio.documents.text import utf16_length
from studio.package import Package
from studio.skill.edits import FieldPath, with_field, with_value_respelled
from studio.skill.fields import Field
from studio.skill.header import STANDARD_KEYS
from studio.skill.model import Skill
from studio.skill.names import is_valid_name

_READER = "An agent built with .NET"
_TAG = re.compile(r"<(/?[A-Za-z][^<>]*)>")


def quoted(package: Package) -> Iterator[Finding]:
    for key in ("name", "description"):
        field = package.skill.header.field(key)
        if field and field.value and field.style in ("'", '"'):
            message = f"{package.target.short_title} refuses a {key} that is in quotes, as Source shows this one to be."
            yield at_field(package.skill, key, field, message, _respell(key))


def _respell(key: str) -> Fix:
    return text_fix("Remove the quotes", partial(with_value_respelled, path=(key,)))


def tags(package: Package) -> Iterator[Finding]:
    skill = package.skill
    if tag := _TAG.search(skill.description):
        fix = Fix("Use round brackets", _with_round_brackets, needs_decision=True)
        message = f"{package.target.short_title} refuses a description with words in angle brackets, such as {tag[0]}."
        yield at_field(skill, "description", skill.header.field("description"), message, fix)


def _with_round_brackets(skill: Skill) -> Skill:
    return skill.with_text(with_field(skill.text, "description", _TAG.sub(r"(\1)", skill.description)))


def reserved_words(package: Package) -> Iterator[Finding]:
    skill = package.skill
    if word := next((word for word in package.target.reserved_words if word in skill.name.lower()), None):
        message = f"{package.target.short_title} refuses a name with “{word}” in it. Choose another name."
        yield at_field(skill, "name", skill.header.field("name"), message)


def toolkit_name(package: Package) -> Iterator[Finding]:
    """A name that the Toolkit refuses. It reads the rest of the `name:` line as it stands."""
    skill = package.skill
    field = skill.header.field("name")
    if not field or not field.value:
        return
    written = skill.text[field.after_colon : skill.header.end].split("\n", 1)[0].strip()
    if field.value[0].isdigit():
        message = "The Toolkit’s “Add skill” refuses a name that starts with a digit. Start it with a letter."
        yield at_field(skill, "name", field, message, case="digit")
    elif written != field.value and is_valid_name(field.value):
        message = "The Toolkit’s “Add skill” refuses a name that is in quotes, as Source shows this one to be."
        yield at_field(skill, "name", field, message, _respell("name"), case="quoted")


def dotnet_misread(package: Package) -> Iterator[Finding]:
    skill = package.skill
    header = skill.header
    fields: list[tuple[FieldPath, Field]] = [((f.key,), f) for f in header.fields if f.key in STANDARD_KEYS]
    if (parent := header.field("metadata")) and parent.style == "{" and parent.children:
        fix = text_fix("One a line", partial(with_value_respelled, path=("metadata", parent.children[0].key)))
        yield at_field(
            skill, "metadata", parent, f"{_READER} would drop details that share one line.", fix, case="one-line"
        )
    else:
        fields += [(("metadata", key), field) for key, field in header.metadata.items()]
    for path, field in fields:
        if not field.read_as or field.misreading:
            continue
        place, read = ".".join(path), _as_dotnet_reads(skill.text[field.after_colon : header.end], field, len(path) > 1)
        if read.split() != field.read_as.split():
            fix = text_fix("Write it plainly", partial(with_value_respelled, path=path))
            case, outcome = _difference(field, read)
            yield at_field(skill, place, field, f"{_READER} would {outcome}.", fix, case=case)
        elif (limit := LONGEST.get(place, 0)) and len(read) <= limit < utf16_length(read):
            message = f"{_READER} counts an emoji as two characters, and would skip this skill. Shorten “{field.key}”."
            yield at_field(skill, place, field, message, case="emoji")


def _difference(field: Field, read: str) -> tuple[str, str]:
    if field.style in (">", "|"):
        return "lost", f"lose “{field.key}”, because it is not on the same line as its name"
    if (field.read_as or "").startswith(read):
        return "cut", f"read only the first line of “{field.key}”"
    return "extra", f"take extra quotes, backslashes or a comment as part of “{field.key}”"


def _as_dotnet_reads(after_colon: str, field: Field, nested: bool) -> str:
    if field.style in (">", "|") and not nested:
        return field.read_as or ""
    line = after_colon.lstrip().partition("\n")[0].rstrip()
    return line[1:-1] if len(line) > 2 and line[0] in "\"'" and line[-1] in "\"'" else line
