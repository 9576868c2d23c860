import asyncio
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from studio.agent.chat_log import ChatFile
from studio.agent.setup import Setup, gather
from studio.cli import COULD_NOT_WORK, FOUND_PROBLEMS, INTERRUPTED, SUCCESS, common
from studio.cli.model_options import add_model_arguments, chosen_model, may_send
from studio.errors import StudioError, explained
from studio.evals.attempts import SCRIPTS_NOT_ALLOWED
from studio.evals.cases import CASES_FILE
from studio.evals.comparison import compare_modes
from studio.evals.html_report import as_html
from studio.evals.outcomes import Outcome
from studio.evals.questions import QUESTIONS_FILE
from studio.evals.reports import as_json, as_junit, findings_of
from studio.evals.runs import Results, Run, RunKind
from studio.evals.scorecard import TITLES, Scorecard, among_the_others, scorecard_of
from studio.package import Package
from studio.skill.reader import WORKSPACE_FILE
from studio.store.files import write_file
from studio.wording import counted, shortened

_FILES = {RunKind.TRIGGERS: QUESTIONS_FILE, RunKind.ANSWERS: CASES_FILE}


class _IfPossible(Results):
    """A build machine may have nowhere to keep results, and still wants to hear them."""

    def last_two(self, folder: Path, kind: RunKind) -> tuple[Run | None, Run | None]:
        with suppress(StudioError):
            return super().last_two(folder, kind)
        return None, None

    def add(self, folder: Path, run: Run, sources: Iterable[ChatFile]) -> Run:
        try:
            return super().add(folder, run, sources)
        except StudioError as error:
            common.remark(f"These results are not kept for next time. {error}")
            return run


def add_arguments(parser: ArgumentParser) -> None:
    common.add_paths(parser, several=False)
    only = parser.add_mutually_exclusive_group()
    for kind, words in {RunKind.TRIGGERS: "is each skill picked?", RunKind.ANSWERS: "are the answers right?"}.items():
        only.add_argument(f"--{kind}", dest="only", action="store_const", const=kind, help=f"only: {words}")
    parser.add_argument("--compare", action="store_true", help="also answer without the skills, and with all pasted in")
    common.add_allow_scripts(parser)
    parser.add_argument("--html", metavar="FILE", type=Path, help="save a report for people")
    parser.add_argument("--junit", metavar="FILE", type=Path, help="save JUnit XML for CI")
    common.add_target(parser)
    common.add_json(parser)
    add_model_arguments(parser)


def run(options: Namespace) -> int:
    workspace, target = common.open_as_one_agent(options.paths, options.target)
    kinds = [options.only] if options.only else list(RunKind)
    tested = [Package(skill, target) for skill in workspace.ticked]
    work = [(kind, package) for kind in kinds for package in tested if _has_tests(kind, package)]
    if not work:
        files = " or ".join(_FILES[kind] for kind in kinds)
        raise StudioError(f"There are no tests to run. Add some on the window’s Tests page, or in a skill’s {files}.")
    home = workspace.settings.folder
    packages = gather(workspace.ticked, [home] if (home / WORKSPACE_FILE).is_file() else [], target)
    setup = Setup(packages, target, chosen_model(options), workspace.settings.agent.instructions)
    if not may_send(setup):
        return FOUND_PROBLEMS
    sheets: list[Scorecard] = []
    finished = False
    with suppress(KeyboardInterrupt):
        for kind, package in work:
            _run_one(kind, among_the_others(setup, package), package, options, sheets)
        finished = True
    _report(workspace.title, sheets, options)
    if not finished:
        return INTERRUPTED
    if any(sheet.count(Outcome.NOT_MEASURED) for sheet in sheets):
        return COULD_NOT_WORK
    return FOUND_PROBLEMS if any(sheet.count(Outcome.FAIL) for sheet in sheets) else SUCCESS


def _has_tests(kind: RunKind, package: Package) -> bool:
    if package.skill.unreadable:
        raise StudioError(package.skill.unreadable)
    sheet = scorecard_of(kind, package.skill)
    if waiting := sum(row.question.suggested for row in sheet.questions):
        common.remark(f"{package.name}: left out {counted(waiting, 'suggested question')} that nobody has kept yet.")
    return bool(sheet.rows)


def _run_one(kind: RunKind, setup: Setup, package: Package, options: Namespace, sheets: list[Scorecard]) -> None:
    """Adds its sheet to `sheets`, also if it is interrupted."""
    from studio.evals.runner import run_tests

    results, so_far = _IfPossible(), None
    before = next((run for run in results.last_two(package.skill.folder, kind) if run and run.measured_anything), None)

    def watch(run: Run, done: int, total: int) -> None:
        nonlocal so_far
        so_far = run
        if sys.stderr.isatty():
            print(f"\r{done} of {total}" if done < total else f"\r{'':20}\r", end="", file=sys.stderr, flush=True)

    try:
        asyncio.run(run_tests(kind, setup, package, results, watch, options.compare, options.allow_scripts))
    finally:
        sheets.append(scorecard_of(kind, package.skill, so_far, before))
    if not options.json:
        _show(sheets[-1])


def _show(sheet: Scorecard) -> None:
    common.say(f"{sheet.skill}: {TITLES[sheet.kind]} {sheet.summary}")
    for question, outcome, why in findings_of(sheet):
        if outcome in (Outcome.FAIL, Outcome.UNSURE):
            common.say(f"  {outcome}: {shortened(' '.join(question.split()), 100)}")
            common.say("\n".join(f"    {line}" for line in why.splitlines()))
    for totals in compare_modes(sheet):
        common.say(f"  {totals.way.words}. {'; '.join(f'{name}: {value}' for name, value in totals.figures.items())}")


def _report(title: str, sheets: Sequence[Scorecard], options: Namespace) -> None:
    if options.json:
        common.print_json(as_json(sheets))
    for problem in dict.fromkeys(problem for sheet in sheets for problem in sheet.problems):
        common.remark(f"not-measured: {problem}{' Add --allow-scripts.' * (problem == SCRIPTS_NOT_ALLOWED)}")
    for path, make in ((options.html, partial(as_html, title)), (options.junit, as_junit)):
        if path:
            with explained(f"save {path}"):
                path.parent.mkdir(parents=True, exist_ok=True)
                write_file(path, make(sheets))
