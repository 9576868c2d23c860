"""One answer in the chat: its steps, any question that waits for a yes, its words, its evidence and its files."""

import json
import shlex
from collections.abc import Callable
from functools import partial
from pathlib import Path, PurePosixPath

from PySide6.QtCore import QElapsedTimer, Qt, QTimer
from PySide6.QtWidgets import QFrame, QWidget

from studio.agent.steps import LOAD, READ, RUN, Approval, Reply, Step
from studio.documents.markdown.render import render
from studio.errors import explained
from studio.skill.titles import file_title
from studio.store.files import write_file
from studio.ui.chat.evidence import caution, evidence_widgets, mark_figures
from studio.ui.dialogs.file_pickers import pick_new_file
from studio.ui.dialogs.progress import run_with_progress
from studio.ui.state.context import WorkspaceContext
from studio.ui.widgets.containers import Fold, LazyPage
from studio.ui.widgets.controls import button, label, status_icon
from studio.ui.widgets.layouts import STRETCH, column, frame, row
from studio.ui.widgets.properties import with_role
from studio.ui.widgets.text_boxes import RichText, abridged, code_box
from studio.ui.widgets.theme import Theme
from studio.wording import counted, file_size, shortened

_REDRAW_MS, _TICK_MS = 60, 1000
_QUIET_SECONDS = 5


def bubble(text: str) -> QWidget:
    words = label(shortened(text, 4000), "bubble", wrap=True)
    words.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    words.setMinimumWidth(min(words.fontMetrics().horizontalAdvance(text[:100]) + 50, 250))
    return frame(row(40, STRETCH, words))


def _arguments(step: Step) -> str:
    given = step.arguments.get("args")
    if isinstance(given, list):
        return shlex.join(map(str, given))
    return json.dumps(given, ensure_ascii=False) if given else ""


class ApprovalCard(QFrame):
    def __init__(self, theme: Theme, approval: Approval, subject: str, decide: Callable[[bool], object]) -> None:
        super().__init__()
        step, is_script = approval.step, approval.step.tool == RUN
        items: list[QWidget] = [label(step.question_on(subject), "strong", wrap=True)]
        if is_script:
            items += [code_box("Arguments", shlex.join(approval.arguments), 6)] if approval.arguments else []
            safety = "It runs with no network, and sees only this skill’s files and those you attached."
            items.append(
                label(approval.obstacle or " ".join(filter(None, [safety, approval.download])), "hint", wrap=True)
            )
        if approval.source is not None:
            items.append(Fold(theme, "View the script", code_box("The script", approval.source)))
        yes = button("Run" if is_script else "Allow", partial(decide, True), "primary")
        self.no = button("Don’t run" if is_script else "Don’t allow", partial(decide, False))
        self.setLayout(column(*items, row(yes, self.no, STRETCH), margins=10, spacing=6))
        with_role(self, "notice")


class AnswerView(QFrame):
    def __init__(self, context: WorkspaceContext, question: str, title: str = "", is_earlier: bool = False) -> None:
        super().__init__()
        self._is_earlier = is_earlier
        self._context, self._question, self._theme = context, question, context.theme
        self._unsupported: tuple[str, ...] = ()
        self._text: list[str] = []
        self._steps, self._ending = column(spacing=0), column(spacing=6)
        self.words, self.status = RichText(self._theme, "Answer", fit=True), label("Working…", "hint", wrap=True)
        self.words.hide()
        self._finished = False
        self._card: ApprovalCard | None = None
        self._redraw = QTimer(self, singleShot=True, interval=_REDRAW_MS)
        self._redraw.timeout.connect(self._show_words)
        self._doing, self._earlier_ms, self._clock = "Working", 0, QElapsedTimer()
        self._ticker = QTimer(self, interval=_TICK_MS)
        self._ticker.timeout.connect(self._show_progress)
        self._clock.start()
        self._ticker.start()
        heading = [label(title, "section")] if title else []
        self.setLayout(column(*heading, self._steps, self.words, self._ending, self.status, spacing=4))
        self._theme.changed.connect(self._show_words)

    def show_status(self, doing: str) -> None:
        self._doing = doing
        self._show_progress()

    def _show_progress(self) -> None:
        if self._ticker.isActive():
            self.status.setText(f"{self._doing}…{_so_far((self._earlier_ms + self._clock.elapsed()) // 1000)}")

    def add_text(self, text: str) -> None:
        self._text.append(text)
        if not self._redraw.isActive():
            self._redraw.start()

    def _show_words(self) -> None:
        text = "".join(self._text)
        self.words.show_html(render(abridged(text if self._finished else _with_bold_closed(text))))
        if self._unsupported:
            mark_figures(self.words, self._theme, self._unsupported)
        self.words.setVisible(bool(self._text))

    def _subject(self, step: Step) -> str:
        if step.tool == LOAD:
            return self._context.session.title_of(step.skill)
        return file_title(step.subject) if step.tool == READ else step.subject

    def add_step(self, step: Step) -> None:
        given, summary = _arguments(step), step.summary_of(self._subject(step))
        if step.tool == LOAD and step.succeeded:
            summary = f"Picked {self._subject(step)}"
        content = LazyPage(lambda: code_box(summary, f"{given}\n\n{step.result}" if given else step.result, 12))
        icon = status_icon(self._theme, *(("good", "Done") if step.succeeded else ("error", "Not done")))
        self._steps.addLayout(
            row(
                column(4, icon, STRETCH, spacing=0),
                fold := Fold(self._theme, summary, content),
                spacing=0,
                grow=fold,
            )
        )
        if step.tool == LOAD and step.part:
            self._steps.addLayout(row(28, label(f"It is long, so the model read {step.part}.", "hint", wrap=True)))
        if self._text:
            self._text.append("\n\n")

    def ask(self, approval: Approval, decide: Callable[[bool], object]) -> None:
        def answer(approved: bool) -> None:
            self._drop_card()
            self._clock.start()  # The time that the author took is left out.
            self._earlier_ms = worked
            self._show_progress()
            decide(approved)

        worked = self._earlier_ms + self._clock.elapsed()
        self._card = ApprovalCard(self._theme, approval, self._subject(approval.step), answer)
        self._ending.addWidget(self._card)
        self.status.hide()

    def _drop_card(self) -> None:
        if self._card:
            self._card.hide()
            self._card.deleteLater()
            self._card = None
            self.status.show()

    def finish(self, reply: Reply) -> None:
        self._ticker.stop()
        self._text, self._unsupported, self._finished = [reply.answer], reply.evidence.unsupported, True
        self._show_words()
        self.status.hide()
        if not reply.steps and not reply.evidence.skills:
            self._steps.addWidget(caution(self._theme, "Picked no skill, so this answer is not from your skills."))
        for widget in evidence_widgets(self._context, self._question, reply, self._is_earlier):
            self._ending.addWidget(widget)
        for note in reply.notes:
            self._ending.addWidget(label(note, "hint", wrap=True))
        for path, data in reply.files.items():
            name = PurePosixPath(path).name
            save = partial(pick_new_file, self, "Save the file", name, partial(_save, self, data))
            self._ending.addLayout(
                row(button(f"Save {shortened(name, 30)} ({file_size(len(data))})…", save, "small"), STRETCH)
            )

    def fail(self, message: str) -> None:
        self._ticker.stop()
        self._drop_card()
        self._show_words()
        with_role(self.status, "error").setText(message)


def _so_far(seconds: int) -> str:
    minutes = f" {counted(seconds // 60, 'minute')}" if seconds >= 60 else ""
    return f"{minutes} {counted(seconds % 60, 'second')} so far" if seconds >= _QUIET_SECONDS else ""


def _with_bold_closed(text: str) -> str:
    """An answer that is still being written, without the marks of bold that has not ended yet."""
    text = text.rstrip("* ")
    return f"{text}**" if text.rpartition("\n")[2].count("**") % 2 else text


def _save(parent: QWidget, data: bytes, path: Path) -> None:
    def write(_: object) -> None:
        with explained(f"save {path.name}"):
            write_file(path, data)

    run_with_progress(parent, "Saving", write, writes=True)
