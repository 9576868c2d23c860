"""The rule for two places that give different figures for the same thing, within a skill and across skills."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import islice

from studio.checks.conflicts import original_by_name
from studio.checks.finding import AgentPackages, Finding, Side
from studio.checks.mention_cache import is_for_people
from studio.documents.markdown.tree import plain_words
from studio.documents.text import line_at
from studio.errors import StudioError
from studio.package import Package
from studio.passages.comparison import Claim, FigureTopic, claims_of, conflicts
from studio.passages.quantities import Quantity
from studio.passages.statements import Meaning, Statement
from studio.progress import give_way
from studio.skill.model import SKILL_FILE
from studio.skill.titles import file_title, skill_title
from studio.store.cache import packed, unpacked
from studio.wording import shortened

_MOST_SHOWN = 50
_IN_CLAIMS = (Statement, Quantity, Meaning, FigureTopic, Decimal)


def within_skill(package: Package) -> Iterator[Finding]:
    for earlier, later in islice(conflicts(_claims(package), across_skills=False), _MOST_SHOWN):
        statement = later.statement
        line = line_at(package.skill.text_of(statement.file) or "", statement.span[0])
        sides = _side(later), _side(earlier)
        problem = f"“{statement.figure}” {_under(later)}, but “{earlier.statement.figure}” {_under(earlier)}."
        yield Finding(f"{problem} {_WHY}", statement.file, line, statement.span, about=_about(sides), sides=sides)


def across_skills(agent: AgentPackages) -> Iterator[Finding]:
    packages = agent.packages if agent.packages[1:] else ()
    claims = [claim for package in packages for claim in _known_claims(package, agent)]
    for pair in islice(conflicts(claims, across_skills=True), _MOST_SHOWN):
        one, other = (f"{shortened(skill_title(c.package.skill))} says “{c.statement.figure}”" for c in pair)
        sides = tuple(map(_side, pair))
        yield Finding(f"{one}, but {other}. {_WHY}", file=None, about=_about(sides), sides=sides)


_WHY = "They seem to be for the same thing, so the agent may give either."


def _claims(package: Package) -> list[Claim]:
    claims = [claim for claim in claims_of(package) if not is_for_people(claim.statement.file)]
    files = filter(None, map(package.skill.files_by_path.get, {claim.statement.file for claim in claims}))
    copies = {file.path for file in files if original_by_name(package, file)}  # They have their own finding.
    return [claim for claim in claims if claim.statement.file not in copies]


def packed_claims(package: Package) -> bytes:
    """All that `across_skills` needs of a skill's text, to be cached. Empty if a file cannot be read."""
    try:
        return packed([[claim.statement, claim.topic] for claim in _claims(package)])
    except StudioError:
        return b""


def _known_claims(package: Package, agent: AgentPackages) -> list[Claim]:
    give_way()
    known = agent.claims and agent.claims.get(package.skill.folder)
    return [Claim(package, *parts) for parts in unpacked(known, *_IN_CLAIMS)] if known else _claims(package)


def _side(claim: Claim) -> Side:
    skill, statement = claim.package.skill, claim.statement
    headings = tuple(map(plain_words, statement.headings))
    span = statement.start + statement.quantity.whole[0], statement.start + statement.quantity.whole[1]
    return Side(skill.identity, skill_title(skill), statement.file, headings, statement.start, statement.text, span)


def _under(claim: Claim) -> str:
    statement = claim.statement
    if statement.headings:
        return f"under {shortened(plain_words(statement.headings[-1]).rstrip(':'), 40)}"
    return "in the instructions" if statement.file == SKILL_FILE else f"in {file_title(statement.file)}"


def _about(sides: tuple[Side, ...]) -> tuple[str, ...]:
    return tuple(sorted(side.text for side in sides))
