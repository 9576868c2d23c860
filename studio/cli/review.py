"""The `review` command, which writes the Word copy for reviewers, or takes one back."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from studio.checks.rules import SKILL_RULES
from studio.cli import FOUND_PROBLEMS, SUCCESS, common
from studio.errors import StudioError
from studio.review.parts import texts_of
from studio.review.storage import ACCEPTED, add_returned, decide, feedback_on
from studio.review.suggestions import Suggestion, accept_undisputed
from studio.review.word.copies import check_destination, held_back, prepare_copy, read_copy, write_copy
from studio.skill.history import History
from studio.skill.history_versions import VersionKind
from studio.skill.ledger import workspace_ledger
from studio.skill.saving import history_may_fail, save_skill
from studio.skill.settings import update_settings
from studio.skill.workspace import Workspace
from studio.targets import Target
from studio.wording import counted


def add_arguments(parser: ArgumentParser) -> None:
    common.add_paths(parser, several=False)
    way = parser.add_mutually_exclusive_group(required=True)
    way.add_argument("--out", type=Path, metavar="FILE.docx", help="write the copy for reviewers")
    way.add_argument("--from", type=Path, dest="source", metavar="FILE.docx", help="take back a reviewed copy")
    parser.add_argument(
        "--accept-changes", action="store_true", help="with --from, make the changes that need no choice"
    )
    parser.add_argument(
        "--accept", action="append", default=[], metavar="RULE", help="with --out, send this rule's review items"
    )


def run(options: Namespace) -> int:
    if options.out and options.accept_changes:
        raise StudioError("--accept-changes goes with --from.")
    workspace, target = common.open_as_one_agent(options.paths, None)
    if options.out:
        return _send(workspace, target, options.out, options.accept)
    return _take_back(workspace, options.source, options.accept_changes)


def _send(workspace: Workspace, target: Target, path: Path, accepted_rules: list[str]) -> int:
    if unknown := set(accepted_rules) - {rule.id for rule in SKILL_RULES}:
        raise StudioError(f"There is no rule called “{unknown.pop()}”. Findings give theirs in square brackets.")
    check_destination(workspace, path)
    if undecided := held_back(workspace, target, accepted_rules):
        for skill, finding in undecided:
            place = common.shown_path(skill.folder if skill else workspace.settings.folder)
            common.remark(f"{place}: review: {finding.message} [{finding.rule}]")
        options = " ".join(sorted({f"--accept {finding.rule}" for _, finding in undecided}))
        common.remark(f"Nothing was written. To send the review items as they are, add {options}.")
        return FOUND_PROBLEMS
    write_copy(workspace, prepare_copy(workspace, target, accepted_rules), path)
    common.say(f"Wrote {common.shown_path(path)}, with {counted(len(workspace.ticked), 'skill')}.")
    return SUCCESS


def _take_back(workspace: Workspace, path: Path, accept_changes: bool) -> int:
    ledger, returned = workspace_ledger(workspace), read_copy(workspace, path)
    _, summary = add_returned(ledger, returned.comments, returned.suggestions, texts_of(workspace))
    common.say(f"{path.name} has {summary}")
    own = {(one.anchor, one.new) for one in returned.suggestions}
    waiting = [one for one in feedback_on(workspace).waiting if (one.anchor, one.new) in own]
    if not waiting:
        return SUCCESS
    if not accept_changes:
        common.say("Accept or reject the suggestions in the window, or add --accept-changes.")
        return SUCCESS
    decide(ledger, accepted := _accepted(workspace, waiting), ACCEPTED)
    common.say(f"Accepted {counted(len(accepted), 'change')}.")
    if left := len(waiting) - len(accepted):
        common.say(f"Left {left:,} for you to choose in the window: those words have been changed in another way too.")
    return FOUND_PROBLEMS if left else SUCCESS


def _accepted(workspace: Workspace, suggestions: list[Suggestion]) -> list[Suggestion]:
    changed, accepted = accept_undisputed(workspace, suggestions)
    history = History()
    for before, after in zip(workspace.skills, changed.skills, strict=True):
        if before != after:
            history.record(before, VersionKind.BEFORE)
            saved = save_skill(before, after, workspace.root)
            with history_may_fail():
                history.record(saved.on_disk)
    if (agent := changed.settings.agent) != workspace.settings.agent:
        update_settings(workspace.settings.folder, lambda settings: replace(settings, agent=agent))
    return accepted
