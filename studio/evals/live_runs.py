"""A live agent's answers, kept as test runs against the release that gave them.

They are graded when they are read, so that a result follows its question's correct answer.
"""

import json
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from studio.agent.chat_log import ChatFile
from studio.errors import StudioError
from studio.evals.live_grading import LiveVerdict, for_a_judge, grade
from studio.evals.live_replies import LiveReply, spoken_words, why_unanswered
from studio.evals.outcomes import LONGEST_KEPT_ANSWER, Outcome, as_record
from studio.evals.rows import AgentQuestion, comparable, rows_of
from studio.releases.live import Release, read_releases, releases_for, waiting_export
from studio.releases.snapshot import counterparts
from studio.skill.digests import digests_of
from studio.skill.history import History
from studio.skill.ledger import ledger_of
from studio.skill.model import Skill
from studio.skill.workspace import Workspace
from studio.targets import Target
from studio.wording import counted, listed, shortened

_KIND = "live"


@dataclass(frozen=True)
class LiveAnswer:
    question: str
    text: str
    """As it came, with its formatting and citations."""
    error: str = ""
    release: str = ""
    """The name of the release that was live. Empty if none was recorded."""
    time: float = 0
    mark: Outcome | None = None
    marked_for: str = ""
    """The `Case.key` of the test as it was when the author gave the mark."""
    judgement: Outcome | None = None
    judges_reason: str = ""
    judged_for: str = ""
    """The same, for the model's judgement."""


@dataclass(frozen=True)
class _Run:
    answers: tuple[LiveAnswer, ...] = ()
    sources: tuple[ChatFile, ...] = ()
    """The files that the answers may repeat. The next run takes them over with the answers."""


class LiveImport(NamedTuple):
    rows: Sequence[AgentQuestion]
    summary: str


@dataclass(frozen=True)
class LiveAgent:
    """The agent as it is at its host, and what is kept on this computer of its answers."""

    workspace: Workspace
    target: Target
    history: History = field(default_factory=History)

    def releases(self) -> Sequence[Release]:
        return read_releases(ledger_of(self.workspace.settings.folder)).items

    def release(self) -> Release | None:
        return next(reversed(releases_for(self.target.id, self.releases())), None)

    def rows(self) -> list[AgentQuestion]:
        return [row for skill in self.workspace.ticked for row in _readable_rows(skill) if not row.is_near_miss]

    def answers(self) -> dict[AgentQuestion, LiveAnswer]:
        """The latest for each row. An answer follows its question to another skill."""
        tested = self.history.tested_folders(_KIND)
        folders = [skill.folder for skill in self.workspace.skills if skill.folder in tested]
        kept = [answer for folder in folders for answer in self._latest(folder)[1].answers]
        latest = {comparable(answer.question): answer for answer in sorted(kept, key=lambda answer: answer.time)}
        return {
            row: latest[key] for row in (self.rows() if kept else ()) if (key := comparable(row.question)) in latest
        }

    def wrong(self) -> list[AgentQuestion]:
        """The rows that were answered wrongly by what is live now. It reads no skill's text."""
        return [row for row, answer in self._current() if verdict_on(row, answer).outcome is Outcome.FAIL]

    def awaiting_a_judge(self) -> dict[AgentQuestion, LiveAnswer]:
        return {row: answer for row, answer in self._current() if awaits_a_judge(row, answer)}

    def _current(self) -> list[tuple[AgentQuestion, LiveAnswer]]:
        answers = self.answers()
        releases = self.releases() if answers else ()
        return [pair for pair in answers.items() if not is_superseded(pair[1], releases, self.target)]

    def keep(self, replies: Sequence[LiveReply]) -> LiveImport:
        """Stores replies as a run. Other questions keep their answers, and so does one whose reply is an error."""
        matched, strangers = _matched(replies, self.rows())
        if not matched:
            raise StudioError(
                f"None of these answers is to one of this agent’s questions, such as {_quoted(strangers[:1])}. "
                "Check that the results are this agent’s. To add the questions, import them without the live answers."
            )
        release, before, now = self.release(), self.answers(), time.time()
        waiting = waiting_export(ledger_of(self.workspace.settings.folder), self.target.id, self.releases())
        # With no release, what answered can only be the export, which may yet be recorded under its name.
        name = release.name if release else waiting.name if waiting else ""
        new, stayed = defaultdict[Path, list[LiveAnswer]](list), 0
        for row, own in matched.items():
            given = [LiveAnswer(row.question, shortened(r.text, LONGEST_KEPT_ANSWER), r.error, name, now) for r in own]
            answer = _worst(row, given)
            old = before.get(row)
            if old and old.release == name and _is_unanswered(row, answer) and not _is_unanswered(row, old):
                stayed += 1
            elif old and old.text == answer.text:
                new[row.folder].append(replace(old, error=answer.error, release=name, time=now))
            else:
                new[row.folder].append(answer)
        sources = self._sources(release)
        for folder, answers in new.items():
            last = self._latest(folder)[1]
            merged = {comparable(answer.question): answer for answer in (*last.answers, *answers)}
            run = _Run(tuple(merged.values()), tuple(dict.fromkeys([*last.sources, *sources])))
            self.history.add_test_run(folder, _KIND, json.dumps(as_record(run)), run.sources)
        kept = f"{counted(len(matched) - stayed, 'live answer')} kept"
        said = [f"{kept} for release {release.number}." if release else f"{kept}. {_no_release(self.target)}"]
        if release and waiting:
            said.append("If your latest export is already uploaded, record that, and then read these answers again.")
        if stayed:
            said.append(f"{counted(stayed, 'question')} got no answer this time, so the earlier one stays.")
        if strangers:
            said.append(f"Left out, as not among the questions here: {_quoted(strangers)}.")
        return LiveImport(list(matched), " ".join(said))

    def mark(self, row: AgentQuestion, mark: Outcome | None) -> None:
        """Records the author's own verdict. It holds while the answer and the test stay the same."""
        self._change([row], lambda answer: [replace(answer, mark=mark, marked_for=_test_key(row))])

    def keep_judgement(self, row: AgentQuestion, judged: LiveAnswer, verdict: LiveVerdict) -> None:
        def change(answer: LiveAnswer) -> list[LiveAnswer]:
            new = replace(answer, judgement=verdict.outcome, judges_reason=verdict.reason, judged_for=_test_key(row))
            return [new if answer.text == judged.text else answer]

        self._change([row], change)

    def forget(self, rows: Iterable[AgentQuestion]) -> None:
        self._change(rows, lambda _: [])

    def _change(self, rows: Iterable[AgentQuestion], change: Callable[[LiveAnswer], list[LiveAnswer]]) -> None:
        keys = {comparable(row.question) for row in rows}
        for skill in self.workspace.skills:
            number, run = self._latest(skill.folder)
            each = (change(answer) if comparable(answer.question) in keys else [answer] for answer in run.answers)
            if (answers := tuple(answer for own in each for answer in own)) != run.answers:
                self.history.update_test_run(number, json.dumps(as_record(replace(run, answers=answers))))

    def _latest(self, folder: Path) -> tuple[int | None, _Run]:
        runs = self.history.test_runs(folder, _KIND)
        return (runs[0][0], _run_decoder()(json.loads(runs[0][1]))) if runs else (None, _Run())

    def _sources(self, release: Release | None) -> list[ChatFile]:
        """An answer may repeat any file of any skill, as it is now, as it was released, or as it ever was."""
        skills, released = self.workspace.skills, release.snapshot.skills if release else ()
        folders = {identity: str(skill.folder) for identity, skill in counterparts(released, skills).items()}
        lists = ((s.folder, files) for s in skills for files in (digests_of(s), *self.history.file_lists(s.folder)))
        return [
            *dict.fromkeys(ChatFile(str(folder), *file) for folder, files in lists for file in files.items()),
            *(ChatFile(folders.get(s.identity, ""), f.path, f.digest) for s in released for f in s.files if f.digest),
        ]


def _no_release(target: Target) -> str:
    return f"No release is recorded for {target.short_title}, so today’s text stands in for what is live."


def _readable_rows(skill: Skill) -> list[AgentQuestion]:
    """Tests that cannot be read are reported where they are shown."""
    try:
        return rows_of(skill)
    except StudioError:
        return []


def _matched(
    replies: Sequence[LiveReply], rows: Sequence[AgentQuestion]
) -> tuple[Mapping[AgentQuestion, Sequence[LiveReply]], list[str]]:
    """The replies to each row, and the questions that are no row's."""

    def letters(question: str) -> str:
        """Excel, saving in a code page, turns the signs that it lacks into question marks."""
        return " ".join(re.findall(r"\w+", comparable(question)))

    exact, loose = defaultdict[str, list[AgentQuestion]](list), defaultdict[str, set[str]](set)
    for row in rows:
        exact[comparable(row.question)].append(row)
        loose[letters(row.question)].add(comparable(row.question))
    matched, strangers = defaultdict[AgentQuestion, list[LiveReply]](list), []
    for reply in replies:
        key, alike = comparable(reply.question), loose[letters(reply.question)]
        if not (own := exact.get(key if key in exact or len(alike) != 1 else min(alike))):
            strangers.append(reply.question)
        for row in own or ():
            matched[row].append(reply)
    return matched, list(dict.fromkeys(strangers))


def _quoted(questions: Sequence[str]) -> str:
    return listed([f"“{shortened(' '.join(question.split()))}”" for question in questions])


def _worst(row: AgentQuestion, answers: Sequence[LiveAnswer]) -> LiveAnswer:
    """Of the answers to a question that was asked more than once."""
    return min(answers, key=lambda answer: (_is_unanswered(row, answer), verdict_on(row, answer).outcome.rank))


def _is_unanswered(row: AgentQuestion, answer: LiveAnswer) -> bool:
    return verdict_on(row, answer).outcome is Outcome.NOT_MEASURED


def _test_key(row: AgentQuestion) -> str:
    return row.case.key if row.case else ""


def mark_on(row: AgentQuestion, answer: LiveAnswer) -> Outcome | None:
    return answer.mark if answer.marked_for == _test_key(row) else None


def verdict_on(row: AgentQuestion, answer: LiveAnswer) -> LiveVerdict:
    if mark := mark_on(row, answer):
        return LiveVerdict(mark, "You marked it so.")
    if problem := why_unanswered(answer.text):
        return LiveVerdict(Outcome.NOT_MEASURED, answer.error or problem)
    verdict = grade(row, spoken_words(answer.text))
    if verdict.outcome is Outcome.UNSURE and answer.judgement and answer.judged_for == _test_key(row):
        verdict = LiveVerdict(answer.judgement, f"Judged by the model: {answer.judges_reason}")
    # The error may be that of the service's own judge, so a right answer still counts.
    return (
        LiveVerdict(Outcome.NOT_MEASURED, answer.error)
        if answer.error and verdict.outcome is not Outcome.PASS
        else verdict
    )


def awaits_a_judge(row: AgentQuestion, answer: LiveAnswer) -> bool:
    is_new = answer.judged_for != _test_key(row)
    return is_new and bool(for_a_judge(row)) and verdict_on(row, answer).outcome is Outcome.UNSURE


def is_superseded(answer: LiveAnswer, releases: Sequence[Release], target: Target) -> bool:
    own = next((release for release in releases if release.name == answer.release), None)
    there = releases_for(own.snapshot.target if own else target.id, releases)
    return bool(there) and there[-1] is not own


@cache
def _run_decoder() -> Callable[[object], _Run]:
    from pydantic import TypeAdapter

    return TypeAdapter(_Run).validate_python
