"""Rules for a whole agent: limits over all its skills, its own details, and skills that it could not tell apart."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from studio.checks.finding import AgentPackages, Finding
from studio.documents.text import utf16_length
from studio.package.app import ICON_PIXELS, LONGEST_PUBLISHER, completed_details, icon_of, missing_details, short_name
from studio.package.details import detail_text, listed_names, naming_advice
from studio.targets import Layout
from studio.wording import file_size, listed, over_by

_SHARED = 0.7
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")  # Chinese and Japanese have no spaces.
_PROPER = re.compile(r"(?<=[^.!?:\s] )[A-Z]\w*|\b[A-Za-z]*+\d\w*|[\u30a0-\u9fff]")
_FILLER = frozenset(
    "a an and any are as at be by for from in is it of on or skill that the this to use user when whenever with".split()  # noqa: SIM905
)
# The Toolkit fills in ${{X}} and $[f(x)], and Microsoft 365 takes [[X]] for a translation key.
_TOOLKIT_SYNTAX = re.compile(r"\$\{\{ *\w+ *\}\}|\$\[ *[a-zA-Z]+\([^\]]{0,500}\) *\]")
_TRANSLATION_KEY = re.compile(r"\[\[|\]\]")
_WEB_ADDRESS = (r"https?://\S{1,2040}", "a web address that starts with https://")
_FORMATS = {
    "website": _WEB_ADDRESS,
    "privacy": _WEB_ADDRESS,
    "terms": _WEB_ADDRESS,
    "version": (r"[1-9]\d*(?:\.(?:0|[1-9]\d*)){2}", "three numbers, from 1.0.0 upwards"),
    "id": (r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", "a GUID"),
}


def skill_count(agent: AgentPackages) -> Iterator[Finding]:
    if (limit := agent.target.limits.skills) and (count := len(agent.packages)) > limit:
        message = (
            f"{agent.target.short_title} takes {limit} skills for one {agent.target.holder} and {count:,} are ticked."
        )
        yield Finding(f"{message} Untick {count - limit:,}.", file=None)


def file_count(agent: AgentPackages) -> Iterator[Finding]:
    if (limit := agent.target.limits.agent_files) and (count := sum(len(p.files) for p in agent.packages)) > limit:
        fullest = max(agent.packages, key=lambda package: len(package.files))
        message = (
            f"{agent.target.short_title} takes {limit} files over all of an agent’s skills and these have {count:,}."
        )
        yield Finding(f"{message} {fullest.name} has the most.", file=None)


def app_size(agent: AgentPackages) -> Iterator[Finding]:
    if (limit := agent.target.limits.app_bytes) and (size := agent.app_size()) and size > limit:
        message = f"{agent.target.short_title} takes {file_size(limit)} for the whole agent, zipped"
        yield Finding(f"{message}, and this is {over_by(size, limit)}. Leave out large files.", file=None)


def duplicate_names(agent: AgentPackages) -> Iterator[Finding]:
    for name, count in Counter(package.skill.name.lower() for package in agent.packages).items():
        if count > 1:
            yield Finding(
                f"{count} skills are called {name}, and an agent can have only one. Rename or untick the rest.", None
            )


def _at_detail(detail: str, message: str) -> Finding:
    return Finding(message, file=None, field=f"agent.{detail}")


def detail_lengths(agent: AgentPackages) -> Iterator[Finding]:
    limits, details, host = agent.target.limits, agent.settings.agent, agent.target.short_title
    longest = {
        "name": limits.agent_name,
        "description": limits.agent_description,
        "instructions": limits.agent_instructions,
        "publisher": LONGEST_PUBLISHER if agent.target.layout.is_app else None,
    }
    for detail, limit in longest.items():
        if limit and (length := utf16_length(getattr(details, detail).strip())) > limit:
            yield _at_detail(
                detail, f"{host} takes {limit:,} characters for the agent’s {detail} and there are {length:,}."
            )
    if limits.agent_starters and (count := len(completed_details(agent.settings).starters)) > limits.agent_starters:
        yield _at_detail("starters", f"{host} takes {limits.agent_starters} suggested questions and there are {count}.")


def manifest_text(agent: AgentPackages) -> Iterator[Finding]:
    if not agent.target.layout.is_app:
        return
    details = completed_details(agent.settings)
    for detail in (*agent.target.details, "publisher", "website", "privacy", "terms"):
        text = detail_text(details, detail)
        brackets = re.search(r"\A\[\[|\]\]\Z", text) if detail == "instructions" else _TRANSLATION_KEY.search(text)
        if found := _TOOLKIT_SYNTAX.search(text) or brackets:
            yield _at_detail(
                detail, f"Microsoft 365 would take “{found[0]}” in the agent’s {detail} for a command. Reword it."
            )
    for detail, (pattern, wanted) in _FORMATS.items():
        given = getattr(agent.settings.agent, detail).strip()
        if given and not re.fullmatch(pattern, given, re.IGNORECASE):
            yield _at_detail(detail, f"For the agent’s {detail}, give {wanted}.")
    if details.icon and not icon_of(details):
        yield _at_detail("icon", f"The agent’s icon is not a PNG of {ICON_PIXELS} by {ICON_PIXELS}. Choose it again.")


def shortened_name(agent: AgentPackages) -> Iterator[Finding]:
    details = completed_details(agent.settings)
    if agent.target.layout.is_app and (short := short_name(details)) != details.name:
        message = f"Where room is short, Microsoft 365 will call the {agent.target.holder} “{short}”."
        yield _at_detail("name", f"{message} Use a shorter name.")


def placeholders(agent: AgentPackages) -> Iterator[Finding]:
    if agent.target.layout.is_app and (missing := missing_details(agent.settings.agent, agent.target)):
        written = "a new project" if agent.target.layout is Layout.TOOLKIT else "the plugin"
        yield _at_detail(missing[0], f"The agent has no {listed(missing, 5)} yet, so {written} gets placeholders.")


def outdated_skill_list(agent: AgentPackages) -> Iterator[Finding]:
    instructions = agent.settings.agent.instructions
    skills = [package.skill for package in agent.packages]
    # One skill may be checked by itself, apart from the others that the list names.
    if len(skills) > 1 and listed_names(instructions) and naming_advice(instructions, skills):
        message = "The skills have changed since they were listed in the agent’s instructions. Update the list."
        yield _at_detail("instructions", message)


class _Description(NamedTuple):
    words: frozenset[str]
    telling: frozenset[str]
    """Names, numbers, ideographs and the words of the skill's own name: one is enough to choose by."""


def alike_descriptions(agent: AgentPackages) -> Iterator[Finding]:
    for names in _groups(tuple((package.skill.name, package.skill.description) for package in agent.packages)):
        message = f"{listed(names)} have nearly the same description, so the agent may choose the wrong one."
        yield Finding(f"{message} Say what sets each apart.", file=None)


@lru_cache(maxsize=2)
def _groups(skills: tuple[tuple[str, str], ...]) -> list[list[str]]:
    """Groups of skills with alike descriptions. Only pairs that share one of their rarest words can be alike."""
    descriptions = {name: _description(name, description) for name, description in skills}
    uses = Counter(chain.from_iterable(own.words for own in descriptions.values()))
    rank = {word: place for place, word in enumerate(sorted(uses, key=uses.__getitem__))}
    having: defaultdict[str, list[str]] = defaultdict(list)
    groups: dict[str, list[str]] = {}
    for name, own in descriptions.items():
        count = len(own.words)
        rarest = sorted(own.words, key=rank.__getitem__)[: count - math.ceil(_SHARED * count) + 1]
        # The latest few, or a thousand skills cut from one pattern would all be compared with each other.
        rivals = dict.fromkeys(other for word in rarest if uses[word] > 1 for other in having[word][-3:])
        if twin := next((other for other in rivals if _are_alike(own, descriptions[other])), None):
            groups.setdefault(twin, [twin]).append(name)
        else:
            for word in rarest:
                having[word].append(name)
    return list(groups.values())


def _are_alike(one: _Description, other: _Description) -> bool:
    if not (one.telling <= other.words or other.telling <= one.words):
        return False
    shared = len(one.words & other.words)
    return shared >= _SHARED * (len(one.words) + len(other.words) - shared)


@lru_cache(maxsize=4000)
def _description(name: str, description: str) -> _Description:
    words = _words(description)
    return _Description(words, words & _words(" ".join([name, *_PROPER.findall(description)])))


def _words(text: str) -> frozenset[str]:
    return frozenset(word.removesuffix("s") for word in _WORD.findall(text.lower()) if word not in _FILLER)
