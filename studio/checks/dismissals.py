"""The keys under which dismissed findings are stored: a rule, and a hash of the content that it flagged.

Up to 0.2.0 many keys hashed the message instead. A hash cannot be converted, so those keys stay in the workspace file,
and are recognised by spelling out what 0.2.0 would have said. The sentences here are stored data: never reword them.
"""

# ruff: noqa: E501

import hashlib
from collections.abc import Iterator
from datetime import date
from itertools import product

from studio.checks.finding import Finding, Severity
from studio.checks.script_analysis import ScriptBehaviour, script_matches
from studio.package.content import shipped_digest
from studio.skill.model import Skill


def key_of(rule: str, *about: str) -> str:
    return f"{rule}:" + hashlib.sha256("\n".join(about).encode(errors="replace")).hexdigest()[:16]


def stored_key(finding: Finding, skill: Skill) -> str | None:
    """The key under which the author dismissed the finding, if they did."""
    stored = skill.choices.dismissed
    if not stored or not finding.can_be_dismissed:
        return None
    old_keys = (key_of(finding.rule, text) for text in _hashed_by_0_2(finding, skill))
    return finding.key if finding.key in stored else next((key for key in old_keys if key in stored), None)


# By rule, or by rule and case. {1} is `about[1]`, {1:60} is that cut to 60, {x} is worked out, and <a|b> is a or b.
_HOST = "<Agent Builder|Agents Toolkit|Copilot Chat>"
_LEFT_OUT = (
    " will not be exported. <You chose to leave it out|Skill Studio’s own file|Tests never ship|An earlier export"
    "|A second copy of the instructions|May hold passwords or keys|Belongs to version control|Left by the computer"
    "|Marks a document as open|Left by a programming tool|Its name has characters that other computers cannot store"
    "|It is a link to somewhere else, and links are never followed|It is not an ordinary file>."
)
_TEXTS = {
    "long": "long",
    "characters-advice": "characters",
    "files-unsure": "files",
    "dollar-argument": "amounts",
    "letters-guessed": "{0} {1}",
    "label-dropped ": "<This skill was imported by a later version of Skill Studio. Install that version|The record of where this skill came from, .skill-studio-source.json, is damaged>. It is not known whether its text came from a file with a sensitivity label.",
    "file-name": "The instructions are saved as {0}. Exports call them SKILL.md, as other tools expect.",
    "fence-space": "There is a space after the header’s three hyphens, which some tools do not expect.",
    "curly-quotes": "The curly quotes round “{1}” would be read as part of the text.",
    "compatibility-empty": "“compatibility” is in the header but empty. The standard wants it filled in or left out.",
    "metadata": "The detail “{1}” must be plain text. Agents drop it as it is.",
    "metadata whole": "“metadata” must be names with values, one a line. Agents drop it as it is.",
    "extra-fields": "The header has {x}, which the standard does not define. Some hosts refuse extra fields.",
    "toolkit-name digit": "The Toolkit’s “Add skill” refuses a name that starts with a digit. Start it with a letter.",
    "toolkit-name quoted": "The Toolkit’s “Add skill” refuses a name that is in quotes, as Source shows this one to be.",
    "dotnet one-line": "An agent built with .NET would drop details that share one line.",
    "dotnet lost": "An agent built with .NET would lose “{1}”, because it is not on the same line as its name.",
    "dotnet cut": "An agent built with .NET would read only the first line of “{1}”.",
    "dotnet extra": "An agent built with .NET would take extra quotes, backslashes or a comment as part of “{1}”.",
    "dotnet emoji": "An agent built with .NET counts an emoji as two characters, and would skip this skill. Shorten “{1}”.",
    "no-when": "The description does not say when to use this skill. Add a sentence such as “Use when someone asks…”",
    "empty-body": "There are no instructions yet. Write what the agent should do once it has chosen this skill.",
    "template-text": "“{0:60}” is left from a template. Put your own words there, or remove it.",
    "missing-file": "{1:100} is not in this skill, so the agent cannot read it.",
    "missing-file left-out": "{1:100}" + _LEFT_OUT,
    "missing-file capitals": "{1:100} is spelled {3} in this skill, and capitals matter to most agents.",
    "backslash": "{1:100} has a backslash, and agents know files by forward slashes.",
    "outside-file": "{1:100} is outside this skill, so it will not be exported with it.",
    "unmentioned-file": "Nothing mentions {1}, so the agent may never use it. Say when it should.",
    "empty-file": "{1} is empty, perhaps because saving or copying it failed. Add it again.",
    "unseen-file deep": "{1} is {x} folders down, which is further than this agent looks. Move it to a folder nearer the top.",
    "unseen-file second": "Agent Framework takes one SKILL.md in a skill, and {1} is a second.",
    "unseen-file script": "This agent <runs only Python scripts|never runs scripts>, so it cannot use {1}.",
    "unseen-file type": "This agent reads only plain text such as .md, .txt and .csv, so it cannot see {1}.",
    "depth-unsure": "{1} is {x} folders down, which " + _HOST + " may find too deep. Up to 2 is safe.",
    "not-shipped": "{0}" + _LEFT_OUT,
    "script-syntax": "{0} has a mistake near line {line} and will not run: <{x}|“{x}” is missing|Python cannot read it|something is missing or out of place>.",
    "script-network": "{0} uses the network ({1}), and scripts in " + _HOST + " have none. Put what it fetches in a file of the skill.",
    "script-install": "{0} installs packages ({1}), which " + _HOST + " does not allow.",
    "script-import": "{0} needs “{1}”, which is not among the packages that Microsoft lists. A script cannot install it, so it will probably fail.",
    "review-date unclear": "The review date “{1}” could be read more than one way. Write it as year-month-day.",
    "review-date due": "This skill was due for review on {x}. Check that it is still right.",
}  # fmt: skip


class _Cut(str):
    def __format__(self, most: str) -> str:
        return self[: int(most) - 1].rstrip() + "…" if most and len(self) > int(most) else str(self)


def _hashed_by_0_2(finding: Finding, skill: Skill) -> Iterator[str]:
    """Each text that 0.2.0 may have hashed for this finding, where that was not its `about`."""
    about, file = finding.about, skill.files_by_path.get(finding.file or "")
    if file and file.suffix in ("html", "htm") and finding.severity is Severity.REVIEW:
        yield shipped_digest(file)
    if not (text := _TEXTS.get(" ".join([finding.rule, *about[:1]])) or _TEXTS.get(finding.rule)):
        return
    worked_out: object = ""
    match finding.rule, *about:
        case "extra-fields", *keys:
            names = [f"“{_Cut(key):60}”" for key in keys]
            *first, last = names if len(names) <= 4 else [*names[:3], f"{len(names) - 3:,} more"]
            worked_out = f"{', '.join(first)} and {last}" if first else last
        case "unseen-file" | "depth-unsure", "deep", path:
            worked_out = path.count("/")
        case "script-syntax", *_ if file:
            worked_out = next(found.what for found in script_matches(file) if found.kind is ScriptBehaviour.SYNTAX)
        case "review-date", "due", value:
            worked_out = "{0.day} {0:%B %Y}".format(date.fromisoformat(value))
    for parts in product(*(part.split("|") for part in text.replace(">", "<").split("<"))):
        yield "".join(parts).format(*map(_Cut, about), x=worked_out, line=finding.line)
