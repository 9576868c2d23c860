"""Applies a finding's fix as one undo step, asking first where it needs the author."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from studio.checks.finding import Comparison, Fix
from studio.documents.merge import Clash, HeadingPath
from studio.progress import Progress
from studio.skill.changes import changed_paths
from studio.skill.fitter import Excerpt, Proposal, with_parts_moved
from studio.skill.history import History
from studio.skill.joining import JoinedText, can_be_joined, joined_from_history
from studio.skill.model import Skill
from studio.skill.saving import history_may_fail
from studio.ui.dialogs.base import Dialog
from studio.ui.dialogs.choices import compare
from studio.ui.dialogs.erasing import erase_copies
from studio.ui.dialogs.file_pickers import pick_files
from studio.ui.dialogs.join_dialog import JoinDialog, Joining, joining_of
from studio.ui.dialogs.progress import run_with_progress
from studio.ui.preview.markdown_view import MarkdownView
from studio.ui.state.context import WorkspaceContext
from studio.ui.state.session import hold_for_undo
from studio.ui.widgets.controls import label
from studio.ui.widgets.diff_html import file_differences, skill_differences
from studio.ui.widgets.layouts import column, frame, row
from studio.ui.widgets.lists import TickList
from studio.ui.widgets.text_boxes import abridged
from studio.ui.widgets.theme import Theme


def offer_fix(parent: QWidget, context: WorkspaceContext, fix: Fix) -> None:
    context.session.finishing_input.emit()
    draft, before = context.session.current, context.session.skill

    def apply(change: Callable[[Skill], Skill], show_first: bool = False) -> None:
        def work(progress: Progress) -> tuple[Skill, str]:
            after = hold_for_undo(before, change(before))
            return after, skill_differences(before, after) if show_first and changed_paths(before, after) else ""

        def finish(after: Skill, differences: str) -> None:
            def accept() -> None:
                context.session.propose(draft, before, after)
                if fix.erasure:
                    erase_copies(parent.window(), context, draft, fix.erasure)

            if differences:
                also = " It is also erased from the history and from test chats." if fix.erasure else ""
                hint = f"This is what will change.{also} You can undo it{' in the skill' if also else ''}."
                compare(parent, context.theme, fix.label, hint, differences, {"Apply": accept})
            else:
                accept()

        run_with_progress(parent, fix.label, work, lambda result: finish(*result))

    def choose_between(comparison: Comparison, differences: str) -> None:
        choices = {choice.label: partial(offer_fix, parent, context, choice) for choice in comparison.fixes}
        compare(parent, context.theme, fix.label, comparison.hint, differences, choices)

    def join(comparison: Comparison, joining: Joining) -> None:
        def keep(texts: dict[str, str]) -> None:
            if comparison.joining:
                offer_fix(parent, context, comparison.joining(texts))
            else:
                path = comparison.path
                apply(lambda skill: skill.with_text_of(path, texts[path]).with_files({comparison.copy: None}))

        only = zip(reversed(joining.names), comparison.fixes, strict=True)
        others = {f"Only {name}": partial(offer_fix, parent, context, choice) for name, choice in only}
        JoinDialog(parent, context.theme, joining, keep, others).open()

    if write := fix.write:
        saver = context.saver
        saver.after_saving(lambda: saver.disk.run(lambda _: write(), lambda _: saver.rescan(), writes=True))
    elif versions := fix.comparison:

        def read(progress: Progress) -> Callable[[], None]:
            found = versions(before)
            if joining := _joining(found, context.session.history, draft.saved.folder):
                return partial(join, found, joining)
            differences = file_differences(found.path, found.first, found.second)
            return partial(choose_between, found, differences or "<p>No difference in their text was found.</p>")

        run_with_progress(parent, fix.label, read, lambda show: show())
    elif with_file := fix.with_file:
        pick_files(
            parent, fix.label.rstrip("…"), lambda paths: apply(lambda skill: with_file(skill, paths[0])), several=False
        )
    elif propose := fix.proposal:

        def move(parts: list[Excerpt]) -> None:
            apply(lambda skill: with_parts_moved(skill, parts))

        def choose(proposal: Proposal) -> None:
            FitDialog(parent, context.theme, proposal, move).open()

        run_with_progress(parent, fix.label, lambda progress: propose(before), choose)
    else:
        apply(fix.apply, fix.needs_decision)


def _joining(versions: Comparison, history: History, folder: Path) -> Joining | None:
    """None for a file, unless this computer's history holds the text that both versions were made from."""
    if versions.details is not None:
        texts = [_joined_detail(title, *wordings) for title, wordings in versions.details.items()]
        return joining_of(texts, ("the version in use", "the other version"))
    if not versions.copy or not can_be_joined(versions.path):
        return None
    earlier, shareable = [], []
    with history_may_fail(), suppress(OSError):
        written = min((folder / path).stat().st_mtime for path in (versions.path, versions.copy))
        earlier, shareable = history.texts_of(folder, versions.path), history.texts_of(folder, versions.path, written)
    if not (both := joined_from_history(versions.path, earlier, shareable, versions.first, versions.second)):
        return None
    names = ("the original", "the copy")
    if versions.second in earlier:
        names = ("the other version", "your version")
    elif versions.first in earlier:
        names = ("your version", "the other version")
    return joining_of([both], names)


def _joined_detail(title: str, ours: str, theirs: str) -> JoinedText:
    """No history tells who changed it, so the author chooses unless only one version has it."""
    if ours and theirs:
        return JoinedText(title, ours, theirs, [Clash("", ours, theirs)], [HeadingPath(title)])
    return JoinedText(title, ours, theirs, [ours or theirs], [])


class FitDialog(Dialog):
    def __init__(
        self, parent: QWidget, theme: Theme, proposal: Proposal, move: Callable[[list[Excerpt]], object]
    ) -> None:
        super().__init__(parent, "Make it fit", 860, 540)
        self._proposal = proposal
        self.parts = TickList("Sections to move", whole_row=False)
        self.parts.show_entries(
            (str(n), _described(part), part in proposal.suggested) for n, part in enumerate(proposal.parts)
        )
        text = MarkdownView(theme, "The section’s text")
        self.outcome = label(role="strong")
        hint = (
            "Each ticked section moves to a reference file and leaves a link, which the agent follows when it needs to."
        )
        self.parts.setFixedWidth(400)
        card = frame(column(text, margins=4), "card")
        both = row(self.parts, card, grow=card)
        self.fill(label(f"{hint} No word is lost.", "muted", wrap=True), both, self.outcome, grow=both)
        self._move = self.add_button("Move the ticked sections", lambda: move(self._chosen()))
        self.parts.ticked.connect(self._show_outcome)
        self.parts.currentRowChanged.connect(lambda number: text.set_text(abridged(proposal.parts[number].text)))
        self.parts.currentRowChanged.connect(lambda: text.scroll_to(0, 0))
        self.parts.setCurrentRow(proposal.parts.index(proposal.suggested[0]) if proposal.suggested else 0)
        self._show_outcome()

    def _chosen(self) -> list[Excerpt]:
        return [self._proposal.parts[int(number)] for number in self.parts.ticked_ids]

    def _show_outcome(self) -> None:
        chosen = self._chosen()
        verdict = "That fits." if self._proposal.fits(chosen) else "That is still too long."
        self.outcome.setText(f"About {self._proposal.size_after(chosen).characters:,} characters stay. {verdict}")
        self._move.setEnabled(bool(chosen))


def _described(part: Excerpt) -> str:
    more = f" and {len(part.later_titles)} more" if part.later_titles else ""
    return f"{part.title}{more}  ({len(part.text):,} characters)"
