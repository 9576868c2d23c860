"""What `export`, `code` and `install` share: errors and undecided review items hold skills back."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable

from studio.checks.finding import Severity
from studio.cli import common
from studio.errors import StudioError
from studio.export import Export, prepare_export
from studio.export.names import named_files, naming_lines
from studio.importer.source_changes import changed_or_missing
from studio.releases.live import numbered_release
from studio.skill.ledger import workspace_ledger


def add_arguments(parser: ArgumentParser) -> None:
    common.add_paths(parser)
    parser.add_argument("--accept", action="append", default=[], metavar="RULE", help="ship this rule's review items")


def cleared(options: Namespace, target_id: str | None, release: int | None = None) -> Export | None:
    """The checked export, or None, having said why, if the skills are held back."""
    workspace, target = common.open_as_one_agent(options.paths, target_id)
    earlier = None if release is None else numbered_release(workspace_ledger(workspace), target.id, release)
    export = prepare_export(workspace, target, release=earlier, with_fixes=False)
    _refuse_unknown(set(options.accept) - {finding.rule for finding in export.report.all_findings})
    for line in common.finding_lines(export.report):
        common.remark(line)
    for stale in changed_or_missing(export.shipped.skills):
        common.remark(f"warning: {stale.message}")
    if not (blocking := export.report.blocking(options.accept)):
        return export
    reviews = sorted({f"--accept {finding.rule}" for finding in blocking if finding.severity is Severity.REVIEW})
    hint = f" To ship the review items as they are, add {' '.join(reviews)}." if reviews else ""
    common.remark(f"Nothing was written: {common.tally([export.report])}.{hint}")
    return None


def list_names(export: Export, say: Callable[[str], object]) -> None:
    for line in naming_lines(named_files(export.packages)):
        say(line)


def _refuse_unknown(rule_ids: set[str]) -> None:
    if rule_ids:
        from studio.checks.rules import AGENT_RULES, SKILL_RULES  # Slow to load, and a cached check does without.

        if unknown := rule_ids - {rule.id for rule in SKILL_RULES} - {rule.id for rule in AGENT_RULES}:
            raise StudioError(f"There is no rule called “{unknown.pop()}”. Findings give theirs in square brackets.")
