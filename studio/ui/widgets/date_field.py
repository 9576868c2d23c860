"""A field for a date, which can be typed or picked from a calendar."""

from PySide6.QtCore import QDate, QPoint, Qt
from PySide6.QtGui import QAction, QKeyEvent, QTextCharFormat
from PySide6.QtWidgets import QCalendarWidget, QLineEdit, QMenu, QWidgetAction

from studio.skill.dates import dates_meant_by, spelled_out
from studio.ui.widgets.properties import named
from studio.ui.widgets.theme import Theme


class DateField(QLineEdit):
    """Picking a day counts as typing it, so `textEdited` tells of both."""

    def __init__(self, theme: Theme, name: str) -> None:
        super().__init__(placeholderText="Pick a date")
        named(self, name)
        self._picker = QAction("Pick a date", self)
        theme.adorn(self._picker, "calendar")
        self.addAction(self._picker, QLineEdit.ActionPosition.TrailingPosition)
        self._picker.triggered.connect(self._open_calendar)
        self.editingFinished.connect(lambda: self.show_stored(self.stored))

    @property
    def stored(self) -> str:
        """The date as year-month-day or, unless it can be only one, as it was typed."""
        dates = dates_meant_by(self.text())
        return dates[0].isoformat() if len(dates) == 1 else self.text()

    def show_stored(self, stored: str) -> None:
        dates = dates_meant_by(stored)
        self.setText(spelled_out(dates[0]) if len(dates) == 1 else stored)
        self.setCursorPosition(0)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Down:
            self._open_calendar()
        else:
            super().keyPressEvent(event)

    def _open_calendar(self) -> None:
        menu, calendar = QMenu(self), named(QCalendarWidget(), "Calendar")
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        calendar.setVerticalHeaderFormat(QCalendarWidget.VerticalHeaderFormat.NoVerticalHeader)
        for weekend in (Qt.DayOfWeek.Saturday, Qt.DayOfWeek.Sunday):
            calendar.setWeekdayTextFormat(weekend, QTextCharFormat())
        for day in dates_meant_by(self.text())[:1]:
            calendar.setSelectedDate(QDate(day.year, day.month, day.day))

        def pick(day: QDate) -> None:
            menu.close()
            self.show_stored(day.toString(Qt.DateFormat.ISODate))
            self.textEdited.emit(self.text())

        calendar.clicked.connect(pick)
        calendar.activated.connect(pick)
        holder = QWidgetAction(menu)
        holder.setDefaultWidget(calendar)
        menu.addAction(holder)
        menu.popup(self.mapToGlobal(QPoint(0, self.height())))
        calendar.setFocus()
