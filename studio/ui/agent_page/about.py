"""About the agent: what the host and the test chat need to know of it, saved as it is typed."""

import base64
import uuid
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QImage, QPainter, QPixmap, QShowEvent
from PySide6.QtWidgets import QFrame, QLineEdit, QVBoxLayout, QWidget

from studio.checks import blocks, check_agent
from studio.checks.finding import AgentPackages, Finding, Severity
from studio.errors import StudioError, explained
from studio.package.app import COLOUR_ICON, ICON_PIXELS, icon_of
from studio.package.details import DETAIL_TITLES, listed_names, naming_advice, unshipped_note, with_skills_named
from studio.resources import RESOURCES
from studio.skill.model import Skill, SkillFile
from studio.skill.settings import Settings
from studio.ui.comments.margin import CommentMargin
from studio.ui.dialogs.file_pickers import pick_files
from studio.ui.dialogs.progress import run_with_progress
from studio.ui.state.context import WorkspaceContext
from studio.ui.widgets.controls import button, label, line_edit
from studio.ui.widgets.keyboard import starts_at
from studio.ui.widgets.layouts import STRETCH, column, frame, row, scrolling
from studio.ui.widgets.pictures import as_png, read_picture
from studio.ui.widgets.properties import named, with_role
from studio.ui.widgets.text_boxes import GrowingText

if TYPE_CHECKING:
    from studio.ui.comments.views import TextView

_SAVE_AFTER_MS = 600


class _Field(NamedTuple):
    title: str
    example: str
    lines: tuple[int, int] | None = None


_FIELDS = {
    "name": _Field("Name", "For example: People team assistant"),
    "description": _Field("What it is for", "Staff see this when they choose the agent.", (2, 4)),
    "instructions": _Field("How it should behave", "Applies to every answer, whichever skill is used.", (7, 14)),
    "starters": _Field("Suggested questions, one a line", "For example: How much holiday can I carry over?", (3, 8)),
    "publisher": _Field("Publisher", "Your organisation"),
    "website": _Field("Publisher’s website", "https://"),
    "privacy": _Field("Privacy statement", "The website, if left empty"),
    "terms": _Field("Terms of use", "The website, if left empty"),
    "version": _Field("Version", "1.0.0. Raised for you at each update"),
}


class AboutPage(QFrame):
    def __init__(self, context: WorkspaceContext) -> None:
        super().__init__()
        self._session, self._saver, self._checker = context.session, context.saver, context.checker
        self._unsaved: dict[str, Any] = {}
        """Only what was changed here is written, so a colleague's change to another detail stays."""
        self._soon = QTimer(self, singleShot=True, interval=_SAVE_AFTER_MS)
        self.fields: dict[str, QLineEdit | GrowingText] = {}
        for key, (title, example, lines) in _FIELDS.items():
            field = GrowingText(title, example, lines, multiline=True) if lines else line_edit(title, example)
            field.setObjectName(key)
            field.textChanged.connect(partial(self._take_typing, key))
            self.fields[key] = field
        self._remarks = {key: label(wrap=True) for key in (*_FIELDS, "icon")}
        self._to_decide: dict[str, list[Finding]] = {}
        self._accept = {
            key: button("Ship it anyway", partial(self._ship_anyway, key), "small") for key in DETAIL_TITLES
        }
        self._offer, self._name_skills = label(wrap=True), button("", self._list_skills, "small")
        self._notice = frame(row(self._offer, self._name_skills, margins=10, grow=self._offer), "notice")
        self._picture, self._problem = named(label(), "Icon"), label(role="error", wrap=True)
        self._problem.hide()
        self._unshipped = label(role="muted", wrap=True)
        self._standard_icon = button("Use the standard one", partial(self._set_icon, ""), "link")
        self.comments = CommentMargin(context, partial(self._views, context))
        self.setLayout(column(self._form()))
        starts_at(self, self.fields["name"])
        self._soon.timeout.connect(self._save)
        self._session.finishing_input.connect(self._save)
        self._session.settings_changed.connect(self._show)
        self._session.listed.connect(self._show_offer)
        self._session.changed.connect(self._show_offer)
        self._show()

    def showEvent(self, event: QShowEvent) -> None:
        self._show()

    def _form(self) -> QWidget:
        choose = named(button("Choose an icon…", self._pick_icon), "", objectName="icon")
        icon = row(self._picture, choose, self._standard_icon, STRETCH)
        own = column(*map(self._titled, ("name", "description", "instructions", "starters")), STRETCH, spacing=14)
        listing = column(
            label("How Microsoft 365 lists it", "section"),
            icon,
            self._remarks["icon"],
            *map(self._titled, ("publisher", "website", "privacy", "terms", "version")),
            margins=16,
            spacing=10,
        )
        self._listing = frame(listing, "summary")
        both = row(row(own, self.comments, grow=own), column(self._listing, STRETCH), spacing=28)
        both.setStretch(0, 5)
        both.setStretch(1, 3)
        hint = label("Who the agent is, whichever skill it uses. Changes are saved as you type.", "muted", wrap=True)
        heading = column(label("About the agent", "page_title"), hint, self._unshipped, self._problem, spacing=2)
        return scrolling(column(heading, both, margins=(32, 18, 32, 16), spacing=16, grow=both))

    def _views(self, context: WorkspaceContext) -> "list[TextView]":
        from studio.ui.comments.views import agent_views

        return agent_views(context, self.fields)

    def _titled(self, key: str) -> QVBoxLayout:
        remark = self._remarks[key]
        below = row(remark, *([self._accept[key]] if key in self._accept else []), grow=remark)
        offer = [self._notice] if key == "instructions" else []
        return column(label(_FIELDS[key].title, "strong"), self.fields[key], below, *offer, spacing=5)

    def _ticked(self) -> list[Skill]:
        return [package.skill for package in self._session.ticked_packages()]

    def _list_skills(self) -> None:
        field, limit = self.fields["instructions"], self._session.target.limits.agent_instructions
        named = with_skills_named(field.text(), self._ticked(), limit)
        field.selectAll()
        cast(GrowingText, field).insertPlainText(named)  # As if typed, so that Undo takes it back.
        field.setFocus()
        self._save()

    def _ship_anyway(self, key: str) -> None:
        for finding in self._to_decide[key]:
            self._checker.dismiss(finding)
        self._show()

    def _typed(self, key: str) -> str | tuple[str, ...]:
        text = self.fields[key].text().strip()
        return tuple(filter(None, map(str.strip, text.split("\n")))) if key == "starters" else text

    def _take_typing(self, key: str, *_: object) -> None:
        self._unsaved[key] = self._typed(key)
        if not self._soon.isActive():
            self._soon.start()

    def _pick_icon(self) -> None:
        def read(paths: list[Path]) -> None:
            run_with_progress(self, "Reading", lambda _: _as_icon(paths[0]), self._set_icon)

        pick_files(self, "Choose an icon", read, "Pictures (*.png *.jpg *.jpeg *.svg)", several=False)

    def _set_icon(self, icon: str) -> None:
        self._unsaved["icon"] = icon
        self._save()

    def _save(self) -> None:
        self._soon.stop()
        if not (sent := dict(self._unsaved)):
            return

        def change(settings: Settings) -> Settings:
            return replace(settings, agent=replace(settings.agent, id=settings.agent.id or str(uuid.uuid4()), **sent))

        def saved() -> None:
            self._unsaved = {key: value for key, value in self._unsaved.items() if sent.get(key) != value}
            self._problem.hide()

        def failed(error: StudioError) -> None:
            self._problem.setText(f"These details are not saved. {error}")
            self._problem.show()

        self._saver.update_settings(change, saved, failed)

    def _show(self) -> None:
        session, agent = self._session, self._session.settings.agent
        for key, field in self.fields.items():
            if key not in self._unsaved and (stored := getattr(agent, key)) != self._typed(key):
                text = "\n".join(stored) if key == "starters" else stored
                if self.isVisible() and field.text():  # As if typed, so that Undo takes back an accepted suggestion.
                    field.selectAll()
                    field.insert(text) if isinstance(field, QLineEdit) else field.insertPlainText(text)
                else:
                    field.setText(text) if isinstance(field, QLineEdit) else field.setPlainText(text)
                self._unsaved.pop(key, None)
        self._listing.setVisible(session.target.layout.is_app)  # Other hosts are given none of it.
        self._unshipped.setText(note := unshipped_note(session.target))
        self._unshipped.setVisible(bool(note))
        self._standard_icon.setVisible(bool(agent.icon))
        picture = QPixmap()
        picture.loadFromData(icon_of(agent) or (RESOURCES / "toolkit" / COLOUR_ICON).read_bytes())
        self._picture.setPixmap(picture.scaled(40, 40, mode=Qt.TransformationMode.SmoothTransformation))
        findings = check_agent(AgentPackages([], session.target, session.settings))
        for key, remark in self._remarks.items():
            own = [f for f in findings if f.field == f"agent.{key}" and not self._checker.is_dismissed(f)]
            self._to_decide[key] = [finding for finding in own if finding.severity is Severity.REVIEW]
            with_role(remark, "error" if any(map(blocks, own)) else "hint")
            remark.setText(" ".join(finding.message for finding in own))
            remark.setVisible(bool(own))
        for key, accept in self._accept.items():
            accept.setVisible(bool(self._to_decide[key] and session.ticked_packages()))
        self._show_offer()

    def _show_offer(self, *_: object) -> None:
        if self.isVisible():  # Else every key in a skill would pay for it.
            session, instructions = self._session, self.fields["instructions"].text()
            is_part = session.root != session.settings.folder and session.draft_in(session.root)
            advice = "" if is_part or unshipped_note(session.target) else naming_advice(instructions, self._ticked())
            self._offer.setText(advice)
            self._name_skills.setText("Update the list" if listed_names(instructions) else "Name the skills")
            self._notice.setVisible(bool(advice))


def _as_icon(path: Path) -> str:
    """A picture as a PNG in base64, scaled to fit the square that Microsoft 365 wants."""
    square = QSize(ICON_PIXELS, ICON_PIXELS)
    with explained(f"read {path.name}"):
        picture = read_picture(SkillFile.on_disk(path.name, path), square)
    if picture.isNull():
        raise StudioError(f"{path.name} is not a picture that can be read.")
    picture = picture.scaled(square, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation)
    icon = QImage(square, QImage.Format.Format_ARGB32)
    icon.fill(Qt.GlobalColor.transparent)
    with QPainter(icon) as painter:
        painter.drawImage((ICON_PIXELS - picture.width()) // 2, (ICON_PIXELS - picture.height()) // 2, picture)
    return base64.b64encode(as_png(icon)).decode()
