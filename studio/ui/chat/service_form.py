"""The fields for a model that a service hosts."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QComboBox, QFrame, QLineEdit

from studio.agent.models import Endpoint
from studio.agent.presets import PRESETS, Preset
from studio.errors import StudioError
from studio.ui.widgets.controls import button, label, line_edit
from studio.ui.widgets.layouts import Item, column, row
from studio.ui.widgets.properties import named


class ServiceForm(QFrame):
    def __init__(self, saved: Endpoint | None, list_models: Callable[[], object], test: Callable[[], object]) -> None:
        super().__init__()
        self._saved = saved
        self.service, self.name = named(QComboBox(), "Service"), named(QComboBox(editable=True), "Model name")
        for preset in PRESETS.values():
            self.service.addItem(preset.title, preset.id)
        self.address, self.key = line_edit("Address"), line_edit("Key")
        self.key.setEchoMode(QLineEdit.EchoMode.Password)
        self.sign_in = QCheckBox("Sign in with my work account instead of a key")
        self._hint, self._lister = label(role="hint", wrap=True), button("List models", list_models)
        naming = row(self.name, self._lister, button("Test connection", test), grow=self.name)
        titled: dict[str, Item] = {
            "Service": self.service,
            "Address": self.address,
            "Key": self.key,
            "Model name": naming,
        }
        service, address, key, name = (column(label(t, "section"), part, spacing=2) for t, part in titled.items())
        self.setLayout(column(service, self._hint, address, key, self.sign_in, name, margins=(24, 0, 0, 0), spacing=6))

        self.service.setCurrentIndex(self.service.findData(saved.preset_id) if saved else 0)
        self._follow_service()
        if saved:
            self.address.setText(saved.base_url)
            self.name.setEditText(saved.model)
            self.sign_in.setChecked(saved.sign_in)
            self.key.setPlaceholderText("Leave empty to keep the saved key")
        self.service.currentIndexChanged.connect(self._follow_service)

    @property
    def _preset(self) -> Preset:
        return PRESETS[self.service.currentData()]

    def _follow_service(self) -> None:
        preset = self._preset
        self.address.setText(preset.address)
        self.address.setPlaceholderText(preset.example)
        self.key.clear()  # A key typed for one service must not go to another.
        self.key.setPlaceholderText("Kept in this computer’s keyring" if preset.needs_key else "Only if it has one")
        self.name.clear()
        self.sign_in.setChecked(False)
        self.sign_in.setHidden(not preset.offers_sign_in)
        self._lister.setHidden(not preset.lists_models)
        self._hint.setText(preset.hint)

    def endpoint(self, needs_name: bool = True) -> Endpoint:
        typed = Endpoint(
            self.name.currentText(), self.address.text(), self.key.text(), self._preset.id, self.sign_in.isChecked()
        )
        if needs_name and not typed.model:
            raise StudioError("Give the name of the model.")
        saved = self._saved
        return replace(typed, key=saved.key) if saved and saved.base_url == typed.base_url and not typed.key else typed

    def offer(self, names: list[str]) -> None:
        self.name.clear()
        self.name.addItems(names)
        self.name.showPopup()
