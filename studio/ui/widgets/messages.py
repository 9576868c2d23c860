"""Telling the author something, or asking, in a small box."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QMessageBox, QWidget

from studio.errors import StudioError
from studio.ui.widgets.properties import literal


def attempt(parent: QWidget, work: Callable[[], object]) -> None:
    """Do something that the author asked for, and say why if it cannot be done."""
    try:
        work()
    except StudioError as error:
        tell(parent, str(error))


def tell(parent: QWidget, text: str) -> QMessageBox:
    return ask(parent, text, {}, dismiss="OK")


def ask(parent: QWidget, text: str, choices: dict[str, Callable[[], object]], dismiss: str = "Cancel") -> QMessageBox:
    """Asks without waiting. The choice that the author clicks is called later; Enter and Escape choose nothing."""
    owner = parent.window()
    box = QMessageBox(owner)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setWindowTitle("Skill Studio")
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    # Not AcceptRole, with which Qt puts Cancel between two choices and starts at one of them.
    actions = {box.addButton(literal(name), QMessageBox.ButtonRole.YesRole): act for name, act in choices.items()}
    box.setDefaultButton(box.addButton(dismiss, QMessageBox.ButtonRole.RejectRole))
    if isinstance(grid := box.layout(), QGridLayout):
        grid.setContentsMargins(5, 20, 20, 20)  # Qt leaves the rest of the left margin for an icon.
        grid.setHorizontalSpacing(0)
        grid.setVerticalSpacing(16)
    box.finished.connect(lambda: attempt(owner, act) if (act := actions.get(box.clickedButton())) else None)  # type: ignore[call-overload]
    box.open()
    return box
