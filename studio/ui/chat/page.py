"""The Test chat tab."""

from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame

from studio.agent.models import GUIDANCE_NOTICE, Model
from studio.agent.setup import HeldBackError
from studio.agent.steps import Reply
from studio.errors import StudioError
from studio.ui.chat.composer import Composer
from studio.ui.chat.conversation import Conversation, Question
from studio.ui.chat.model_choice import ModelButton, ask_before_sending, ready_model, with_model
from studio.ui.chat.options import options_button
from studio.ui.chat.transcript import AnswerView, bubble
from studio.ui.look.keys import starts_at
from studio.ui.look.layouts import STRETCH, clear, column, row, scrolling
from studio.ui.look.widgets import button, label
from studio.ui.model import Desk
from studio.wording import counted


class ChatPage(QFrame):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self.conversation = Conversation(desk)
        self._last: tuple[Question, Reply] | None = None
        self._waiting: tuple[Question, AnswerView] | None = None
        self._warmed = False
        self._unanswered = column(spacing=10)
        """The last message until it has its answer. One that gets none makes way for the next."""
        self.about, self._trouble = label(role="hint", wrap=True), label(role="error", wrap=True)
        self._trouble.hide()
        self._messages = column(spacing=10)
        self._area = scrolling(column(self._messages, self._unanswered, STRETCH, spacing=10, margins=(16, 4, 14, 4)))
        self.composer = Composer(desk.theme, self._send_or_stop)
        self.again = button("Ask again with my changes", self._ask_again, "link")
        self.keep = button("Keep as a test", self._keep, "link")
        tools = row(ModelButton(desk), STRETCH, options_button(self.conversation), spacing=2)
        tools.addWidget(button("New chat", self._clear, "quiet"))
        top = column(tools, self.about, margins=(16, 12, 12, 2), spacing=6)
        links = row(self.again, self.keep, STRETCH)
        bottom = column(self._trouble, links, self.composer, margins=(16, 0, 16, 10), spacing=4)
        self.setLayout(column(top, self._area, bottom, spacing=4, grow=self._area))
        starts_at(self, self.composer.message)
        self.composer.message.submitted.connect(self._send)
        self.composer.message.textChanged.connect(self._warm)
        self._area.verticalScrollBar().rangeChanged.connect(self._follow_the_end)
        for signal in (desk.model.changed, desk.checker.reported):
            signal.connect(self._show_state)
        for signal in (desk.model.changed, desk.session.changed, desk.session.opened):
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
            [model.destination, GUIDANCE_NOTICE * model.guided, self._desk.model.remark]
            if model
            else ["No account is needed."]
        )
        self.about.setText(" ".join(filter(None, [f"The agent has the {ticked}.", *about])))
        self.composer.send.setText("Stop" if busy else "Send")
        for link in (self.again, self.keep):
            link.setVisible(bool(self._last) and not busy)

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
            with_model(self, self._desk, partial(self._ask, question))

    def _ask_again(self) -> None:
        if self._last:
            with_model(self, self._desk, partial(self._ask, Question(self._last[0].message, again=True)))

    def _keep(self) -> None:
        from studio.ui.testing.keeping import KeepDialog

        if self._last:
            KeepDialog(self, self._desk, self._last[0].message, self._last[1]).open()

    def _ask(self, question: Question, model: Model) -> None:
        self._desk.session.finishing_input.emit()
        clear(self._unanswered)
        self._trouble.hide()
        if not question.again:
            self._unanswered.addWidget(
                bubble("\n".join([question.message, *(f"Attached: {a.name}" for a in question.attachments)]))
            )
            self.composer.message.clear()
            self.composer.detach()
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
        if not question.again and not self.composer.message.text():
            self.composer.put_back(question)
        elif not question.again:  # The box is in use, so this is the only copy.
            self._keep_on_page()
        self._show_state()
        if isinstance(error, HeldBackError) and model:
            ask_before_sending(self, self._desk, model, error, partial(self._ask, question))
