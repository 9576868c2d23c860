"""The `advertise` command, which prints what an agent is always told."""

from argparse import ArgumentParser, Namespace

from studio.agent.prompt_formats import DEFAULT_FORMAT, FORMATS, pasted_tokens
from studio.cli import FOUND_PROBLEMS, SUCCESS, common
from studio.package import Package


def add_arguments(parser: ArgumentParser) -> None:
    common.add_paths(parser, several=False)
    parser.add_argument("--format", choices=FORMATS, default=DEFAULT_FORMAT, help="whose wording to print")
    common.add_target(parser)


def run(options: Namespace) -> int:
    from studio.agent.provider import StagingFolder, view_of

    workspace, target = common.open_as_one_agent(options.paths, options.target)
    view = view_of(StagingFolder(), [Package(skill, target) for skill in workspace.ticked], target)
    if view.offered:
        chosen = FORMATS[options.format]
        common.say(chosen.text(view))
        common.remark(
            f"About {chosen.tokens_per_request(view):,} tokens go with every request. "
            f"Pasting every skill into the prompt would take about {pasted_tokens(view):,}."
        )
        for remark in chosen.remarks(view):
            common.remark(remark)
    for omission in view.omitted:
        common.remark(f"Left out {omission.name}: {omission.reason}")
    return FOUND_PROBLEMS if view.omitted else SUCCESS
