"""What the agent sees, from the real provider: in plain words, or as the exact text of each stage."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QApplication, QComboBox, QFrame, QPlainTextEdit, QTextEdit

from studio.agent.prompt_formats import DEFAULT_FORMAT, FORMATS, pasted_tokens
from studio.documents.text import estimated_tokens, utf16_length
from studio.package import Package
from studio.targets import Target
from studio.ui.agent_summary import summary_html
from studio.ui.state.context import WorkspaceContext
from studio.ui.tasks import Worker
from studio.ui.widgets.containers import Fold
from studio.ui.widgets.controls import button, label
from studio.ui.widgets.keyboard import starts_at
from studio.ui.widgets.layouts import STRETCH, column, frame, row, scrolling
from studio.ui.widgets.properties import named, with_role
from studio.ui.widgets.text_boxes import RichText, abridged, code_box
from studio.wording import counted, first_few

if TYPE_CHECKING:
    from studio.agent.provider import AgentView, StagingFolder

_AFTER_TYPING_MS = 300
_MOST_LISTED = 20
_BUILT_ON_THE_FRAMEWORK = ("agent-framework", "mcp")
_NOT_SHOWN = "Not shown: it is large, or not text."


def _about(tokens: int) -> str:
    return f"about {counted(round(tokens, -1 if tokens > 100 else 0), 'token')}"


class StageCard(QFrame):
    def __init__(self, context: WorkspaceContext, title: str, hint: str) -> None:
        super().__init__()
        self.size_note, self.hint = label(role="hint"), label(hint, "hint", wrap=True)
        self.box = code_box(title, most_lines=15)
        self.text = ""
        self.fold = Fold(context.theme, title, frame(column(self.hint, self.box, spacing=4)), "fold", self.size_note)
        self.setLayout(column(self.fold, margins=(8, 6, 10, 8)))
        with_role(self, "card")

    def show_text(self, text: str, note: str) -> None:
        self.size_note.setText(note)
        self.box.setVisible(bool(text))
        if text != self.text:
            position, self.text = self.box.verticalScrollBar().value(), text
            self.box.setPlainText(abridged(text))
            self.box.verticalScrollBar().setValue(position)


class AgentViewPage(QFrame):
    def __init__(self, context: WorkspaceContext) -> None:
        super().__init__()
        self._context, self._session = context, context.session
        self._worker = Worker(self)
        self._stage: StagingFolder | None = None
        self.view: AgentView | None = None
        self._stale = True
        self._soon = QTimer(self, singleShot=True, interval=_AFTER_TYPING_MS)
        self.format = with_role(named(QComboBox(), "Kind of agent"), "small")
        for key, form in FORMATS.items():
            self.format.addItem(form.title, key)
        self.status = label("Working out what the agent is told…", "muted", wrap=True)
        self.omitted = label(wrap=True)
        self._omitted_card = frame(
            column(label("The agent does not get", "strong"), self.omitted, margins=10), "notice"
        )
        self._omitted_card.hide()
        self.cards = [
            StageCard(context, "1 · Always", "The agent chooses a skill from this alone."),
            StageCard(
                context, "2 · Once it picks this skill", "The whole of the instructions, and a list of the files."
            ),
            StageCard(context, "3 · Files it may read", "One at a time, and only if it decides to."),
            StageCard(context, "4 · Scripts it may ask to run", "It sees what a script prints, not the script."),
        ]
        self.cards[0].fold.set_open(True)
        self.costs = label(role="hint", wrap=True)
        copy = button("Copy", lambda: QApplication.clipboard().setText(self.cards[0].text), "small")
        self.summary = RichText(context.theme, "In plain words", fit=True)
        self._exact = frame(column(row(self.format, STRETCH, copy), *self.cards, self.costs))
        self._exact.hide()
        self._switch = button("Show the exact text", self._switch_view, "link")
        views = (self.status, self._omitted_card, self.summary, self._exact)
        cards = scrolling(column(*views, STRETCH, margins=(16, 0, 16, 12)))
        self.setLayout(column(row(STRETCH, self._switch, margins=(16, 8, 16, 0)), cards, spacing=2, grow=cards))
        starts_at(self, self._switch)
        context.theme.changed.connect(self._show)
        self.format.currentIndexChanged.connect(self._show)
        self._soon.timeout.connect(self._ask)
        for signal in (
            context.session.changed,
            context.session.opened,
            context.session.listed,
            context.session.settings_changed,
        ):
            signal.connect(self._outdate)
        context.session.erased.connect(self._drop_copies)

    def showEvent(self, event: QShowEvent) -> None:
        self._ask()

    def _drop_copies(self) -> None:
        def drop(_: object) -> None:
            self._stage = None  # Its folder goes with it.

        self._outdate()
        self._worker.run(drop, lambda _: self._ask(), writes=True)

    def _switch_view(self) -> None:
        exact = self._exact.isHidden()
        self._exact.setVisible(exact)
        self.summary.setVisible(not exact)
        self._switch.setText("Show it in plain words" if exact else "Show the exact text")
        self._show()

    def _outdate(self) -> None:
        self._stale = True
        self._soon.start()

    def _ask(self) -> None:
        session = self._session
        if self._stale and self.isVisible() and not self._worker.busy:
            self._stale = False
            focus = session.package_of(session.draft) if session.draft else None
            packages, target = session.ticked_packages(), session.target
            self._worker.run(lambda _: self._view_of(packages, target, focus), self._receive, self._fail)

    def _fail(self, error: Exception) -> None:
        self.status.setText(str(error))
        self.status.show()
        self._ask()

    def _view_of(self, packages: list[Package], target: Target, focus: Package | None) -> "AgentView":
        from studio.agent.provider import StagingFolder, view_of

        self._stage = self._stage or StagingFolder()
        return view_of(self._stage, packages, target, focus)

    def _receive(self, view: "AgentView") -> None:
        self.view = view
        self._show()
        self._ask()

    def _show(self) -> None:
        if not (view := self.view):
            return
        session, form = self._session, FORMATS[self.format.currentData()]
        unticked = session.draft and not session.skill.choices.ticked
        self.status.setText("This skill is not ticked, so the agent does not get it." if unticked else "")
        self.status.setVisible(bool(unticked))
        omitted = [*(f"{session.title_of(item.name)}: {item.reason}" for item in view.omitted), *form.remarks(view)]
        self.omitted.setText("\n".join(first_few(omitted, _MOST_LISTED)))
        self._omitted_card.setVisible(bool(omitted))
        if self._exact.isHidden():
            focus = session.package_of(session.draft) if session.draft else None
            self.summary.show_html(summary_html(view, focus))
        else:
            self._show_exact(view)

    def _show_exact(self, view: "AgentView") -> None:
        session, form = self._session, FORMATS[self.format.currentData()]
        on_framework = session.target.id in _BUILT_ON_THE_FRAMEWORK
        self.format.setItemText(0, FORMATS[DEFAULT_FORMAT].title if on_framework else "As in the test chat")
        always, loaded, files, scripts = self.cards
        always.show_text(form.text(view), f"{_about(form.tokens_per_request(view))}, all skills")
        self._mark_own_entry(always.box)
        skill = view.skill
        text = "" if not skill else form.loaded(session.package_of(session.current)) if form.loaded else skill.loaded
        loaded.show_text(text, _about(estimated_tokens(text)) if text else "not loaded")
        resources, names = (skill.resources, skill.scripts) if skill else ((), ())
        tokens = sum(estimated_tokens(resource.text or "") for resource in resources)
        listing = "\n\n".join(f"── {r.name} ──\n{_NOT_SHOWN if r.text is None else r.text}" for r in resources)
        files.show_text(listing, counted(len(resources), "file") + (f", {_about(tokens)}" if tokens else ""))
        scripts.show_text("\n".join(names), counted(len(names), "script"))
        self.costs.setText(
            f"Pasting every skill into the prompt instead would take {_about(pasted_tokens(view))} each time. "
            "A token is about three quarters of a word. Microsoft 365 does not publish its own wording."
        )

    def _mark_own_entry(self, box: QPlainTextEdit) -> None:
        text, name = box.toPlainText(), self._session.skill.folder.name if self._session.draft else ""
        at = max(text.find(f"<name>{name}</name>"), text.find(f"<name>\n{name}\n"))
        marks = []
        if at >= 0:
            cursor, style, mark = QTextCursor(box.document()), QTextCharFormat(), QTextEdit.ExtraSelection()
            cursor.setPosition(utf16_length(text[: text.find("</skill>", at) + len("</skill>")]))
            cursor.setPosition(utf16_length(text[: text.rfind("<skill>", 0, at)]), QTextCursor.MoveMode.KeepAnchor)
            style.setBackground(self._context.theme.colour("selected"))
            mark.cursor, mark.format = cursor, style
            marks = [mark]
        box.setExtraSelections(marks)
