"""Skills to start from: the bundled templates, and one made from the answers to four plain questions."""

import json
import re
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import yaml

from studio.checks.standard import LONGEST
from studio.documents.model.inline import escaped_line, escaped_words
from studio.errors import StudioError
from studio.resources import RESOURCES
from studio.skill.edits import clean_value, with_field
from studio.skill.lifecycle import name_from, new_skill
from studio.skill.model import Skill
from studio.skill.names import free_name
from studio.skill.reader import read_skill

_FOLDER = RESOURCES / "templates"
_ANSWER_TESTS = "evals/evals.json"
_STEP_MARK = re.compile(r"\s*(?:(?:step )?\d{1,2}[.):]|[-*•])\s+", re.IGNORECASE)
_LEAD_IN = re.compile(r"(?:(?:do not|don['’]t|never|not)\b\s*)?(?:use\b(?: it\b| this skill\b| this\b)?\s*)?", re.I)
_CONNECTIVE = re.compile(r"(?:when|whenever|if|for|to|after|before|during|while|on|at|with)\b", re.IGNORECASE)
_CLAUSE = re.compile(
    r"\b(?:someone|somebody|anyone|people|they|you|i|we|it|is|are|has|have|asks?|wants?|needs?)\b", re.I
)


@dataclass(frozen=True)
class Template:
    id: str
    title: str
    summary: str

    @property
    def skill(self) -> Skill:
        """The bundled skill itself, for a preview. Save only what `from_template` gives."""
        return read_skill(_FOLDER / self.id)


@cache
def all_templates() -> tuple[Template, ...]:
    return tuple(Template(**entry) for entry in yaml.safe_load((_FOLDER / "templates.yaml").read_bytes()))


def from_template(template: Template, parent: Path, typed_name: str = "") -> Skill:
    """A copy of a template under a free name, ready for `create_skill`."""
    original = template.skill
    name = free_name(parent, name_from(typed_name.strip() or template.id))
    files = {file.path: file.read() for file in original.files}
    tests = json.loads(files[_ANSWER_TESTS]) | {"skill_name": name}
    files[_ANSWER_TESTS] = f"{json.dumps(tests, indent=2, ensure_ascii=False)}\n".encode()
    text = with_field(original.text, "name", name)
    return replace(original, folder=parent / name, text=text, ignored=()).with_files(files)


def from_answers(parent: Path, typed_name: str, does: str, when: str, when_not: str = "", steps: str = "") -> Skill:
    """A skill for `create_skill`. `steps` has one step a line. With no name, the start of `does` gives one."""
    if not _phrase(does) or not _phrase(when):
        raise StudioError("Say what the skill does and when to use it. The agent chooses a skill by those two alone.")
    summary = _phrase(re.sub(r"(?i)\A\s*(?:it|this skill)\s+", "", does))
    summary = f"{summary[:1].upper()}{summary[1:]}."
    limit = _sentence("Do not use", when_not) if _phrase(when_not) else ""
    description = f"{summary} {_sentence('Use', when)} {limit}".strip()
    if len(description) > (most := LONGEST["description"]):
        raise StudioError(
            f"The first three answers come to {len(description):,} characters, and the limit is "
            f"{most:,}. Shorten them, and put the detail in the steps."
        )
    title = clean_value(typed_name) or " ".join(summary.rstrip(".").split()[:5])
    numbered = [
        f"{number}. {escaped_line(line)}" for number, line in enumerate(filter(str.strip, _unmarked_lines(steps)), 1)
    ]
    body = [f"# {escaped_words(title)}", escaped_line(summary)]
    body += ["## Steps", "\n".join(numbered)] if numbered else []
    body += ["## Limits", f"{escaped_line(limit)} Say that it is outside this skill."] if limit else []
    return new_skill(parent, title, description, "\n\n".join(body) + "\n")


def _unmarked_lines(answer: str) -> list[str]:
    return [line[found.end() :] if (found := _STEP_MARK.match(line)) else line for line in answer.splitlines()]


def _phrase(answer: str) -> str:
    return "; ".join(filter(None, (clean_value(line).rstrip(".;, ") for line in _unmarked_lines(answer))))


def _sentence(opening: str, answer: str) -> str:
    """People answer "When someone asks", "someone asks", "Use it for leave" or just "Leave questions"."""
    phrase = _LEAD_IN.sub("", _phrase(answer), count=1) or _phrase(answer)
    first = phrase.split()[0]
    phrase = phrase[0].lower() + phrase[1:] if first.istitle() and first != "I" else phrase
    link = "" if _CONNECTIVE.match(phrase) else "when " if _CLAUSE.search(phrase) else "for "
    return f"{opening} {link}{phrase}."
