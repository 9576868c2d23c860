"""Which hosts take the open skill as it is, and what stops the others."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from studio.checks import Verdict, verdicts
from studio.skill.titles import skill_title
from studio.ui.dialogs.base import Dialog
from studio.ui.dialogs.progress import run_with_progress
from studio.ui.state.context import WorkspaceContext
from studio.ui.widgets.controls import button, label, status_icon, web_link
from studio.ui.widgets.layouts import STRETCH, column, frame, row, scrolling
from studio.ui.widgets.properties import named
from studio.wording import first_few

_MOST_REASONS = 3


def show_hosts(parent: QWidget, context: WorkspaceContext) -> None:
    run_with_progress(
        parent,
        "Checking",
        partial(verdicts, context.session.skill),
        lambda found: HostsDialog(parent, context, found).open(),
    )


class HostsDialog(Dialog):
    def __init__(self, parent: QWidget, context: WorkspaceContext, found: list[Verdict]) -> None:
        super().__init__(parent, f"Where {skill_title(context.session.skill)} can go", 720, 650, dismiss="Close")
        self._context = context
        taken = sum(not verdict.errors for verdict in found)
        hint = f"{taken} of {len(found)} take it as it is, going by their makers’ published rules. None was tried live."
        cards = scrolling(column(*map(self._card, found), STRETCH, spacing=4, margins=(0, 0, 6, 0)))
        self.fill(label(hint, "muted", wrap=True), cards, grow=cards)
        self.dismiss_button.setFocus()  # Or Enter would change the target.

    def _card(self, verdict: Verdict) -> QWidget:
        target, status = verdict.target, "error" if verdict.errors else "good"
        icon = status_icon(self._context.theme, status, "Refuses it" if verdict.errors else "Takes it")
        source = web_link(f"Rules, as of {target.checked}", target.source)
        use = named(button("Choose", partial(self._use, target.id), "small"), f"Make it for {target.title}")
        use.setEnabled(target is not self._context.session.target)
        reasons = first_few([finding.message for finding in verdict.errors], _MOST_REASONS)
        lines = column(*(label(reason, wrap=True) for reason in reasons), margins=(26, 0, 0, 0), spacing=2)
        top = row(icon, label(target.title, "strong"), STRETCH, source, use)
        return frame(column(top, *([lines] if reasons else []), margins=(10, 3, 8, 3), spacing=2), "card")

    def _use(self, target_id: str) -> None:
        self._context.saver.update_settings(lambda settings: replace(settings, target=target_id))
        self.accept()
