"""Uses the window as a person would: by what things are called, with real clicks and keys."""

import time

from PySide6.QtCore import QEvent, QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QFileDialog, QLabel, QLineEdit, QWidget

from studio.documents.markdown.edit import replacing
from studio.ui.dialogs.progress import awaited_work


def checks_are_in(context):
    """Whether the findings shown are those of the open skill as it is now."""
    return not (context.checker.timer.isActive() or context.checker.worker.busy)


class Driver:
    def __init__(self, qtbot, window):
        self.qtbot, self.window = qtbot, window
        self.clicks = 0

    @property
    def workbench(self):
        return self.window.workbench

    @property
    def session(self):
        return self.workbench.context.session

    @property
    def editor(self):
        return self.workbench.write.pane.editor

    @property
    def front(self):
        """The dialog on top, else the window."""
        return QApplication.activeModalWidget() or self.window

    def wait(self, condition, seconds=20):
        deadline = time.monotonic() + seconds
        while not (found := condition()):
            assert time.monotonic() < deadline, f"Gave up waiting. The window says:\n{self.words()}"
            self.qtbot.wait(5)
        return found

    def activate(self):
        self.wait(lambda: self.front.activateWindow() or self.front.isActiveWindow())

    def settle(self):
        """Until jobs, checks and saves under way have finished."""

        def settled():
            context = self.window.open_workbench and self.window.context
            quiet = not context or (
                checks_are_in(context) and not context.saver.disk.busy and not context.session.loader.busy
            )
            quiet = quiet and not (context and (context.comments.worker.busy or context.comments.timer.isActive()))
            return quiet and not awaited_work(self.window)

        self.wait(settled)
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)  # Qt lays out just before it next draws.
        self.activate()

    def save(self):
        self.workbench.context.saver.after_saving(lambda: None)
        self.settle()

    def dialog(self, kind=QDialog):
        self.wait(lambda: isinstance(self.front, kind))
        return self.front

    def visible(self, kind=QWidget):
        return [
            widget for widget in self.front.findChildren(kind) if widget.isVisible() and widget.window() is self.front
        ]

    def field(self, name):
        return self.wait(lambda: [widget for widget in self.visible() if widget.accessibleName() == name])[0]

    def buttons(self, text):
        named = self.visible(QAbstractButton)
        found = [b for b in named if b.isEnabled() and any(t.startswith(text) for t in (b.text(), b.accessibleName()))]
        return sorted(found, key=lambda b: b.text() != text)  # “Send” before “Send for review…”.

    def click(self, target, number=0):
        widget = self.wait(lambda: self.buttons(target)[number:])[0] if isinstance(target, str) else target
        self.clicks += 1
        point = widget.rect().center()
        point.setX(min(point.x(), 8))
        QTest.mouseClick(widget, Qt.MouseButton.LeftButton, pos=point)
        self.settle()

    def fill(self, name, text):
        self.field(name).setFocus()
        self.press("Ctrl+A")
        self.type(text) if text else self.press("Del")

    def type(self, text):
        for character in text:
            if character == "\n":
                self.press("Return")
            elif character.isascii():
                QTest.keyClicks(QApplication.focusWidget(), character)
            else:
                QTest.sendKeyEvent(
                    QTest.KeyAction.Click,
                    QApplication.focusWidget(),
                    Qt.Key.Key_unknown,
                    character,
                    Qt.KeyboardModifier.NoModifier,
                )

    def press(self, *keys):
        for key in keys:
            QTest.keySequence(QApplication.focusWidget() or self.front, QKeySequence(key))

    def choose(self, action):
        """From the menus."""
        self.window.update_actions()
        assert self.window.commands[action].isEnabled()
        self.window.commands[action].trigger()
        self.settle()

    def agent_tab(self, title):
        self.choose("agent-page")
        bar = self.workbench.agent.content().tabBar()
        tab = [bar.tabText(number) for number in range(bar.count())].index(title)
        QTest.mouseClick(bar, Qt.MouseButton.LeftButton, pos=bar.tabRect(tab).center())
        self.workbench.agent.content().go_to()
        self.settle()

    def menu(self, button, entry):
        """From the menu that a button opens."""
        menu = self.wait(lambda: self.buttons(button))[0].menu()
        menu.aboutToShow.emit()
        next(action for action in menu.actions() if action.text().startswith(entry)).trigger()
        self.settle()

    def enter_service(self, address, model):
        """Fills in the chat's choice of model, and leaves it open."""
        self.choose("show-chat")
        self.click("Model")
        self.click("A service")
        self.field("Service").setCurrentText("Another address")
        self.fill("Address", address)
        self.fill("Model name", model)

    def pick(self, *paths):
        """In the file dialog that is open."""
        picker = self.dialog(QFileDialog)
        picker.setDirectory(str(paths[0].parent))
        picker.findChild(QLineEdit, "fileNameEdit").setText(
            " ".join(f'"{p.name}"' for p in paths) if paths[1:] else paths[0].name
        )
        picker.accept()
        self.settle()

    def save_in(self, folder):
        """In a dialog that says where it will write."""
        folder.mkdir(parents=True, exist_ok=True)
        self.click("Change…")
        self.pick(folder)

    def drop(self, *paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path) for path in paths])
        actions = Qt.DropAction.CopyAction | Qt.DropAction.MoveAction
        self.window.dropEvent(
            QDropEvent(QPointF(600, 500), actions, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
        )
        self.settle()

    def open(self, skill=None, path="SKILL.md"):
        draft = next(d for d in self.session.drafts if d.skill.folder.name == skill) if skill else self.session.draft
        self.session.open(draft, path)
        self.settle()
        self.workbench.write.pane.focus()

    def write(self, text):
        """Replace the instructions with Markdown, leaving the cursor at the end."""
        self.editor.setFocus()
        start = 0 if self.workbench.write.pane.shows_page else self.editor.highlighter.header_end
        self.editor.apply(replacing(self.editor.text, start, len(self.editor.text), text))
        self.settle()

    def words(self):
        """All that the labels on screen say."""
        return "\n".join(label.text() for label in self.visible(QLabel))

    def sees(self, text):
        return self.wait(lambda: text in self.words())
