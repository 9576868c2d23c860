"""The `questions` command, which reads and writes the agent's questions, and reads a live agent's answers."""

import asyncio
from argparse import ArgumentParser, Namespace
from pathlib import Path

from studio.agent.models import Model
from studio.agent.setup import Setup, gather_packages
from studio.cli import FOUND_PROBLEMS, SUCCESS, common
from studio.cli.model_options import add_model_arguments, chosen_model, may_send
from studio.errors import StudioError
from studio.evals.exchange import export_questions, finder_for, import_questions
from studio.evals.grounds import excerpt_for
from studio.evals.live_results import LiveGrader, live_tally
from studio.evals.live_runs import LiveAgent
from studio.evals.live_sets import UNTRIED, SetFormat, write_test_set
from studio.evals.outcomes import Outcome
from studio.evals.rows import folders_by_label, with_changes
from studio.evals.sheet import QuestionSheet, read_sheet_file
from studio.skill.history import History
from studio.skill.history_versions import VersionKind
from studio.skill.saving import save_skill
from studio.skill.workspace import Workspace
from studio.targets import Target
from studio.wording import counted, shortened


def add_arguments(parser: ArgumentParser) -> None:
    common.add_paths(parser, several=False)
    direction = parser.add_mutually_exclusive_group(required=True)
    direction.add_argument(
        "--from",
        dest="source",
        type=Path,
        metavar="FILE",
        help="add the questions and answers in an .xlsx or .csv file, or grade a live agent's results",
    )
    direction.add_argument("--out", type=Path, metavar="FILE", help="write all questions to a file")
    parser.add_argument(
        "--format",
        choices=["sheet", *map(str, SetFormat)],
        default="sheet",
        help="what --out writes: a sheet, or a test set for Copilot Studio or for Microsoft's evaluation CLI",
    )
    parser.add_argument(
        "--judge", action="store_true", help="have a model judge the live answers that figures and words leave open"
    )
    add_model_arguments(parser)


def run(options: Namespace) -> int:
    workspace, target = common.open_as_one_agent(options.paths, None)
    if not workspace.ticked:
        raise StudioError(f"There are no ticked skills in {options.paths[0]}.")
    if options.source:
        sheet = read_sheet_file(options.source, folders_by_label(workspace.ticked))
        if sheet.replies:
            return _grade(sheet, LiveAgent(workspace, target), chosen_model(options) if options.judge else None)
        _import(sheet, workspace, target)
    elif options.format != "sheet":
        _write_test_set(options.out, SetFormat(options.format), workspace)
    else:
        count = export_questions(options.out, workspace.ticked, finder_for(workspace.ticked, target))
        common.say(f"Wrote {counted(count, 'question')} to {options.out}")
    return SUCCESS


def _write_test_set(path: Path, kind: SetFormat, workspace: Workspace) -> None:
    written = write_test_set(path, kind, workspace.ticked)
    for note in written.notes:
        common.remark(note)
    common.say(written.summary)
    last = "Read the results with: skill-studio questions PATH --from FILE"
    for number, step in enumerate([*kind.steps(str(path)), last], 1):
        common.say(f"{number}. {step}")
    common.say(UNTRIED)


def _grade(sheet: QuestionSheet, agent: LiveAgent, judge: Model | None) -> int:
    agent.history.follow(agent.workspace.skills)
    kept = agent.keep(sheet.replies)
    if judge:
        from studio.evals.live_judging import judge_live_answers

        setup = Setup(gather_packages(agent.workspace.ticked, [], agent.target), agent.target, judge, "")
        if not may_send(setup):
            return FOUND_PROBLEMS
        asyncio.run(judge_live_answers(agent, setup))
    graded = LiveGrader(finder_for(agent.workspace.ticked, agent.target)).results(agent)
    results = {row: graded[row] for row in kept.rows}
    for row, result in results.items():
        common.say(f"{result.label}: {row.folder.name}: {_line(row.question)}")
        if result.outcome is Outcome.PASS:
            continue
        lines = [result.words and f"The live agent said: “{_line(result.words, 200)}”", result.reason]
        if (passage := result.passage) and result.outcome is not Outcome.NOT_MEASURED:
            quoted = " ".join(excerpt_for(row, passage, 240).split())
            place = f"{passage.skill}/{passage.file}" + f":{passage.line}" * bool(passage.line)
            lines += [f"{place} says: “{quoted}”", result.change]
        for line in filter(None, lines):
            common.say(f"    {line}")
    for note in sheet.notes:
        common.remark(note)
    common.say(f"{kept.summary}\n{live_tally(results.values())}")
    return FOUND_PROBLEMS if any(result.outcome is Outcome.FAIL for result in results.values()) else SUCCESS


def _line(text: str, most: int = 100) -> str:
    return shortened(" ".join(text.split()), most)


def _import(sheet: QuestionSheet, workspace: Workspace, target: Target) -> None:
    skills, history = workspace.ticked, History()
    finder = finder_for(skills, target)
    plan = import_questions(sheet, skills, finder)
    gaining = {row.folder for _, row in plan.changes if row}  # Saved first, so that a moved row is never nowhere.
    pairs = zip(skills, with_changes(skills, plan.changes), strict=True)
    for before, after in sorted(pairs, key=lambda pair: pair[0].folder not in gaining):
        if after is not before:
            history.record(before, VersionKind.BEFORE)
            save_skill(before, after, workspace.root)
    if plan.changes:
        common.store_choices(workspace)
    for row in (row for _, row in plan.changes if row):
        grounds = finder.of_row(row)
        place = f" › {grounds.hedged(grounds.passage.heading)}" if grounds.passage and grounds.passage.heading else ""
        problem = f" [check: {grounds.problem}]" if grounds.problem else ""
        common.say(f"{row.folder.name}{place}: {_line(row.question)}{problem}")
    for note in (*finder.index.problems, *plan.notes):
        common.remark(note)
    common.say(plan.summary)
