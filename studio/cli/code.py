"""The `code` command, which writes skills as Python or C#."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from studio.cli import FOUND_PROBLEMS, SUCCESS, common, export_gate
from studio.export import handover_target, write_export
from studio.export.code import LANGUAGES, inline_code, plan_code
from studio.skill.export_record import EXPORT_RECORD


def add_arguments(parser: ArgumentParser) -> None:
    export_gate.add_arguments(parser)
    parser.add_argument("--language", choices=LANGUAGES, default="python")
    form = parser.add_mutually_exclusive_group(required=True)
    form.add_argument("--out", type=Path, metavar="DIR", help="write a project for each skill into this folder")
    form.add_argument("--inline", action="store_true", help="print code to paste")


def run(options: Namespace) -> int:
    if not (export := export_gate.cleared(options, handover_target().id)):
        return FOUND_PROBLEMS
    language = LANGUAGES[options.language]
    if options.inline:
        for package in export.packages:
            code = inline_code(package.skill, language, options.accept)
            common.say(code.text)
            for note in code.notes:
                common.remark(f"{package.name}: {note}")
        return SUCCESS
    plan = plan_code(export, language, options.out)
    export_gate.list_names(export, common.say)
    for path in plan.losses():
        common.say(f"Removing {common.shown_path(plan.destination / path)}")
    write_export(export, plan, options.accept)
    for project in dict.fromkeys(path.partition("/")[0] for path in plan.outputs if path != EXPORT_RECORD):
        common.say(f"Wrote {common.shown_path(plan.destination / project)}")
    for note in plan.notes:
        common.say(note)
    return SUCCESS
