"""Asks a model for text, and shows it as a difference to accept or reject."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from studio.agent.setup import HeldBackError, Setup
from studio.errors import StudioError
from studio.skill.model import Skill
from studio.ui.chat.model_choice import ask_before_sending, with_model
from studio.ui.dialogs.comparing import compare
from studio.ui.dialogs.progress import wait_for
from studio.ui.look.differences import differences_html
from studio.ui.look.messages import tell
from studio.ui.model import Desk


class Proposal(NamedTuple):
    title: str
    is_description: bool


DRAFT = Proposal("A draft of the instructions", is_description=False)
DESCRIPTION = Proposal("A suggested description", is_description=True)


def propose(parent: QWidget, desk: Desk, proposal: Proposal) -> None:
    session = desk.session
    session.finishing_input.emit()
    draft, before, package = session.current, session.skill, session.package_of(session.current)

    def send(setup: Setup) -> None:
        async def work() -> tuple[Skill, str]:
            from studio.agent.drafting import draft_instructions, suggest_description  # Slow, so not on the UI thread.

            if proposal.is_description:
                after = await suggest_description(setup)
                return after, differences_html(before.description, after.description)
            after = await draft_instructions(setup)
            return after, differences_html(before.body, after.body)

        def show(after: Skill, differences: str) -> None:
            hint = f"{setup.model.title} wrote this and may be wrong, so read it first. You can edit it, or undo it."
            accept = partial(session.propose, draft, before, after)
            compare(parent, desk.theme, proposal.title, hint, differences, {"Accept": accept}).close_button.setText(
                "Reject"
            )

        def fail(error: StudioError) -> None:
            if isinstance(error, HeldBackError):
                ask_before_sending(parent, error, partial(send, replace(setup, may_send=setup.may_send | error.keys)))
            else:
                tell(parent, str(error))

        wait_for(parent, desk, f"{setup.model.title} is writing", work, lambda result: show(*result), fail)

    with_model(parent, desk, lambda model: send(Setup([package], session.target, model)))
