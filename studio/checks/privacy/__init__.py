"""The rules for private or hidden content that would ship. No message repeats a secret or a number in full."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from posixpath import basename

from studio.checks.finding import AgentPackages, Finding, Fix, Rule, Severity, leave_out
from studio.checks.privacy import invisible, pay, secrets
from studio.checks.privacy.scan_cache import scan_of
from studio.checks.privacy.scanner import LocatedMatch, Scan, matches_in, scan_file, scan_instructions
from studio.documents.encryption import RIGHTS_MANAGEMENT
from studio.documents.model.hidden import HiddenKind
from studio.documents.pictures import PLACED_PHOTO, POSITION, placed_photos
from studio.errors import StudioError
from studio.package import Package
from studio.package.content import once_per_version
from studio.package.details import DETAIL_TITLES, detail_text
from studio.skill.erasing import TextErasure
from studio.skill.model import SKILL_FILE, Skill, SkillFile
from studio.skill.settings import AgentDetails
from studio.wording import counted, listed

MOST_LISTED_SINGLY = 5
REMOVED = "REMOVED"

_SUMMARIES = {
    "secret": "A key or a password would ship.",
    "card-number": "A payment card number would ship.",
    "bank-account": "A bank account number would ship.",
    "national-id": "A national ID number would ship.",
    "pay-table": "A table of named people with their pay would ship.",
    "invisible-text": "Invisible characters could hide instructions.",
    "hidden-cells": "A workbook has hidden sheets, rows, columns or cells.",
    "hidden-text": "A document or a web page has hidden, tiny or covered text, or hidden slides.",
    "hidden-data": "A document or a picture keeps data, remarks or parts of pictures that it does not show.",
    "comments": "An Office file or a PDF has comments or speaker notes.",
    "tracked-changes": "A document has tracked changes.",
    "encrypted": "A file is encrypted.",
    "not-reviewed": "A file is damaged, past a limit, or in a format that the review cannot look inside.",
}
_TEXT_RULES = (secrets.RULE, "card-number", "bank-account", "national-id", pay.RULE, invisible.RULE)
_HIDING_RULES = {
    HiddenKind.CELLS: "hidden-cells",
    HiddenKind.TEXT: "hidden-text",
    HiddenKind.DATA: "hidden-data",
    HiddenKind.COMMENTS: "comments",
    HiddenKind.CHANGES: "tracked-changes",
}
_WHY = {
    secrets.RULE: "Anyone who can use the agent could read it. Remove it, and have it changed if it is real.",
    invisible.RULE: "This can hide instructions that the agent would follow. Remove it unless you put it there.",
}
_USUAL_WHY = "Anyone who can use the agent could read it. Remove it unless it is made up or meant for everyone."
_LABEL_ADVICE = (
    "Microsoft 365 keeps and enforces a label, but does not support user-defined permissions or Double Key "
    "Encryption. Other hosts cannot open it."
)
_PASSWORD_ADVICE = (
    "Microsoft 365 keeps only sensitivity labels, and not those with user-defined permissions or Double Key "
    "Encryption. Use a copy without the protection."
)


def _items(rule: str, package: Package) -> Iterator[Finding]:
    yield from _matched(rule, SKILL_FILE, scan_instructions(package.skill.text))
    if rule == "hidden-data" and (photos := placed_photos(package.skill.text)):
        about = tuple(hashlib.sha256(photo).hexdigest() for photo in photos)
        yield Finding(f"The skill has {PLACED_PHOTO.what}.", advice="Remove the photo from the text.", about=about)
    for file in package.companions:
        yield from _items_of(file).get(rule, ())


@once_per_version
def _items_of(file: SkillFile) -> dict[str, list[Finding]]:
    scan = scan_of(file)
    found = {rule: list(_matched(rule, file.path, scan)) for rule in {seen.match.rule for seen in scan.matches}}
    for rule, problem, advice in _about_the_file(file.path, scan):
        fixes = [leave_out(file.path)]
        if rule == "hidden-data" and _has_position(scan):
            fixes.insert(0, Fix("Remove position and names", partial(_without_position, file.path), True))
        found[rule] = [Finding(problem, file.path, advice=advice, about=(scan.digest,), fixes=tuple(fixes))]
    return found


def _has_position(scan: Scan) -> bool:
    return any(hidden.what.startswith(POSITION) for hidden in scan.hidden)


def _without_position(path: str, skill: Skill) -> Skill:
    from studio.documents.anonymiser import anonymised
    from studio.documents.zips import RefusedError

    if not (file := skill.files_by_path.get(path)):
        return skill
    try:
        data = anonymised(file.read())
        if _has_position(scan_file(path, data)):
            raise RefusedError("holds the photo in a way that Skill Studio cannot change")
    except RefusedError as refusal:
        raise StudioError(f"{path} {refusal}. Replace the photo in the program that made it.") from refusal
    return skill.with_files({path: data})


def _about_the_file(path: str, scan: Scan) -> Iterator[tuple[str, str, str]]:
    """Each rule that the file as a whole breaks, with the problem and the advice."""
    for kind, rule in _HIDING_RULES.items():
        if things := [hidden.what for hidden in scan.hidden if hidden.kind is kind]:
            # Office's own inspector finds neither white text nor cells that are formatted to look empty.
            is_inspected = kind in (HiddenKind.COMMENTS, HiddenKind.CHANGES) and not path.lower().endswith(".pdf")
            how = "with File > Info > Check for Issues" if is_inspected else "in the program that made it"
            advice = f"Remove what is private {how}, or leave the file out."
            yield rule, f"{basename(path)} has {listed(things)}, which the agent can read and repeat.", advice
    if scan.unread:
        problem = f"Private content may have been missed: {basename(path)} {scan.unread[0].why}."
        yield "not-reviewed", problem, "Or check it yourself."
    problem = f"{basename(path)} is encrypted with {scan.protection}, so it could not be reviewed"
    if scan.protection == RIGHTS_MANAGEMENT:
        yield "encrypted", f"{problem}.", _LABEL_ADVICE
    elif scan.protection:
        yield "encrypted", f"{problem} and the agent cannot open it.", _PASSWORD_ADVICE


def _matched(rule: str, path: str, scan: Scan) -> Iterator[Finding]:
    by_value: dict[str, list[LocatedMatch]] = {}
    for seen in scan.matches:
        if seen.match.rule == rule:
            by_value.setdefault(seen.value, []).append(seen)
    # What is in a binary file is accepted by the file's digest, so there can be only one item for each rule.
    if by_value and (not scan.matches[0].line or len(by_value) > MOST_LISTED_SINGLY):
        yield _finding(path, [same[0] for same in by_value.values()], scan.digest)
    else:
        yield from (_finding(path, same[:1], scan.digest) for same in by_value.values())


def _finding(path: str, seen: Sequence[LocatedMatch], digest: str) -> Finding:
    match, _, line, place, is_page = seen[0]
    where = f" on line {line:,}" if line else place and f" {'on' if is_page else 'in'} {place}"
    where = "" if line and path.lower().endswith(".md") else where  # A page has no numbered lines.
    values = frozenset(each.value for each in seen)
    label = "Remove them" if len(seen) > 1 or match.rule == pay.RULE else "Remove it"
    erasure = _erasure(match.rule, values)
    remove = Fix(label, partial(_without, path, match.rule, values, erasure), needs_decision=True, erasure=erasure)
    fixes = [remove] if line else []
    return Finding(
        f"{'The skill' if path == SKILL_FILE else basename(path)} {_described(seen, where)}",
        path,
        line,
        (match.start, match.end) if line else None,
        advice=_WHY.get(match.rule, _USUAL_WHY),
        about=(path, *sorted(values)) if line else (digest,),
        fixes=(*fixes, *([leave_out(path)] if path != SKILL_FILE else [])),
    )


def _described(seen: Sequence[LocatedMatch], where: str) -> str:
    match = seen[0].match
    hint = f" ({match.hint})" if match.hint else ""
    more = f", and {counted(len(seen) - 1, 'more', 'more')} like it" if len(seen) > 1 else ""
    return f"{'has' if match.rule == invisible.RULE else 'seems to have'} {match.what}{hint}{where}{more}."


def _erasure(rule: str, values: frozenset[str]) -> TextErasure | None:
    if rule == pay.RULE:  # An earlier version may have had other rows between these.
        rows = {row for table in values for row in table.splitlines() if any(map(str.isdigit, row))}
        return TextErasure(rule, values | rows, "")
    return None if rule == invisible.RULE else TextErasure(rule, values, REMOVED)


def _without(path: str, rule: str, values: frozenset[str], erasure: TextErasure | None, skill: Skill) -> Skill:
    text = skill.text_of(path) or ""
    if (cleaned := without_matches(text, rule, values.__contains__)) == text:
        return skill
    return erasure.applied(skill.with_text_of(path, cleaned)) if erasure else skill.with_text_of(path, cleaned)


def without_matches(text: str, rule: str, is_unwanted: Callable[[str], bool]) -> str:
    """A text without those of a rule's matches whose words are unwanted."""
    kept, done = [], 0
    for match in matches_in(text):
        if match.rule == rule and is_unwanted(value := text[match.start : match.end]):
            kept += [
                text[done : match.start],
                {invisible.RULE: invisible.visible(value), pay.RULE: ""}.get(rule, REMOVED),
            ]
            done = match.end + (rule == pay.RULE and text.startswith("\n", match.end))
    return "".join(kept) + text[done:]


def private_details(details: AgentDetails, names: Sequence[str]) -> Iterator[Finding]:
    """Review items for the named ones of the agent's own details, each with its rule."""
    for name in names:
        matches = scan_instructions(detail_text(details, name)).matches
        for rule in dict.fromkeys(seen.match.rule for seen in matches):
            seen = list({each.value: each for each in matches if each.match.rule == rule}.values())
            field, advice = f"agent.{name}", _WHY.get(rule, _USUAL_WHY)
            problem = f"The agent {_described(seen, f' in its {DETAIL_TITLES[name].lower()}')}"
            about = (field, *sorted(each.value for each in seen))
            yield Finding(problem, None, field=field, advice=advice, about=about, rule=rule)


def _agent_items(rule: str, agent: AgentPackages) -> Iterator[Finding]:
    return (found for found in private_details(agent.settings.agent, agent.target.details) if found.rule == rule)


AGENT_RULES = [Rule(rule, Severity.REVIEW, partial(_agent_items, rule), _SUMMARIES[rule]) for rule in _TEXT_RULES]
RULES = [Rule(rule, Severity.REVIEW, partial(_items, rule), summary) for rule, summary in _SUMMARIES.items()]
