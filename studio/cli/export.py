"""The `export` command, which writes a target's packages."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from studio.cli import FOUND_PROBLEMS, SUCCESS, common, export_gate
from studio.export import Export, write_export
from studio.export.contents import sensitivity_labels, with_contents_sheet
from studio.export.plan import ExportPlan
from studio.export.steps import DETAILS_FILE, pasted_details, upload_steps
from studio.package.details import naming_advice
from studio.releases.approvals import approval_warning
from studio.releases.uploads import Uploads
from studio.review.items import open_items, tally
from studio.skill.export_record import EXPORT_RECORD
from studio.skill.paths import is_own_record


def add_arguments(parser: ArgumentParser) -> None:
    export_gate.add_arguments(parser)
    common.add_target(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder to write into")
    parser.add_argument("--contents-sheet", action="store_true", help="also write a page that lists all that ships")
    parser.add_argument("--release", type=int, metavar="N", help="export an earlier release again; status lists them")


def run(options: Namespace) -> int:
    if not (export := export_gate.cleared(options, options.target, options.release)):
        return FOUND_PROBLEMS
    plan = export.plan(options.out)
    if options.contents_sheet:
        plan = with_contents_sheet(plan, export, options.accept)
    for package in export.packages:
        for path, label in sensitivity_labels(package).items():
            common.say(f"Sensitivity label of {package.name}/{path}: {label}")
        for item in package.left_out:
            if not is_own_record(item.path):
                common.say(f"Left out {package.name}/{item.path}: {item.reason}.")
    export_gate.list_names(export, common.say)
    for path in plan.losses():
        common.say(f"Removing {common.shown_path(plan.destination / path)}")
    result = write_export(export, plan, options.accept)
    for path, output in plan.outputs.items():
        if output is not None and path != EXPORT_RECORD:
            verb = "Unchanged:" if path in result.unchanged else "Wrote"
            common.say(f"{verb} {common.shown_path(plan.destination / path)}")
    if result.problem:
        common.remark(f"warning: {result.problem}")
    if options.release is None and (items := open_items(export.workspace)):
        common.remark("\n  ".join([f"warning: Still open: {tally(items)}.", *(item.line for item in items)]))
    if plan.uploads and (unapproved := approval_warning(export.workspace, plan.uploads.snapshot)):
        common.remark(f"warning: {unapproved}")
    if plan.uploads:
        common.say("\n".join(_next_steps(export, plan, plan.uploads)))
    return SUCCESS


def _next_steps(export: Export, plan: ExportPlan, uploads: Uploads) -> Iterator[str]:
    target = uploads.target
    yield from ["", *(uploads.summary if uploads.live else ()), *plan.notes]
    if not (steps := upload_steps(uploads)):
        return
    yield "Next:"
    for number, step in enumerate(steps, 1):
        yield f"{number}. {step.title}{'. ' * bool(step.title)}{step.text}"
    if details := [detail for detail in pasted_details(uploads) if detail.has_changed or not uploads.live]:
        yield from ["", f"To paste into the agent, and also in {DETAILS_FILE}:"]
    for detail in details:
        yield from ["", f"{detail.title}{' (changed since the release)' * detail.has_changed}:", *detail.texts]
    if "instructions" in target.details and not uploads.snapshot.agent.instructions.strip():
        advice = naming_advice("", export.shipped.skills)
        yield from ["", f"The agent has no instructions yet. {advice} To add such, run “fix” with --name-skills."]
    if not uploads.live:
        yield from ["", "What can stand in the way:", *(f"- {need}" for need in target.before_upload)]
    yield from ["", target.untried, "Once it is live, run “release”. The next export then says only what to change."]
