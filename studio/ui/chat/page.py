"""The Test chat tab."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QMenu, QPushButton

from studio.agent.attachments import Attachment, read_attachment
from studio.agent.models import GUIDANCE_NOTICE, Model
from studio.agent.setup import HeldBackError
from studio.agent.steps import Reply
from studio.errors import StudioError
from studio.skill.model import ChangedError
from studio.ui.chat.conversation import ChatMessage, Conversation, EarlierAgent
from studio.ui.chat.transcript import AnswerView, bubble
from studio.ui.dialogs.file_pickers import pick_files, pick_folder, pick_new_file
from studio.ui.dialogs.progress import run_with_progress
from studio.ui.models.choice import ModelButton, ask_before_sending, with_model
from studio.ui.state.context import WorkspaceContext
from studio.ui.widgets.controls import button, icon_button, label
from studio.ui.widgets.keyboard import starts_at
from studio.ui.widgets.layouts import STRETCH, clear, column, frame, row, scrolling
from studio.ui.widgets.messages import ask
from studio.ui.widgets.properties import literal, named
from studio.ui.widgets.text_boxes import GrowingText
from studio.ui.widgets.theme import Theme
from studio.wording import counted, listed, shortened


class ChatPage(QFrame):
    def __init__(self, context: WorkspaceContext, earlier: EarlierAgent | None = None) -> None:
        """It asks the skills as they are now, unless it is given an `earlier` agent."""
        super().__init__()
        self._context, self._earlier = context, earlier
        self.conversation = Conversation(self, context, earlier)
        self._last: tuple[ChatMessage, Reply] | None = None
        self._waiting: tuple[ChatMessage, AnswerView] | None = None
        self._warmed = False
        self._unanswered = column(spacing=10)
        """The last message until it has its answer. One that gets none makes way for the next."""
        self.about, self._trouble = label(role="hint", wrap=True), label(role="error", wrap=True)
        self._trouble.hide()
        self._messages = column(spacing=10)
        self._area = scrolling(column(self._messages, self._unanswered, STRETCH, spacing=10, margins=(16, 4, 14, 4)))
        self.composer = Composer(context.theme, self._send_or_stop)
        self.again = button("Ask again with my changes", self._ask_again, "link")
        self.keep = button("Keep as a test…", self._keep, "link")
        tools = row(ModelButton(context), STRETCH, *([] if earlier else [options_button(self.conversation)]), spacing=2)
        tools.addWidget(button("New chat", self._clear, "quiet"))
        top = column(tools, self.about, margins=(16, 12, 12, 8), spacing=6)
        links = row(self.again, self.keep, STRETCH)
        bottom = column(self._trouble, links, self.composer, margins=(16, 0, 16, 10), spacing=4)
        self.setLayout(column(frame(top, "ruled"), self._area, bottom, spacing=4, grow=self._area))
        starts_at(self, self.composer.message)
        self.composer.message.submitted.connect(self._send)
        self.composer.message.textChanged.connect(self._warm)
        self.composer.message.installEventFilter(self)
        self._area.verticalScrollBar().rangeChanged.connect(self._follow_the_end)
        for signal in (context.model.changed, context.checker.reported):
            signal.connect(self._show_state)
        for signal in (context.model.changed, context.session.changed, context.session.opened):
            signal.connect(self._cool)
        context.session.erased.connect(self._clear)
        self._end = 0
        self._show_state()

    def showEvent(self, event: QShowEvent) -> None:
        self._show_state()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The chat stands beside the page from the start, so a model starts only once the author turns to it."""
        if event.type() is QEvent.Type.FocusIn:
            self._warm()
        return False

    def _cool(self) -> None:
        self._warmed = False
        self._trouble.hide()

    def _show_trouble(self, error: StudioError) -> None:
        self._trouble.setText(str(error))
        self._trouble.show()

    def _warm(self) -> None:
        if not self._warmed and (model := self._context.model.chosen):
            self._warmed = True
            self.conversation.warm(model, self._show_trouble)

    def _follow_the_end(self, _: int, end: int) -> None:
        """Scrolls to the newest words, unless the author has scrolled up to read."""
        bar = self._area.verticalScrollBar()
        if bar.value() >= self._end - 20:
            bar.setValue(end)
        self._end = end

    def _show_state(self) -> None:
        session, model, busy = self._context.session, self._context.model.chosen, self.conversation.busy
        ticked = sum(draft.skill.choices.ticked for draft in session.drafts)
        about = (
            [model.destination, GUIDANCE_NOTICE * model.guided, self._context.model.remark]
            if model
            else ["No account is needed."]
        )
        asked = f"The agent has {counted(ticked, 'ticked skill')}." if ticked else "The agent has no ticked skill."
        if self._earlier:
            asked = f"You are asking {self._earlier.name}, not your skills as they are now."
        self.about.setText(" ".join(filter(None, [asked, *about])))
        self.composer.send.setText("Stop" if busy else "Send")
        for link in (self.again, self.keep):
            link.setVisible(bool(self._last) and not busy and not self._earlier)

    def _clear(self) -> None:
        self.conversation.forget()
        self._last = self._waiting = None
        clear(self._messages)
        clear(self._unanswered)
        self.composer.detach()

    def _send_or_stop(self) -> None:
        if self.conversation.busy:
            self.conversation.stop()
            self._fail(StudioError("Stopped."))
        else:
            self._send()

    def _send(self) -> None:
        if (question := self.composer.question).message and not self.conversation.busy:
            with_model(self, self._context, partial(self._ask, question))

    def _ask_again(self) -> None:
        if self._last:
            with_model(self, self._context, partial(self._ask, ChatMessage(self._last[0].message, again=True)))

    def _keep(self) -> None:
        from studio.ui.evals.keep_dialog import KeepDialog

        if self._last:
            dialog = KeepDialog(self, self._context, self._last[0].message, self._last[1])
            dialog.kept.connect(self._add_remark)
            dialog.open()

    def _add_remark(self, text: str) -> None:
        self._messages.addWidget(label(text, "hint", wrap=True))

    def _ask(self, question: ChatMessage, model: Model) -> None:
        self._context.session.finishing_input.emit()
        clear(self._unanswered)
        self._trouble.hide()
        if not question.again:
            self._unanswered.addWidget(
                bubble("\n".join([question.message, *(f"Attached: {a.name}" for a in question.attachments)]))
            )
            self.composer.message.clear()
            self.composer.detach()
        title = f"From {self._earlier.name}" if self._earlier else "With your changes" * question.again
        answer = AnswerView(self._context, question.message, title, is_earlier=bool(self._earlier))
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
        """Shows the error, and puts the message back into the box so that it need not be typed again."""
        if not self._waiting:
            return
        (question, answer), self._waiting = self._waiting, None
        answer.fail(str(error))
        if not question.again and not self.composer.message.text():
            self.composer.put_back(question)
        elif not question.again:  # The box is in use, so this is the only copy.
            self._keep_on_page()
        self._show_state()
        if isinstance(error, ChangedError):
            self._context.saver.rescan()
        if isinstance(error, HeldBackError) and model:
            ask_before_sending(self, self._context, model, error, partial(self._ask, question))


def options_button(conversation: Conversation) -> QPushButton:
    options, folders = button("Options", role="quiet"), conversation.more_folders
    options.setMenu(menu := QMenu(options))

    def save(path: Path) -> None:
        run_with_progress(options, "Saving", lambda _: conversation.trace.save(path), writes=True)

    def erase() -> None:
        work = partial(run_with_progress, options, "Erasing", lambda _: conversation.trace.clear(), writes=True)
        ask(options, "Erase the record of this agent’s chats?", {"Erase": work})

    def fill() -> None:
        menu.clear()
        switch = menu.addAction("Ask me before every step")
        switch.setCheckable(True)
        switch.setChecked(conversation.ask_for_all)
        switch.toggled.connect(partial(setattr, conversation, "ask_for_all"))
        menu.addAction("Add a folder of other skills…", lambda: pick_folder(options, "Other skills", folders.append))
        for folder in folders:
            menu.addAction(literal(f"Stop using {folder.name}"), partial(folders.remove, folder))
        menu.addSeparator()
        menu.addAction("Save the record of these chats…", lambda: pick_new_file(options, "Save", "chats.jsonl", save))
        menu.addAction("Erase the record of these chats…", erase)

    menu.aboutToShow.connect(fill)
    return options


class Composer(QFrame):
    """Where a message is typed, and files are attached to it."""

    def __init__(self, theme: Theme, send_or_stop: Callable[[], object]) -> None:
        super().__init__()
        self._attachments: dict[str, Attachment] = {}
        self.message = GrowingText("Message", "Ask as one of your colleagues would…", lines=(2, 6))
        self.send = button("Send", send_or_stop, "primary")
        self._attached = named(button("", self.detach, "quiet"), "Remove the attached files")
        attach = icon_button(theme, "attach", "Attach a file", partial(pick_files, self, "Attach files", self._read))
        self.setLayout(column(self.message, row(attach, self._attached, STRETCH, self.send), spacing=4))
        self.detach()

    @property
    def question(self) -> ChatMessage:
        return ChatMessage(self.message.text().strip(), tuple(self._attachments.values()))

    def put_back(self, question: ChatMessage) -> None:
        self.message.insertPlainText(question.message)
        self._attach(question.attachments)

    def detach(self) -> None:
        self._attachments.clear()
        self._attach(())

    def _read(self, paths: list[Path]) -> None:
        run_with_progress(self, "Attaching", lambda progress: list(map(read_attachment, paths)), self._attach)

    def _attach(self, attachments: Iterable[Attachment]) -> None:
        self._attachments |= {attachment.name: attachment for attachment in attachments}
        self._attached.setText(literal(shortened(listed(list(self._attachments)), 28) + "  ✕"))
        self._attached.setVisible(bool(self._attachments))
