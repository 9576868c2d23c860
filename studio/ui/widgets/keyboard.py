"""The keyboard: keys that a widget keeps or leaves to the window, where the focus starts, and the order of Tab."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cmp_to_key

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QLineEdit, QMenu, QPlainTextEdit, QTextEdit, QWidget

from studio.ui.widgets.containers import LazyPage


class OwnKeys(QObject):
    def __init__(self, widget: QWidget, keys: Mapping[Qt.Key, Callable[[], object]]) -> None:
        super().__init__(widget)
        self._keys = {key.value: act for key, act in keys.items()}
        widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.key() not in self._keys:
            return False
        if event.type() is QEvent.Type.KeyPress and not event.isAutoRepeat():
            self._keys[event.key()]()
        event.accept()
        return True


def tab_as_it_reads(window: QWidget, forwards: bool) -> bool:
    """Moves the focus in reading order, and returns whether it did. Qt goes by the age of widgets."""
    stops, focused = [stop for stop in _stops(window) if stop.isEnabled()], window.focusWidget()
    if focused not in stops:
        return False
    step, reason = (1, Qt.FocusReason.TabFocusReason) if forwards else (-1, Qt.FocusReason.BacktabFocusReason)
    stops[(stops.index(focused) + step) % len(stops)].setFocus(reason)
    return True


def _stops(widget: QWidget) -> Iterator[QWidget]:
    own = [widget] if widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy() else []
    is_page = isinstance(widget, QTextEdit)  # Its title and card stand above its text.
    yield from () if is_page else own
    shown = [c for c in widget.children() if isinstance(c, QWidget) and c.isVisible() and not c.isWindow()]
    for child in sorted(shown, key=cmp_to_key(_reading_order)):
        yield from _stops(child)
    yield from own if is_page else ()


def _reading_order(one: QWidget, other: QWidget) -> int:
    shared = min(one.geometry().bottom(), other.geometry().bottom()) - max(one.y(), other.y())
    side_by_side = shared > min(one.height(), other.height()) / 2
    return one.x() - other.x() if side_by_side else one.y() - other.y()


def starts_at(panel: QWidget, first: QWidget) -> None:
    """Sets where `focus_in` puts the cursor. With a focus proxy, Tab would skip all that comes before it."""
    panel.setProperty("first", first)


def focus_in(panel: QWidget) -> None:
    panel = panel.content() if isinstance(panel, LazyPage) else panel
    (panel.property("first") or panel).setFocus()


@contextmanager
def keeping_focus(panel: QWidget, take: Callable[[], object]) -> Iterator[None]:
    """Calls `take` if the control in `panel` that has the keyboard goes. Qt would pick the window's first."""
    focused = panel.window().focusWidget()
    was_here = focused and panel.isAncestorOf(focused) and focused.isVisible()
    yield
    if focused and was_here and not focused.isVisible():
        take()


class SharedUndo(QObject):
    """Makes a text field leave undo to the window, which keeps one history for the whole skill."""

    menu_made = Signal(QMenu, QPoint)
    """The field's menu is about to open at this point, and may be added to."""

    def __init__(self, field: QLineEdit | QPlainTextEdit) -> None:
        super().__init__(field)
        self._field = field
        if isinstance(field, QPlainTextEdit):
            field.setUndoRedoEnabled(False)
        field.installEventFilter(self)
        field.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        field.customContextMenuRequested.connect(self._show_menu)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        keys = QKeySequence.StandardKey
        return isinstance(event, QKeyEvent) and (event.matches(keys.Undo) or event.matches(keys.Redo))

    def _show_menu(self, at: QPoint) -> None:
        menu = self._field.createStandardContextMenu()
        for action in menu.actions():
            action.setVisible(action.objectName() not in ("edit-undo", "edit-redo"))
        menu.addSeparator()
        menu.addActions(self._field.actions())
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.menu_made.emit(menu, at)
        menu.popup(self._field.mapToGlobal(at))
