"""Rules for whether a host can read a skill's header at all, and reads what the author meant."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from studio.checks.finding import Finding, Fix, at_field, text_fix
from studio.package import Package
from studio.skill.edits import with_field
from studio.skill.fields import Field, Misreading
from studio.skill.header import STANDARD_KEYS, Flaw
from studio.skill.header_repairs import with_fences_repaired, with_keys_in_lower_case, with_values_repaired
from studio.skill.model import SKILL_FILE, Skill
from studio.skill.names import derive_name
from studio.wording import shortened

_REPAIR_FENCES = text_fix("Repair", with_fences_repaired)
_KEEP_ALL = text_fix("Keep the whole text", with_values_repaired)


def unreadable(package: Package) -> Iterator[Finding]:
    yield Finding(package.skill.unreadable)


def file_name(package: Package) -> Iterator[Finding]:
    spelled = package.skill.main_file
    if spelled != SKILL_FILE:
        message = f"The instructions are saved as {spelled}. Exports call them {SKILL_FILE}, as other tools expect."
        rename = Fix("Rename the file", lambda skill: replace(skill, main_file=SKILL_FILE))
        yield Finding(message, about=(spelled,), fixes=(rename,))


def missing(package: Package) -> Iterator[Finding]:
    if Flaw.MISSING in package.skill.header.flaws:
        name = derive_name(package.name) or "skill"
        add = text_fix(
            "Name it after its folder", lambda text: with_field(with_field(text, "name", name), "description", "")
        )
        yield Finding("This skill has no name or description yet. Fill in both.", line=1, field="name", fixes=(add,))


def beyond_repair(package: Package) -> Iterator[Finding]:
    header = package.skill.header
    if Flaw.UNCLOSED in header.flaws:
        message = "The header never ends. Add a line of three hyphens (---) between it and the instructions."
        yield Finding(message, line=1)
    elif Flaw.UNREADABLE in header.flaws and not header.closed:  # Git's markers have their own finding.
        advice = (
            "The header cannot be read. Between the two --- lines, each line should look like “name: annual-leave”."
        )
        yield Finding(header.refusal or advice, line=1)


def fences(package: Package) -> Iterator[Finding]:
    flaws = package.skill.header.flaws
    if Flaw.TEXT_ABOVE in flaws:
        message = "There is a blank line or a comment above the header, so an agent would skip this skill."
        yield Finding(message, line=1, fixes=(_REPAIR_FENCES,))
    if Flaw.WRONG_FENCE in flaws:
        message = "The lines round the header must be exactly three hyphens. Word often turns them into a dash."
        yield Finding(message, line=1, fixes=(_REPAIR_FENCES,))


def space_after_fence(package: Package) -> Iterator[Finding]:
    if Flaw.SPACE_AFTER_FENCE in package.skill.header.flaws:
        message = "There is a space after the header’s three hyphens, which some tools do not expect."
        yield Finding(message, line=1, fixes=(_REPAIR_FENCES,))


def not_yaml(package: Package) -> Iterator[Finding]:
    skill = package.skill
    if Flaw.NOT_YAML not in skill.header.flaws:
        return
    faulty = list(_misread(skill, Misreading.NOT_YAML))
    for place, field in faulty:
        message = f"“{field.key}” is written in a way that an agent cannot read, often because of a colon or a quote."
        yield at_field(skill, place, field, message, _KEEP_ALL)
    if not faulty:
        yield Finding("The header is written in a way that an agent cannot read. Check it under Source.", line=1)


def cut_at_hash(package: Package) -> Iterator[Finding]:
    for place, field in _misread(package.skill, Misreading.CUT_AT_HASH):
        if place.split(".")[0] in STANDARD_KEYS:
            kept = f"only “{shortened(field.read_as)}”" if field.read_as else "nothing"
            message = f"“{field.key}” is cut off at the # sign, so an agent would read {kept}."
            yield replace(at_field(package.skill, place, field, message, _KEEP_ALL), about=(field.value or "",))


def first_word_lost(package: Package) -> Iterator[Finding]:
    for place, field in _misread(package.skill, Misreading.FIRST_WORD_LOST):
        message = f"An agent would read the description without its first word, “{(field.value or '').split()[0]}”."
        yield replace(at_field(package.skill, place, field, message, _KEEP_ALL), about=(field.value or "",))


def curly_quotes(package: Package) -> Iterator[Finding]:
    for place, field in _misread(package.skill, Misreading.CURLY_QUOTES):
        if place != "name":  # There it is an error, which the rule for names reports.
            message = f"The curly quotes round “{field.key}” would be read as part of the text."
            yield at_field(package.skill, place, field, message, replace(_KEEP_ALL, label="Remove the quotes"))


def keys(package: Package) -> Iterator[Finding]:
    skill = package.skill
    uses = Counter(field.key.lower() for field in skill.header.fields)
    for key in STANDARD_KEYS:
        field = skill.header.field(key)
        if uses[key] > 1:
            message = f"The header has “{key}” more than once. Remove all but one under Source."
            yield at_field(skill, key, field, message)
        elif field and field.key != key:
            message = f"“{field.key}” must be written “{key}”, or an agent skips this skill."
            yield at_field(skill, key, field, message, text_fix("Repair", with_keys_in_lower_case))


def _misread(skill: Skill, how: Misreading) -> Iterator[tuple[str, Field]]:
    places = [(field.key.lower(), field) for field in skill.header.fields]
    places += [(f"metadata.{key}", field) for key, field in skill.header.metadata.items()]
    return ((place, field) for place, field in places if field.misreading is how)
