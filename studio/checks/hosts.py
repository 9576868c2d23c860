"""Rules that only one or two hosts have."""

import re
from collections.abc import Iterator
from functools import partial

from studio.checks.finding import Finding, Fix, at_field, text_fix
from studio.package import Package
from studio.skill.edits import with_field, with_value_respelled
from studio.skill.model import Skill
from studio.skill.names import is_valid_name

_TAG = re.compile(r"<(/?[A-Za-z][^<>]*)>")


def _respell(key: str) -> Fix:
    return text_fix("Remove the quotes", partial(with_value_respelled, path=(key,)))


def toolkit_name(package: Package) -> Iterator[Finding]:
    """The Toolkit reads the rest of the `name:` line as it stands."""
    skill = package.skill
    field = skill.header.field("name")
    if not field or not field.value:
        return
    written = skill.text[field.after_colon : skill.header.end].split("\n", 1)[0].strip()
    if field.value[0].isdigit():
        message = "The Toolkit’s “Add skill” refuses a name that starts with a digit. Start it with a letter."
        yield at_field(skill, "name", field, message)
    elif written != field.value and is_valid_name(field.value):
        message = "The Toolkit’s “Add skill” refuses a name that is in quotes, as Source shows this one to be."
        yield at_field(skill, "name", field, message, _respell("name"))


def quoted(package: Package) -> Iterator[Finding]:
    for key in ("name", "description"):
        field = package.skill.header.field(key)
        if field and field.value and field.style in ("'", '"'):
            message = f"{package.target.short_title} refuses a {key} that is in quotes, as Source shows this one to be."
            yield at_field(package.skill, key, field, message, _respell(key))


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
