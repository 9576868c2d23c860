"""The `chat` command, which talks to an agent that has the skills."""

import asyncio
import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, count
from pathlib import Path

from studio.agent.attachments import read_attachment
from studio.agent.chat_log import ChatLog
from studio.agent.setup import Setup
from studio.agent.steps import AnswerEvidence, Approval, Listener, Reply
from studio.cli import FOUND_PROBLEMS, SUCCESS, common
from studio.cli.find import described
from studio.cli.model_options import add_model_arguments, chosen_model, may_send
from studio.errors import StudioError, explained
from studio.package import Package
from studio.package.details import shipped_instructions
from studio.skill.history import History
from studio.wording import listed


def add_arguments(parser: ArgumentParser) -> None:
    common.add_paths(parser, several=False)
    parser.add_argument(
        "--message", metavar="TEXT", help="ask this and stop; otherwise each line of input is a message"
    )
    parser.add_argument(
        "--attach", metavar="FILE", type=Path, action="append", default=[], help="send a file with the first message"
    )
    common.add_allow_scripts(parser)
    parser.add_argument("--out", metavar="DIR", type=Path, help="save the files that scripts make here")
    common.add_target(parser)
    common.add_json(parser)
    add_model_arguments(parser)


def run(options: Namespace) -> int:
    workspace, target = common.open_as_one_agent(options.paths, options.target)
    attachments = [read_attachment(path) for path in options.attach]
    packages = [Package(skill, target) for skill in workspace.ticked]
    setup = Setup(packages, target, chosen_model(options), shipped_instructions(workspace.settings.agent, target))
    if not may_send(setup):
        return FOUND_PROBLEMS

    from studio.agent.chat import Chat

    with suppress(StudioError):  # The chat says so if it cannot keep its record.
        History().follow(workspace.skills)
    chat, noted = Chat(ChatLog(workspace.root)), set[str]()
    for message in [options.message] if options.message is not None else _typed_messages():
        reply = asyncio.run(chat.ask(message, setup, _listener(options), attachments))
        attachments = []
        if options.json:
            common.print_json(reply.as_json() | reply.evidence.as_json())
        else:
            print()
            _explain(reply.evidence)
        for note in reply.notes:
            if note not in noted:
                common.remark(note)
        noted.update(reply.notes)
        _save_files(reply, options.out)
    return SUCCESS


def _listener(options: Namespace) -> Listener:
    async def approve(approval: Approval) -> bool:
        if approval.obstacle:
            common.remark(approval.obstacle)
        elif not options.allow_scripts:
            common.remark(f"The agent asked to run {approval.step.subject}. Add --allow-scripts to let it.")
        elif approval.download:
            common.remark(approval.download)
        return bool(options.allow_scripts)

    return Listener(
        on_text=lambda text: None if options.json else print(common.printable(text), end="", flush=True),
        on_step=lambda step: None if options.json else common.remark(f"[{step.summary}]"),
        approve=approve,
        approver="command line",
    )


def _explain(evidence: AnswerEvidence) -> None:
    for passage in evidence.sources:
        common.remark(f"From {described(passage)}")
    if not evidence.skills:
        common.remark("No skill was loaded, so this answer is not from your skills.")
    elif evidence.unsupported:
        common.remark(f"Not found in any passage: {listed(evidence.unsupported, 10)}.")
    if evidence.missed:
        common.remark(f"This seems to be answered in a skill that was not picked: {described(evidence.missed)}")


def _save_files(reply: Reply, folder: Path | None) -> None:
    for name, data in reply.files.items():
        if not folder:
            common.remark(f"A script made {name}. Add --out DIR to keep such files.")
            continue
        wanted = folder / name
        copies = (wanted.with_stem(f"{wanted.stem} ({number})") for number in count(2))
        path = next(path for path in chain([wanted], copies) if not os.path.lexists(path))
        with explained(f"save {path}"):
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:  # A script's choice of name must not replace one of the user's files.
                file.write(data)
        common.remark(f"Saved {path}")


def _typed_messages() -> Iterator[str]:
    while True:
        if sys.stdin.isatty():
            print("> ", end="", file=sys.stderr, flush=True)
        if not (line := sys.stdin.readline()):
            return
        if line.strip():
            yield line.strip()
