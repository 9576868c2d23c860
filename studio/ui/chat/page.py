"""The Test chat tab."""

from functools import partial
from pathlib import Path

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QMenu

from studio.agent.attachments import Attachment, read_attachment
from studio.agent.models import GUIDANCE_NOTICE, Model
from studio.agent.setup import HeldBackError
from studio.agent.steps import Reply
from studio.errors import StudioError
from studio.ui.chat.conversation import Conversation, Question
from studio.ui.chat.model_choice import ModelButton, ask_before_sending, ready_model, with_model
from studio.ui.chat.transcript import AnswerView, bubble
from studio.ui.dialogs.progress import run_with_progress
from studio.ui.dialogs.system import pick_files, pick_folder, pick_new_file
from studio.ui.look.keys import starts_at
from studio.ui.look.layouts import STRETCH, clear, column, row, scrolling
from studio.ui.look.marking import literal
from studio.ui.look.messages import ask
from studio.ui.look.texts import GrowingText
from studio.ui.look.widgets import button, icon_button, label
from studio.ui.model import Desk
from studio.ui.testing.hooks import keep_as_test
from studio.wording import counted, listed, shortened


class ChatPage(QFrame):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self.conversation = Conversation(desk)
        self._attachments: list[Attachment] = []
        self._last: tuple[Question, Reply] | None = None
        self._waiting: tuple[Question, AnswerView] | None = None
        self._warmed = False
        self._unanswered = column(spacing=10)
        """The last message until it has its answer. One that gets none makes way for the next."""
        self.about, self._trouble = label(role="hint", wrap=True), label(role="error", wrap=True)
        self._trouble.hide()
        self._messages = column(spacing=10)
        self._area = scrolling(column(self._messages, self._unanswered, STRETCH, spacing=10, margins=(16, 4, 14, 4)))
        self.message = GrowingText("Message", "Ask as one of your colleagues would…", lines=(2, 6))
        self.again = button("Ask again with my changes", self._ask_again, "link")
        self.keep = button("Keep as a test", self._keep, "link")
        self.attached = button("", self._detach, "quiet")
        self.send = button("Send", self._send_or_stop, "primary")
        options = button("Options", role="quiet")
        options.setMenu(menu := QMenu(options))
        menu.aboutToShow.connect(partial(self._fill_options, menu))
        attach = icon_button(
            desk.theme, "attach", "Attach a file", partial(pick_files, self, "Attach files", self._attach)
        )
        top = column(
            row(ModelButton(desk), STRETCH, options, button("New chat", self._clear, "quiet"), spacing=2),
            self.about,
            margins=(16, 12, 12, 2),
            spacing=6,
        )
        bottom = column(
            self._trouble,
            row(self.again, self.keep, STRETCH),
            self.message,
            row(attach, self.attached, STRETCH, self.send),
            margins=(16, 0, 16, 10),
            spacing=4,
        )
        self.setLayout(column(top, self._area, bottom, spacing=4, grow=self._area))
        starts_at(self, self.message)
        self.message.submitted.connect(self._send)
        self.message.textChanged.connect(self._warm)
        self._area.verticalScrollBar().rangeChanged.connect(self._follow_the_end)
        for signal in (desk.session.model_changed, desk.checker.reported):
            signal.connect(self._show_state)
        for signal in (desk.session.model_changed, desk.session.changed, desk.session.opened):
            signal.connect(self._cool)
        desk.session.erased.connect(self._clear)
        self._end = 0
        self._show_state()

    def showEvent(self, event: QShowEvent) -> None:
        self._show_state()
        self._warm()

    def _cool(self) -> None:
        self._warmed = False
        self._trouble.hide()

    def _show_trouble(self, error: StudioError) -> None:
        self._trouble.setText(str(error))
        self._trouble.show()

    def _warm(self) -> None:
        if not self._warmed and (model := ready_model(self._desk)):
            self._warmed = True
            self.conversation.warm(model, self._show_trouble)

    def _follow_the_end(self, _: int, end: int) -> None:
        """Unless the author has scrolled up to read."""
        bar = self._area.verticalScrollBar()
        if bar.value() >= self._end - 20:
            bar.setValue(end)
        self._end = end

    def _show_state(self) -> None:
        session, model, busy = self._desk.session, ready_model(self._desk), self.conversation.busy
        ticked = counted(sum(draft.skill.choices.ticked for draft in session.drafts), "ticked skill")
        about = (
            [model.destination, GUIDANCE_NOTICE * model.guided, session.model_remark]
            if model
            else ["No account is needed."]
        )
        self.about.setText(" ".join(filter(None, [f"The agent has the {ticked}.", *about])))
        self.send.setText("Stop" if busy else "Send")
        for link in (self.again, self.keep):
            link.setVisible(bool(self._last) and not busy)
        self.attached.setText(
            literal(shortened(listed([attachment.name for attachment in self._attachments]), 28) + "  ✕")
        )
        self.attached.setAccessibleName("Remove the attached files")
        self.attached.setVisible(bool(self._attachments))

    def _fill_options(self, menu: QMenu) -> None:
        conversation = self.conversation
        menu.clear()
        switch = menu.addAction("Ask me before loading and reading too")
        switch.setCheckable(True)
        switch.setChecked(conversation.ask_for_all)
        switch.toggled.connect(partial(setattr, conversation, "ask_for_all"))
        menu.addAction(
            "Add a folder of other skills…",
            lambda: pick_folder(self, "Other skills for the agent", conversation.more_folders.append),
        )
        for folder in conversation.more_folders:
            menu.addAction(literal(f"Stop using {folder.name}"), partial(conversation.more_folders.remove, folder))
        menu.addSeparator()
        menu.addAction(
            "Save the record of these chats…",
            lambda: pick_new_file(self, "Save the record", "chats.jsonl", self._save_trace),
        )
        menu.addAction(
            "Clear the record…",
            lambda: ask(self, "Erase the record of this workspace’s chats?", {"Erase": conversation.trace.clear}),
        )

    def _save_trace(self, path: Path) -> None:
        run_with_progress(self, "Saving", lambda progress: self.conversation.trace.save(path), lambda _: None)

    def _attach(self, paths: list[Path]) -> None:
        def add(read: list[Attachment]) -> None:
            self._attachments = list({each.name: each for each in (*self._attachments, *read)}.values())
            self._show_state()

        run_with_progress(self, "Attaching", lambda progress: [read_attachment(path) for path in paths], add)

    def _detach(self) -> None:
        self._attachments = []
        self._show_state()

    def _clear(self) -> None:
        self.conversation.forget()
        self._last = self._waiting = None
        clear(self._messages)
        clear(self._unanswered)
        self._detach()

    def _send_or_stop(self) -> None:
        if self.conversation.busy:
            self.conversation.stop()
            self._fail(StudioError("Stopped."))
        else:
            self._send()

    def _send(self) -> None:
        if self.message.text().strip() and not self.conversation.busy:
            with_model(
                self, self._desk, partial(self._ask, Question(self.message.text().strip(), tuple(self._attachments)))
            )

    def _ask_again(self) -> None:
        if self._last:
            with_model(self, self._desk, partial(self._ask, Question(self._last[0].message, again=True)))

    def _keep(self) -> None:
        if self._last:
            keep_as_test(self, self._desk, self._last[0].message, self._last[1])

    def _ask(self, question: Question, model: Model) -> None:
        self._desk.session.finishing_input.emit()
        clear(self._unanswered)
        self._trouble.hide()
        if not question.again:
            self._unanswered.addWidget(
                bubble("\n".join([question.message, *(f"Attached: {a.name}" for a in question.attachments)]))
            )
            self.message.clear()
            self._attachments = []
        answer = AnswerView(self._desk.theme, "With your changes" if question.again else "")
        self._unanswered.addWidget(answer)
        self._waiting, self._end = (question, answer), 0
        self.conversation.ask(question, model, answer, self._finish, partial(self._fail, model=model))
        self._show_state()

    def _finish(self, reply: Reply) -> None:
        if self._waiting:
            self._waiting[1].finish(reply)
            self._keep_on_page()
            self._last, self._waiting = (self._waiting[0], reply), None
        self._show_state()

    def _keep_on_page(self) -> None:
        while item := self._unanswered.takeAt(0):
            self._messages.addItem(item)

    def _fail(self, error: StudioError, model: Model | None = None) -> None:
        """The message goes back into the box, so that it need not be typed again."""
        if not self._waiting:
            return
        (question, answer), self._waiting = self._waiting, None
        answer.fail(str(error))
        if not question.again and not self.message.text():
            self.message.insertPlainText(question.message)
            self._attachments = list(question.attachments)
        elif not question.again:  # The box is in use, so this is the only copy.
            self._keep_on_page()
        self._show_state()
        if isinstance(error, HeldBackError) and model:
            ask_before_sending(self, error, partial(self._send_anyway, question, model, error.keys))

    def _send_anyway(self, question: Question, model: Model, keys: frozenset[str]) -> None:
        self.conversation.may_send[model] = self.conversation.may_send.get(model, frozenset()) | keys
        self._ask(question, model)
