"""What dialogs share: a title, content and a row of buttons."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtWidgets import QDialog, QLayout, QPushButton, QWidget

from studio.errors import StudioError
from studio.ui.widgets.controls import button, label, line_edit
from studio.ui.widgets.keyboard import tab_as_it_reads
from studio.ui.widgets.layouts import STRETCH, Item, column, row
from studio.ui.widgets.messages import ask

_SCREEN_MARGIN = QSize(40, 60)


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str, width: int = 520, height: int = 0, dismiss: str = "Cancel") -> None:
        super().__init__(parent.window())
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.heading = label(title, "title", wrap=True)
        self.problem = label(role="error", wrap=True)
        self.problem.hide()
        self.dismiss_button = button(dismiss, self.reject)
        self.buttons = row(STRETCH, self.dismiss_button)
        self.setMinimumWidth(min(width, 480))
        self.resize(QSize(width, height).boundedTo(parent.screen().availableSize() - _SCREEN_MARGIN))

    def fill(self, *items: Item, grow: QWidget | QLayout | None = None) -> None:
        self.setLayout(column(self.heading, *items, self.problem, 4, self.buttons, margins=20, spacing=10, grow=grow))

    def event(self, event: QEvent) -> bool:
        handled = super().event(event)
        if event.type() is QEvent.Type.LayoutRequest and (layout := self.layout()):
            # Qt does not make a window taller for wrapped text that comes later, and would cut it off.
            self.resize(self.width(), max(self.height(), layout.totalMinimumHeightForWidth(self.width())))
        return handled

    def focusNextPrevChild(self, forwards: bool) -> bool:  # noqa: N802
        return tab_as_it_reads(self, forwards) or super().focusNextPrevChild(forwards)

    def add_button(
        self, text: str, act: Callable[[], object], primary: bool = True, closes: bool = True
    ) -> QPushButton:
        """Adds a button that calls `act`. If that cannot be done, the dialog stays open and says why."""

        def run() -> None:
            self.show_problem("")
            try:
                act()
            except StudioError as error:
                self.show_problem(str(error))
            else:
                if closes:
                    self.accept()

        added = button(text, run, "primary" if primary else "")
        self.buttons.addWidget(added)
        added.setDefault(primary)
        return added

    def show_problem(self, problem: object) -> None:
        self.problem.setText(str(problem))
        self.problem.setVisible(bool(str(problem)))


def ask_for_text(
    parent: QWidget, title: str, hint: str, start: str, confirm: str, act: Callable[[str], object]
) -> None:
    dialog, field = Dialog(parent, title, 460), line_edit(title, text=start)
    dialog.fill(label(hint, "muted", wrap=True), field)
    dialog.add_button(confirm, lambda: act(field.text().strip()))
    field.selectAll()
    dialog.open()


class LargeDialog(Dialog):
    """A dialog that takes a while to fill in. Once it is `touched`, Escape asks before it throws work away."""

    def __init__(self, parent: QWidget, title: str, width: int, height: int) -> None:
        super().__init__(parent, title, width, height)
        self.touched = False

    def touch(self) -> None:
        self.touched = True

    def reject(self) -> None:
        if self.touched:
            ask(self, "Close this, and lose what you entered here?", {"Close it": super().reject}, "Go back")
        else:
            super().reject()
