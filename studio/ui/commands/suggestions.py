"""Asks a model for text, and shows it as a difference to accept or reject."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from studio.agent.models import Model
from studio.agent.setup import HeldBackError, Setup
from studio.errors import StudioError
from studio.skill.model import Skill
from studio.ui.dialogs.choices import compare
from studio.ui.dialogs.progress import run_with_progress
from studio.ui.models.choice import ask_before_sending, setup_of, with_model
from studio.ui.state.context import WorkspaceContext
from studio.ui.widgets.diff_html import markdown_differences
from studio.ui.widgets.messages import tell


def draft_it(parent: QWidget, context: WorkspaceContext) -> None:
    async def write(setup: Setup) -> Skill:
        from studio.agent.suggestions import draft_instructions  # Slow, so not on the UI thread.

        return await draft_instructions(setup)

    _propose(parent, context, "A draft of the instructions", write, lambda skill: skill.body)


def suggest_description(parent: QWidget, context: WorkspaceContext) -> None:
    async def write(setup: Setup) -> Skill:
        from studio.agent import suggestions

        return await suggestions.suggest_description(setup)

    _propose(parent, context, "A suggested description", write, lambda skill: skill.description)


def _propose(
    parent: QWidget,
    context: WorkspaceContext,
    title: str,
    write: Callable[[Setup], Awaitable[Skill]],
    part: Callable[[Skill], str],
) -> None:
    session = context.session
    session.finishing_input.emit()
    draft, before, package = session.current, session.skill, session.package_of(session.current)

    def send(model: Model) -> None:
        setup = replace(setup_of(context, model), packages=[package], instructions="")

        async def work(_: object) -> tuple[Skill, str]:
            after = await write(setup)
            return after, markdown_differences(part(before), part(after))

        def show(written: tuple[Skill, str]) -> None:
            after, differences = written
            hint = f"{model.title} wrote this and may be wrong, so read it first. You can edit it, or undo it."
            choices = {"Accept": partial(session.propose, draft, before, after)}
            compare(parent, context.theme, title, hint, differences, choices, dismiss="Reject")

        def fail(error: StudioError) -> None:
            if isinstance(error, HeldBackError):
                ask_before_sending(parent, context, model, error, send)
            else:
                tell(parent, str(error))

        run_with_progress(parent, f"{model.title} is writing", work, show, fail)

    with_model(parent, context, send)
