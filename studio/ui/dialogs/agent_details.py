"""The agent that the skills go to: what a Toolkit project and the test chat need to know about it."""

import base64
import uuid
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QBuffer, QSize, Qt
from PySide6.QtGui import QImage, QPainter, QPixmap
from PySide6.QtWidgets import QLineEdit, QVBoxLayout, QWidget
from shiboken6 import isValid

from studio.checks import check_agent
from studio.checks.finding import AgentPackages, Severity
from studio.errors import StudioError, explained
from studio.package.app import COLOUR_ICON, ICON_PIXELS, icon_of
from studio.resources import RESOURCES
from studio.skill.model import SkillFile
from studio.skill.settings import AgentDetails
from studio.targets import Layout
from studio.ui.dialogs.base import LargeDialog
from studio.ui.dialogs.file_pickers import pick_files
from studio.ui.dialogs.progress import run_with_progress
from studio.ui.state.context import WorkspaceContext
from studio.ui.widgets.containers import Fold
from studio.ui.widgets.controls import button, label, line_edit
from studio.ui.widgets.layouts import STRETCH, column, frame, row, scrolling
from studio.ui.widgets.pictures import read_picture
from studio.ui.widgets.properties import named
from studio.ui.widgets.text_boxes import GrowingText

_LINES = {
    "name": ("Name", "People team assistant"),
    "publisher": ("Publisher", "Your organisation"),
    "website": ("Publisher’s website", "https://"),
    "privacy": ("Privacy statement", "The website, if left empty"),
    "terms": ("Terms of use", "The website, if left empty"),
    "version": ("Version", "1.0.0. Raise it for each update that you upload"),
}
_PARAGRAPHS = {
    "description": ("What it is for", "Staff see this when they choose the agent.", (1, 3)),
    "instructions": ("How it should behave", "Applies to every answer, whichever skill is used.", (3, 6)),
    "starters": ("Suggested questions, one a line", "How much holiday can I carry over?", (2, 4)),
}


class AgentDetailsDialog(LargeDialog):
    def __init__(self, parent: QWidget, context: WorkspaceContext, focus: str = "name") -> None:
        super().__init__(parent, "About the agent", 620, 640)
        self._session, self._saver = context.session, context.saver
        agent = context.session.settings.agent
        self._icon = agent.icon
        self.fields: dict[str, QLineEdit | GrowingText] = {}
        for key, (title, example) in _LINES.items():
            self.fields[key] = line_edit(title, example, getattr(agent, key))
        for key, (title, example, lines) in _PARAGRAPHS.items():
            box = self.fields[key] = GrowingText(title, example, lines, multiline=True)
            box.setPlainText("\n".join(agent.starters) if key == "starters" else getattr(agent, key))
        self._picture = named(label(), "Icon")
        icon = row(
            self._picture,
            button("Choose an icon…", self._pick_icon),
            button("Use the standard one", self._set_icon, "link"),
            STRETCH,
        )
        more = Fold(
            context.theme,
            "Version, privacy statement and terms. The last two are the website until you give them",
            frame(column(*map(self._titled, ("privacy", "terms", "version")))),
        )
        more.set_open(focus in ("privacy", "terms", "version"))
        own = map(self._titled, ("name", "description", "instructions", "starters"))
        form = scrolling(
            column(
                *own, row(self._titled("publisher"), self._titled("website")), icon, more, STRETCH, margins=(0, 0, 6, 0)
            )
        )
        self.fill(form, grow=form)
        self.add_button("Save", self._save, closes=False)
        self._set_icon(agent.icon)
        for field in self.fields.values():
            field.textChanged.connect(self.touch)
        self.fields.get(focus, self.fields["name"]).setFocus()

    def _titled(self, key: str) -> QVBoxLayout:
        return column(label(self.fields[key].accessibleName(), "strong"), self.fields[key], spacing=3)

    def _pick_icon(self) -> None:
        def read(paths: list[Path]) -> None:
            run_with_progress(self, "Reading", lambda _: _as_icon(paths[0]), self._set_icon)

        pick_files(self, "Choose an icon", read, "Pictures (*.png *.jpg *.jpeg *.svg)", several=False)

    def _set_icon(self, icon: str = "") -> None:
        self._icon = icon
        picture = QPixmap()
        picture.loadFromData(icon_of(AgentDetails(icon=icon)) or (RESOURCES / "toolkit" / COLOUR_ICON).read_bytes())
        self._picture.setPixmap(picture.scaled(40, 40, mode=Qt.TransformationMode.SmoothTransformation))

    def _save(self) -> None:
        session = self._session
        typed = {key: field.text().strip() for key, field in self.fields.items()}
        starters = tuple(filter(None, map(str.strip, typed.pop("starters").split("\n"))))
        agent = AgentDetails(
            starters=starters, icon=self._icon, id=session.settings.agent.id or str(uuid.uuid4()), **typed
        )
        for finding in check_agent(AgentPackages([], session.target, replace(session.settings, agent=agent))):
            if finding.severity is Severity.ERROR and session.target.layout is Layout.TOOLKIT and finding.field:
                self.fields.get(finding.field.removeprefix("agent."), self.fields["name"]).setFocus()
                raise StudioError(finding.message)
        self._saver.update_settings(
            lambda settings: replace(settings, agent=agent),
            lambda: self.accept() if isValid(self) else None,
            lambda error: self.show_problem(error) if isValid(self) else None,
        )


def _as_icon(path: Path) -> str:
    """A picture as a PNG in base64, scaled to fit the square that Microsoft 365 wants."""
    square = QSize(ICON_PIXELS, ICON_PIXELS)
    with explained(f"read {path.name}"):
        picture = read_picture(SkillFile.on_disk(path.name, path), square)
    if picture.isNull():
        raise StudioError(f"{path.name} is not a picture that can be read.")
    picture = picture.scaled(square, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation)
    icon, data = QImage(square, QImage.Format.Format_ARGB32), QBuffer()
    icon.fill(Qt.GlobalColor.transparent)
    with QPainter(icon) as painter:
        painter.drawImage((ICON_PIXELS - picture.width()) // 2, (ICON_PIXELS - picture.height()) // 2, picture)
    icon.save(data, "PNG")  # type: ignore[call-overload]
    return base64.b64encode(data.data().data()).decode()
