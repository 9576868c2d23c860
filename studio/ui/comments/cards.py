"""The card of one comment or suggestion, and the box in which the author writes one."""

import getpass
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from html import escape

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QLabel, QLayout, QPushButton, QWidget

from studio.errors import StudioError
from studio.review.comments import Comment, Remark
from studio.review.items import NO_NAME, ReviewItem, quoted_words
from studio.review.suggestions import Fit, Suggestion
from studio.skill.dates import spelled_out
from studio.ui.state.context import WorkspaceContext
from studio.ui.tasks import Failed
from studio.ui.widgets.controls import button, label, line_edit
from studio.ui.widgets.layouts import STRETCH, clear, column, frame, row
from studio.ui.widgets.properties import named, tip, with_role
from studio.ui.widgets.text_boxes import GrowingText
from studio.wording import listed, shortened

_LONGEST_SHOWN = 10_000
_LONGEST_WORD = 24
_Send = Callable[[Remark, Callable[[], object], Failed], object]


class RemarkBox(QFrame):
    """Enter sends what was typed, and Escape gives it up."""

    closed = Signal()

    def __init__(self, context: WorkspaceContext, what: str, verb: str, send: _Send) -> None:
        super().__init__()
        self._preferences, self._send = context.preferences, send
        self.box = GrowingText(what, f"{what}…", lines=(2, 10))
        self._name, self._problem = line_edit("Your name", "Your name"), label(role="error", wrap=True)
        self._name.setToolTip(tip("Your name, as colleagues will see it"))
        self._problem.hide()
        cancel, submit = button("Cancel", self._close, "link"), button(verb, self._submit, "small")
        self._buttons = row(STRETCH, cancel, submit, spacing=4)
        self._signature = frame(row(label("From", "hint"), self._name, spacing=6))
        self.setLayout(column(self.box, self._signature, self._problem, self._buttons, spacing=4))
        self.box.submitted.connect(self._submit)
        self._name.returnPressed.connect(self._submit)
        self._is_sending = False

    def begin(self) -> None:
        self._name.setText(self._preferences.get("author", "") or _login())
        self.show()
        self.box.setFocus()

    def _submit(self) -> None:
        text, name = self.box.text().strip(), self._name.text().strip()
        if not text or not name:
            (self._name if text else self.box).setFocus()
        elif not self._is_sending:
            self._is_sending = True
            self._preferences.set(author=name)
            self._send(Remark(name, datetime.now(UTC), text), self._close, self._refuse)

    def _refuse(self, error: StudioError) -> None:
        self._is_sending = False
        self._problem.setText(str(error))
        self._problem.show()

    def _close(self) -> None:
        self._is_sending = False
        self.closed.emit()
        self.box.clear()
        self._problem.hide()
        self.hide()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self._close() if event.key() == Qt.Key.Key_Escape else super().keyPressEvent(event)


class CorrectionBox(RemarkBox):
    """For rewording or deleting a remark, which keeps its name and date."""

    def __init__(self, context: WorkspaceContext, comment: Comment, remark: Remark) -> None:
        correct = partial(context.comments.correct, comment, remark)
        super().__init__(context, "Correction", "Save", lambda new, then, failed: correct(new.text, then, failed))
        self._buttons.insertWidget(0, button("Delete", partial(correct, "", self._close, self._refuse), "link"))
        self._signature.hide()
        self.box.insertPlainText(remark.text)


def _login() -> str:
    with suppress(OSError, KeyError):
        return getpass.getuser()
    return ""


class CommentCard(QFrame):
    def __init__(self, context: WorkspaceContext, parent: QWidget, item: ReviewItem) -> None:
        super().__init__(parent)
        self._context, self._comments, self.item = context, context.comments, item
        self._content = column(spacing=3)
        self._composer: RemarkBox | None = None
        self._correction: RemarkBox | None = None
        self._whole = column(self._content, margins=(10, 7, 8, 4), spacing=4)
        self.setLayout(self._whole)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        context.theme.changed.connect(self._fill)
        self._fill()

    @property
    def is_in_use(self) -> bool:
        """Whether it has the focus or an unfinished answer, and so must stay."""
        focused = self.window().focusWidget()
        is_writing = any(box and not box.isHidden() for box in (self._composer, self._correction))
        return bool(is_writing or (focused and self.isAncestorOf(focused)))

    def show_item(self, item: ReviewItem, is_current: bool) -> None:
        with_role(self, "current_comment" if is_current else "comment" if item.is_open else "summary")
        is_alike, self.item = replace(self.item, spot=item.spot) == item, item
        if not is_alike:
            self._fill()

    def _fill(self) -> None:
        item, subject = self.item, self.item.subject
        if (focused := self.window().focusWidget()) and isinstance(focused, QPushButton) and self.isAncestorOf(focused):
            self.setFocus()  # Its button is about to go.
        clear(self._content)
        named(self, f"{'Comment' if item.fit is None else 'Suggestion'} by {item.author}: {item.gist}")
        lines, choices = self._comment(subject) if isinstance(subject, Comment) else self._suggestion(subject)
        if not item.is_open:
            lines.append(label("Resolved" if item.fit is None else "Rejected", "section"))
            choices = {"Reopen": partial(self._comments.set_open, subject, True)}
        buttons = [button(text, act, "link") for text, act in choices.items()]
        for each in buttons:
            each.installEventFilter(self)
        for line in (*lines, row(*buttons, STRETCH, spacing=4)):
            self._content.addLayout(line) if isinstance(line, QLayout) else self._content.addWidget(line)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The second half of a double click would fall on the card that has moved up into the first one's place."""
        return event.type() is QEvent.Type.MouseButtonDblClick

    def _comment(self, comment: Comment) -> tuple[list[QWidget | QLayout], dict[str, Callable[[], object]]]:
        lines: list[QWidget | QLayout] = [_byline(comment.remark.author, comment.remark.when)]
        if self.item.is_adrift:
            words = shortened(quoted_words(comment.anchor), 200)
            lines.append(_words(f"This was about words that are no longer here: “{words}”", "hint"))
        lines += self._said(comment, comment.remark)
        for answer in comment.answers:
            byline = _byline(answer.author, answer.when)
            said = column(byline, *self._said(comment, answer), margins=(0, 5, 0, 0), spacing=3)
            lines.append(frame(said, "bottom"))
        return lines, {"Reply": self._answer, "Resolve": partial(self._comments.set_open, comment, False)}

    def _said(self, comment: Comment, remark: Remark) -> list[QWidget | QLayout]:
        words = _words(remark.text)
        if not self.item.is_open or not remark.author or remark.author != self._context.preferences.get("author", ""):
            return [words]
        line = row(words, edit := button("Edit", partial(self._correct, comment, remark), "link"), grow=words)
        line.setAlignment(edit, Qt.AlignmentFlag.AlignTop)
        return [line]

    def _correct(self, comment: Comment, remark: Remark) -> None:
        if self._correction:
            self._correction.hide()
            self._correction.deleteLater()
        self._correction = CorrectionBox(self._context, comment, remark)
        self._correction.closed.connect(self.setFocus)
        self._whole.addWidget(self._correction)
        self._correction.begin()

    def _suggestion(self, one: Suggestion) -> tuple[list[QWidget | QLayout], dict[str, Callable[[], object]]]:
        item, reject = self.item, partial(self._comments.set_open, one, False)
        choices: dict[str, Callable[[], object]] = {"Accept": partial(self._comments.accept, item), "Reject": reject}
        notes = []
        if all(words.change == "same" for words in item.words):
            notes.append("Only the formatting would change.")
        if item.fit is Fit.LOST:
            notes.append("These words are no longer here, so it cannot be accepted.")
            del choices["Accept"]
        elif item.fit is Fit.CLASHES:
            was = shortened(quoted_words(one.anchor), 200)
            is_doubtful = item.spot.may_be_twin or item.spot.part != one.anchor.part
            why = (
                "This may not be the line that was meant."
                if is_doubtful
                else "The text here has changed since this was suggested."
            )
            notes.append(why + f" It said “{was}”." * bool(was))
            choices = dict(zip(("Use theirs", "Keep mine"), choices.values(), strict=True))
        if item.rivals:
            names = listed([shortened(name, 30) for name in item.rivals])
            notes.append(f"There is another suggestion for these words, from {names}. Choose one.")
        return [_byline(one.author, one.when), self._change(), *(_words(note, "hint") for note in notes)], choices

    def _change(self) -> QLabel:
        """Struck out and underlined, as well as coloured."""
        colour, parts = self._context.theme.colour, list[str]()
        for change, text in self.item.words:
            tag = {"removed": "s", "added": "u"}.get(change)
            words = escape(_breakable(text)).replace("\n", "<br>")
            if tag:
                ground, ink = colour(change).name(), colour("good" if tag == "u" else "error").name()
                gap = " " * (tag == "u" and any(part.endswith("</s>") for part in parts[-1:]))  # Or 5 to 10 reads 510.
                words = f'{gap}<{tag} style="background: {ground}; color: {ink}">{words}</{tag}>'
            parts.append(words)
        shown = _words("")
        shown.setTextFormat(Qt.TextFormat.RichText)
        shown.setText("".join(parts))
        return named(shown, self.item.gist)

    def _answer(self) -> None:
        if not self._composer and isinstance(comment := self.item.subject, Comment):
            self._composer = RemarkBox(self._context, "Reply", "Send", partial(self._comments.answer, comment))
            self._composer.closed.connect(self.setFocus)
            self._whole.addWidget(self._composer)
        if self._composer:
            self._composer.begin()


def _byline(author: str, when: datetime | None) -> QLayout:
    name, day = _words(shortened(" ".join(author.split()) or NO_NAME), "strong"), ""
    with suppress(OverflowError, ValueError, OSError):  # Word writes the year 1900 for no date.
        if when and (local := when.astimezone()).year > 1970:
            day = spelled_out(local.date(), short=True, with_this_year=False)
    return row(name, label(day, "hint"), grow=name)


def _words(text: str, role: str = "") -> QLabel:
    words = label(_breakable(text), role, wrap=True)
    words.setMinimumWidth(1)
    return words


def _breakable(text: str) -> str:
    """A label would cut off a long word, such as an address, where it could not break the line."""
    return re.sub(rf"\S{{{_LONGEST_WORD}}}(?=\S)", "\\g<0>\u200b", shortened(text, _LONGEST_SHOWN))
