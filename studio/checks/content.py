"""Rules for whether a skill says anything usable: when to use it, instructions, template text, and amounts in $."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from studio.checks.finding import Finding, at_field, text_fix
from studio.documents.markdown.pieces import PieceIndex
from studio.documents.text import line_at
from studio.package import Package
from studio.package.content import once_per_version
from studio.skill.header import read_header
from studio.skill.model import SKILL_FILE, SkillFile
from studio.topics.vocabulary import is_guidance
from studio.wording import shortened

# Each starts with fixed characters, which lets the search skip through a long text.
_OUR_BLANK = re.compile(r"\[Fill in:[^\]\n]{0,300}\](?![(\[])")
_ANY_TEMPLATE = [
    _OUR_BLANK,
    re.compile(r"\[(?:TODO|Replace (?:this|with))\b[^\]\n]{0,300}\](?![(\[])"),
    re.compile(r"TODO(?::.{0,300}|$)", re.MULTILINE),
    re.compile(r"Lorem ipsum dolor sit amet"),
    re.compile(r"Replace with description of the skill"),
    re.compile(r"Insert instructions below"),
]
_BEFORE_A_NOTE = re.compile(r"(?:description:)?[\s\d.)#>*\"'-]*")
_MOST_SHOWN = 20
_SAYS_WHEN = re.compile(
    r"\b(?:when(?:ever)?|if|while|during|before|after|any ?time|trigger\w*|activat\w+|invoke\w*|ask(?:s|ed|ing)?"
    r"|mentions?|for (?:\S+ ){0,3}(?:questions|requests)"
    r"|use cases?|use(?:d|ful)? (?:it|this|for|to|on|in|with|at|as|across|only|proactively)"
    r"|(?:ideal|best|perfect|good|designed|suited|suitable) for|for (?:any|all|\w+ing)|applies to)\b",
    re.IGNORECASE,
)
_ENGLISH = re.compile(r"\b(?:the|and|with|from|that|about|into|using|your|for|of|to|helps?)\b", re.IGNORECASE)
_NOT_ENGLISH = re.compile(r"\b(?:und|wenn|zum?|bei|les?|des|pour|sur|para|sobre|het|een|voor|og|til|och|di)\b")
_WORDS = re.compile(r"^[ \t]*+(?!#|<!--)[^\w\n]*+\w.*", re.MULTILINE)
_AMOUNT = re.compile(r"\$(?<!\\\$)(\d++(?:[.,]\d+)*+)(?!\w)")


def no_when(package: Package) -> Iterator[Finding]:
    skill = package.skill
    description = skill.description
    if _is_english(description) and not _SAYS_WHEN.search(description):
        message = "The description does not say when to use this skill. Add a sentence such as “Use when someone asks…”"
        yield at_field(skill, "description", skill.header.field("description"), message)


def _is_english(text: str) -> bool:
    """Whether the English ways of saying "when" apply. A few words are too few to say it in any language."""
    is_latin = len(text.encode("ascii", errors="ignore")) > 0.95 * len(text)
    return is_latin and not _NOT_ENGLISH.search(text) and (len(text.split()) < 6 or bool(_ENGLISH.search(text)))


def empty_body(package: Package) -> Iterator[Finding]:
    skill = package.skill
    lines = [found[0].strip() for found in islice(_WORDS.finditer(skill.body), 2)]
    if skill.header.closed and not lines[1:] and all(map(is_guidance, lines)):
        message = "There are no instructions yet. Write what the agent should do once it has chosen this skill."
        yield Finding(message, line=line_at(skill.text, skill.body_start))


def template_text(package: Package) -> Iterator[Finding]:
    skill = package.skill
    for finding in _in_text(SKILL_FILE, skill.text, _ANY_TEMPLATE, skill.body_start):
        description = skill.header.field("description")
        in_description = description and finding.span and description.start <= finding.span[0] < description.end
        yield replace(finding, field="description" if in_description else None)
    for file in package.companions:
        yield from _in_file(file) if file.suffix in ("md", "txt", "csv") else ()


@once_per_version
def _in_file(file: SkillFile) -> tuple[Finding, ...]:
    """Our own templates' blanks in a file. No others count, since it may be a form for the agent to fill in."""
    return tuple(_in_text(file.path, file.read_text() or "", [_OUR_BLANK], 0))


def _in_text(path: str, text: str, patterns: Sequence[re.Pattern[str]], body_start: int) -> Iterator[Finding]:
    index = PieceIndex(text)

    def is_left_in(match: re.Match[str]) -> bool:
        before = text[max(match.start() - 1000, 0) : match.start()].rpartition("\n")[2]
        is_prose = match[0].startswith("TODO") and not _BEFORE_A_NOTE.fullmatch(before)
        if is_prose or index.is_inline_code(match.start()):
            return False
        return match.re is _OUR_BLANK or match.start() < body_start or not index.is_code(match.start())

    matches = sorted((match for pattern in patterns for match in pattern.finditer(text)), key=re.Match.start)
    for match in islice(filter(is_left_in, matches), _MOST_SHOWN):
        message = f"“{shortened(match[0])}” is left from a template. Put your own words there, or remove it."
        yield Finding(message, path, line_at(text, match.start()), match.span(), about=(match[0], path))


def dollar_arguments(package: Package) -> Iterator[Finding]:
    skill = package.skill
    if found := next(_amounts(skill.text, skill.body_start), None):
        message = (
            f"Claude Code takes the start of {found[0]} for a word typed after the skill’s name, and may replace it."
        )
        fix = text_fix("Put a space after each $", _with_spaced_amounts, needs_decision=True)
        yield Finding(message, line=line_at(skill.text, found.start()), span=found.span(), fixes=(fix,))


def _amounts(text: str, start: int) -> Iterator[re.Match[str]]:
    """Amounts of dollars outside code. A bare $1 is as likely to be meant as an argument."""
    index = PieceIndex(text)
    return (found for found in _AMOUNT.finditer(text, start) if len(found[1]) > 1 and not index.is_code(found.start()))


def _with_spaced_amounts(text: str) -> str:
    for found in reversed(list(_amounts(text, read_header(text).closed))):
        text = f"{text[: found.start(1)]} {text[found.start(1) :]}"
    return text
