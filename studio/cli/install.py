"""The `install` command, which copies skills to a coding agent."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from studio.cli import FOUND_PROBLEMS, SUCCESS, common, export_gate
from studio.export import handover_target
from studio.export.install import AGENT_FOLDERS, plan_install, skills_folder, write_install
from studio.wording import listed


def add_arguments(parser: ArgumentParser) -> None:
    export_gate.add_arguments(parser)
    parser.add_argument("--into", type=Path, required=True, metavar="DIR", help="a project, or your home folder")
    parser.add_argument(
        "--agent", choices=AGENT_FOLDERS, default="agents", help=f"picks from {', '.join(AGENT_FOLDERS.values())}"
    )
    parser.add_argument("--replace", action="store_true", help="replace copies that differ")


def run(options: Namespace) -> int:
    if not (export := export_gate.cleared(options, handover_target().id)):
        return FOUND_PROBLEMS
    install = plan_install(export, skills_folder(options.into.absolute(), AGENT_FOLDERS[options.agent]))
    for skill in install.replaced:
        for difference in skill.differences:
            common.say(f"{difference.change}: {skill.name}/{difference.path}\n{difference.lines}".rstrip("\n"))
    if install.replaced and not options.replace:
        names = listed([skill.name for skill in install.replaced])
        common.remark(f"Nothing was installed, because it would replace {names}. To go ahead, add --replace.")
        return FOUND_PROBLEMS
    export_gate.list_names(export, common.say)
    write_install(install, options.accept)
    for skill in install.skills:
        outcome = "Installed" if skill.is_new else "Replaced" if skill.differences else "Already up to date:"
        common.say(f"{outcome} {common.shown_path(install.plan.destination / skill.name)}")
    return SUCCESS
