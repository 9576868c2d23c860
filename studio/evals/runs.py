"""Test runs, stored in the history with what they were measured on."""

import json
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import ClassVar

from studio.agent.chat_log import ChatFile
from studio.agent.setup import Setup, content_hash, json_digest
from studio.evals.cases import CASES_FILE
from studio.evals.outcomes import AnswerMode, Attempt, Outcome, Picks, as_record, stored_name
from studio.evals.questions import QUESTIONS_FILE
from studio.package import Package
from studio.skill.digests import digests_of
from studio.skill.history import History
from studio.skill.paths import TESTS_FOLDER
from studio.wording import listed, listed_titles


class RunKind(StrEnum):
    TRIGGERS = "triggers"
    ANSWERS = "answers"


@dataclass(frozen=True)
class RunInputs:
    """All that a run's results depend on. Long texts are kept as hashes."""

    model: str
    model_title: str
    target: str
    instructions: str
    hashes: Mapping[str, str]
    descriptions: Mapping[str, str]
    test_files: str

    def changes_since(self, old: "RunInputs", kind: RunKind, title_of: Callable[[str], str] = str) -> str:
        """A sentence on what has changed, or "". Picking depends only on skills' names and descriptions."""
        now, then = (self.descriptions, old.descriptions) if kind is RunKind.TRIGGERS else (self.hashes, old.hashes)
        edited = [title_of(name) for name in now if name in then and now[name] != then[name]]
        answers = kind is RunKind.ANSWERS
        changed = {
            f"{'' if answers else 'the description of '}{listed_titles(edited)}": bool(edited),
            "the list of skills": now.keys() != then.keys(),
            "the agent’s instructions": self.instructions != old.instructions,
            "the model": self.model != old.model,
            "the host": answers and self.target != old.target,
            "a test’s file": answers and self.test_files != old.test_files,
        }
        what = listed([words for words, differs in changed.items() if differs], most=6)
        return f"Out of date: {what} changed after this run." if what else ""


def inputs_of(setup: Setup, package: Package) -> RunInputs:
    """What a run would depend on now. It reads every file that has not been hashed before."""
    first_of_each = {other.name: other for other in reversed(setup.packages)}
    attached = {
        path: digest
        for path, digest in digests_of(package.skill).items()
        if path.startswith(f"{TESTS_FOLDER}/") and path.lower() not in (QUESTIONS_FILE, CASES_FILE)
    }
    return RunInputs(
        f"{setup.model.identity}, guided" if setup.model.guided else setup.model.identity,  # As stored: never reword.
        setup.model.title,
        setup.target.id,
        json_digest(setup.instructions),
        {name: content_hash(other) for name, other in first_of_each.items()},
        {name: json_digest([other.skill.name, other.skill.description]) for name, other in first_of_each.items()},
        json_digest(attached),
    )


@dataclass(frozen=True)
class Run:
    kind: RunKind
    skill: str
    """The skill's name at the time."""
    basis: RunInputs
    picks: Mapping[str, Picks] = field(default_factory=dict)
    """By question."""
    attempts: Mapping[str, Sequence[Attempt]] = field(default_factory=dict)
    """By `Case.key`. The one with the skills is first."""
    time: float = field(default_factory=time.time)
    id: int | None = None

    __pydantic_config__: ClassVar = {"alias_generator": stored_name}

    @property
    def measured_anything(self) -> bool:
        results: list[Picks | Attempt] = [*self.picks.values(), *(tried[0] for tried in self.attempts.values())]
        return any(not result.problem for result in results)

    def with_verdict(self, key: str, mode: AnswerMode, sentence: str, verdict: Outcome | None) -> "Run":
        tried = [one.with_verdict(sentence, verdict) if one.mode is mode else one for one in self.attempts[key]]
        return replace(self, attempts={**self.attempts, key: tried})


class RunStore:
    def __init__(self, database: Path | None = None) -> None:
        self._history = History(database)

    def add(self, folder: Path, run: Run, sources: Iterable[ChatFile]) -> Run:
        """Stores a run and returns it with its id. `sources` are the files whose content may be in it."""
        return replace(run, id=self._history.add_test_run(folder, run.kind, json.dumps(as_record(run)), list(sources)))

    def update(self, run: Run) -> None:
        self._history.update_test_run(run.id, json.dumps(as_record(run)))

    def last_two(self, folder: Path, kind: RunKind) -> tuple[Run | None, Run | None]:
        """The latest run, and the last before it that measured anything."""
        rows = self._history.test_runs(folder, kind)
        runs = (_run_decoder()(json.loads(record) | {"id": number}) for number, record in rows)
        return next(runs, None), next((run for run in runs if run.measured_anything), None)


@cache
def _run_decoder() -> Callable[[object], Run]:
    from pydantic import TypeAdapter

    # Not `validate_json`, which refuses the half of a character that a model's answer may hold.
    return TypeAdapter(Run).validate_python
