"""The `fix` command, which applies the fixes that need no decision."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from studio.checks import check_workspace
from studio.checks.autofix import fixed
from studio.cli import COULD_NOT_WORK, FOUND_PROBLEMS, SUCCESS, common
from studio.cli.check import print_reports
from studio.errors import StudioError
from studio.export.names import named_files, without_names
from studio.package import Package
from studio.package.details import with_skills_named
from studio.skill.history import History
from studio.skill.history_versions import VersionKind
from studio.skill.model import Skill
from studio.skill.saving import save_skill
from studio.skill.settings import Settings, update_settings
from studio.skill.workspace import open_paths, open_workspace
from studio.targets import Target, load_target
from studio.wording import counted


def add_arguments(parser: ArgumentParser) -> None:
    common.add_paths(parser)
    common.add_target(parser)
    parser.add_argument(
        "--make-it-fit", action="store_true", help="also move sections of over-long instructions into reference files"
    )
    parser.add_argument(
        "--name-skills",
        action="store_true",
        help="also list the skills in the agent's instructions, or update the list",
    )
    parser.add_argument(
        "--remove-names", action="store_true", help="also take people's names and folders out of files' properties"
    )


def run(options: Namespace) -> int:
    reports, all_saved = [], True
    for workspace in open_paths(options.paths):
        target = load_target(options.target or workspace.settings.target)
        skills = list(workspace.skills)
        for number, skill in enumerate(skills):
            try:
                skills[number] = _fix(skill, target, workspace.root, options.make_it_fit)
                if options.remove_names:
                    skills[number] = _remove_names(skills[number], target, workspace.root)
            except StudioError as error:
                common.remark(f"{common.shown_path(skill.folder)}: {error}")
                all_saved = False
        workspace = replace(workspace, skills=tuple(skills))
        if options.name_skills:
            workspace = replace(workspace, settings=_name_skills(workspace.settings.folder, target))
        reports.append(check_workspace(workspace, target))
        common.store_choices(workspace)
    print_reports(reports)
    if not options.make_it_fit and any(f.rule == "characters" for report in reports for f in report.all_findings):
        common.say("To move sections of over-long instructions into reference files, add --make-it-fit.")
    if not all_saved:
        return COULD_NOT_WORK
    return FOUND_PROBLEMS if any(report.blocking() for report in reports) else SUCCESS


def _name_skills(folder: Path, target: Target) -> Settings:
    skills = open_workspace(folder).ticked  # All of them, though the command may name only some.

    def change(settings: Settings) -> Settings:
        named = with_skills_named(settings.agent.instructions, skills, target.limits.agent_instructions)
        return replace(settings, agent=replace(settings.agent, instructions=named))

    settings = update_settings(folder, change)
    common.say(f"The agent’s instructions name its {counted(len(skills), 'skill')}.")
    return settings


def _remove_names(skill: Skill, target: Target, root: Path) -> Skill:
    removal = without_names(skill, [named.path for named in named_files([Package(skill, target)])])
    place = common.shown_path(skill.folder)
    for refusal in removal.refusals:
        common.remark(f"{place}: {refusal}")
    if not removal.cleaned:
        return skill
    History().record(skill, VersionKind.BEFORE)
    saved = save_skill(skill, removal.skill, root).on_disk
    for path in removal.cleaned:
        common.say(f"{place}: took the names out of {path}")
    return saved


def _fix(skill: Skill, target: Target, root: Path, make_it_fit: bool) -> Skill:
    in_use = (skill.folder / ".git").exists() or Path.cwd().is_relative_to(skill.folder)
    result = fixed(skill, target, make_it_fit, may_move=not in_use)
    place = common.shown_path(skill.folder)
    for refusal in result.refusals:
        common.remark(f"{place}: {refusal}")
    if not result.applied:
        return skill
    history = History()
    history.record(skill, VersionKind.BEFORE)
    saved = save_skill(skill, result.skill, root).on_disk
    if saved.folder != skill.folder:
        history.follow_rename(skill.folder, saved.folder)
    for finding, fix in result.applied:
        common.say(f"{place}: fixed: {finding.message} ({fix.label})")
    if saved.folder != skill.folder:
        common.say(f"{place} is now {common.shown_path(saved.folder)}")
    return saved
