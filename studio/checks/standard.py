"""The open standard's rules for each header field, and its advice on length."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from functools import partial

from studio.checks.finding import Finding, Fix, at_field, make_it_fit, text_fix
from studio.documents.text import estimated_tokens
from studio.package import Package
from studio.skill.dates import REVIEW_BY, dates_meant_by, spelled_out
from studio.skill.edits import with_field, with_metadata
from studio.skill.fields import Field, Misreading
from studio.skill.fitter import Size
from studio.skill.header import STANDARD_KEYS, text_of
from studio.skill.header_repairs import with_extra_fields_as_metadata, with_metadata_as_text
from studio.skill.lifecycle import renamed
from studio.skill.model import Skill
from studio.skill.names import LONGEST_NAME, derive_name, is_valid_name
from studio.wording import listed, shortened

LONGEST = {"name": LONGEST_NAME, "description": 1024, "compatibility": 500}
ADVISED_LINES, ADVISED_TOKENS = 499, 4999


def _as_read(field: Field | None) -> str | None:
    """The text that a host gets from a field. None where another rule reports that it gets no text at all."""
    if not field or field.is_null:
        return ""
    return field.value if field.misreading is Misreading.NOT_YAML else field.read_as


def _rename_to(name: str, label: str = "", needs_decision: bool = False) -> Fix:
    return Fix(label or f"Rename to {shortened(name, 28)}", lambda skill: renamed(skill, name), needs_decision)


def name(package: Package) -> Iterator[Finding]:
    skill = package.skill
    field = skill.header.field("name")
    written = _as_read(field)
    if not skill.header.closed or written is None or is_valid_name(written):
        return
    if not written:
        message = "The skill needs a name."
    elif len(written) > LONGEST_NAME:
        message = f"A name can have {LONGEST_NAME} characters and this has {len(written):,}."
    else:
        message = (
            f"“{written}” cannot be a name. Use small letters a to z and digits, with single hyphens between words."
        )
    better = derive_name(written) or derive_name(package.name)
    fixes = [_rename_to(better, needs_decision=len(written) > LONGEST_NAME)] if better else []
    yield at_field(skill, "name", field, message, *fixes)


def folder(package: Package) -> Iterator[Finding]:
    skill = package.skill
    field = skill.header.field("name")
    written = _as_read(field) or ""
    if is_valid_name(written) and written != package.name:
        fixes = [_rename_to(written, "Rename the folder")]
        if is_valid_name(package.name):
            fixes.append(_rename_to(package.name, "Use the folder’s name", needs_decision=True))
        message = f"The skill is called {written} but its folder is {package.name}. They must be the same."
        yield at_field(skill, "name", field, message, *fixes)


def description(package: Package) -> Iterator[Finding]:
    skill = package.skill
    field = skill.header.field("description")
    written = _as_read(field)
    if skill.header.closed and written is not None and not written.strip():
        message = "Say what the skill does and when to use it. The agent chooses a skill by this alone."
        yield at_field(skill, "description", field, message)
    yield from _too_long(skill, "description", "The description")


def compatibility(package: Package) -> Iterator[Finding]:
    yield from _too_long(package.skill, "compatibility", "The requirements")


def empty_compatibility(package: Package) -> Iterator[Finding]:
    field = package.skill.header.field("compatibility")
    if field and field.value == "":
        remove = text_fix(
            "Remove it", lambda text: with_field(with_field(text, "compatibility", "-"), "compatibility", "")
        )
        message = "“compatibility” is in the header but empty. The standard wants it filled in or left out."
        yield at_field(package.skill, "compatibility", field, message, remove)


def _too_long(skill: Skill, key: str, called: str) -> Iterator[Finding]:
    field = skill.header.field(key)
    written = _as_read(field) or ""
    if (over := len(written) - LONGEST[key]) > 0:
        message = f"{called} can have {LONGEST[key]:,} characters and there are {len(written):,}. Cut {over:,}."
        fits_trimmed = len(written.strip()) <= LONGEST[key]
        yield at_field(skill, key, field, message, *([_rewrite(key, "Trim the end")] if fits_trimmed else []))


def _rewrite(key: str, label: str) -> Fix:
    return Fix(label, lambda skill: skill.with_text(with_field(skill.text, key, skill.header.value(key))))


def not_text(package: Package) -> Iterator[Finding]:
    skill = package.skill
    for key in STANDARD_KEYS:
        field = skill.header.field(key)
        if key != "metadata" and _as_read(field) is None:
            fixes = [_rewrite(key, "Make it text")] if text_of(field) else []
            yield at_field(skill, key, field, f"“{key}” must be plain text, not a list or a group of values.", *fixes)


def metadata(package: Package) -> Iterator[Finding]:
    skill = package.skill
    parent = skill.header.field("metadata")
    if parent and parent.children is None and not parent.is_null:
        message = "“metadata” must be names with values, one a line. Agents drop it as it is."
        yield at_field(skill, "metadata", parent, message, case="whole")
    for key, entry in skill.header.metadata.items():
        if entry.read_as is None and not entry.misreading and entry.value != "":
            message = f"The detail “{key}” must be plain text. Agents drop it as it is."
            fix = text_fix("Make it text", partial(with_metadata_as_text, key=key))
            yield at_field(skill, f"metadata.{key}", entry, message, fix)


def extra_fields(package: Package) -> Iterator[Finding]:
    """Keys outside the standard. Moving them needs a decision, since another tool may act on them where they are."""
    yield from _extra_fields(package.skill, "Some hosts refuse extra fields.", needs_decision=True)


def refused_fields(package: Package) -> Iterator[Finding]:
    yield from _extra_fields(package.skill, f"{package.target.short_title} refuses extra fields.", needs_decision=False)


def _extra_fields(skill: Skill, outcome: str, needs_decision: bool) -> Iterator[Finding]:
    if extra := [field for field in skill.header.fields if field.key.lower() not in STANDARD_KEYS]:
        names = listed([f"“{shortened(field.key)}”" for field in extra])
        message = f"The header has {names}, which the standard does not define. {outcome}"
        fix = text_fix("Move to the details", with_extra_fields_as_metadata, needs_decision)
        yield replace(at_field(skill, "", extra[0], message, fix), field=None, about=tuple(f.key for f in extra))


def review_date(package: Package) -> Iterator[Finding]:
    field = package.skill.header.metadata.get(REVIEW_BY)
    if not field or not field.value:
        return
    dates, fixes = dates_meant_by(field.value), []
    about = ("unclear", field.value)
    if not dates:
        message = f"Under “Look again by”, “{field.value}” is not a date. Pick one from the calendar."
    elif len(dates) > 1:
        either = f"{spelled_out(dates[0])} or {spelled_out(dates[1])}"
        message = f"Under “Look again by”, “{field.value}” could be {either}."
        fixes = [
            text_fix(spelled_out(day), partial(with_metadata, key=REVIEW_BY, typed=str(day)), True) for day in dates
        ]
    elif dates[0] < date.today():
        about = ("due", str(dates[0]))
        message = f"This skill was to be looked at again by {spelled_out(dates[0])}. Check that it is still right."
    else:
        return
    yield replace(at_field(package.skill, f"metadata.{REVIEW_BY}", field, message, *fixes), about=about)


def advised_length(package: Package) -> Iterator[Finding]:
    limit = package.target.limits.characters or package.target.limits.advised_characters
    if limit and package.characters > limit:
        return  # The finding about characters says it already.
    text = package.skill.text
    lines, tokens = text.count("\n") + (not text.endswith("\n")), estimated_tokens(package.skill.body)
    if lines > ADVISED_LINES or tokens > ADVISED_TOKENS:
        size = f"{lines:,} lines" if lines > ADVISED_LINES else f"about {round(tokens, -2):,} tokens"
        advice = "Agents do best with under 500 lines and 5,000 tokens. Move detail into a reference file."
        fix = make_it_fit(Size(lines=ADVISED_LINES, tokens=ADVISED_TOKENS))
        yield Finding(f"The instructions run to {size}. {advice}", fixes=(fix,))
