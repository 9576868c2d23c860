"""Choosing a model: one on this computer, or a company's own."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QCheckBox, QComboBox, QFrame, QLineEdit, QRadioButton, QVBoxLayout, QWidget

from studio.agent.models import (
    BUILT_IN,
    BUILT_IN_BYTES,
    Endpoint,
    LocalModel,
    Model,
    local_model,
    save_model,
    saved_model,
)
from studio.agent.presets import PRESETS, Preset
from studio.errors import StudioError
from studio.progress import Progress
from studio.ui.dialogs.base import Dialog
from studio.ui.dialogs.file_pickers import pick_files
from studio.ui.dialogs.progress import run_with_progress
from studio.ui.state.context import WorkspaceContext
from studio.ui.tasks import Worker, coroutines_running
from studio.ui.widgets.containers import Fold
from studio.ui.widgets.controls import button, captioned, label, line_edit
from studio.ui.widgets.layouts import STRETCH, Item, column, frame, row
from studio.ui.widgets.messages import ask
from studio.ui.widgets.properties import named
from studio.wording import file_size


class ModelDialog(Dialog):
    def __init__(
        self, parent: QWidget, context: WorkspaceContext, then: Callable[[Model], object] | None = None
    ) -> None:
        super().__init__(parent, "Choose a model to try your skills with", 600)
        self._context, self._then = context, then
        current = context.model.chosen or saved_model(context.preferences)
        self.local, self.hosted = QRadioButton("On this computer"), QRadioButton("A service that I have an account for")
        self._local_part = frame(self._local_fields(current.source if isinstance(current, LocalModel) else ""))
        self.service = ServiceForm(current if isinstance(current, Endpoint) else None, self._list_models, self._test)
        self.outcome = label(role="muted", wrap=True)
        self.fill(self.local, self._local_part, self.hosted, self.service, self.outcome, STRETCH)
        self.use = self.add_button("Use this model", self._use, closes=False)
        self.local.toggled.connect(self._arrange)
        self.service.service.currentIndexChanged.connect(self._arrange)
        self.source.textChanged.connect(self._arrange)
        chosen = self.hosted if isinstance(current, Endpoint) else self.local
        chosen.setChecked(True)
        chosen.setFocus()
        self._arrange()

    def _local_fields(self, source: str) -> QVBoxLayout:
        other = "" if source == BUILT_IN.source else source
        self.source = line_edit("Another model", "A .gguf file, or a name on Hugging Face", other)
        choose = button("Choose a file…", self._pick_file)
        more = Fold(self._context.theme, "Use another model", frame(row(self.source, choose, grow=self.source)))
        more.set_open(bool(other))
        fetch = (
            f"It is downloaded once from Hugging Face ({file_size(BUILT_IN_BYTES)})"
            if BUILT_IN.needs_download
            else "It is downloaded"
        )
        about = (
            f"No account is needed, and nothing you write leaves this computer. {fetch} and needs about 4 GB of memory."
        )
        return column(label(about, "muted", wrap=True), more, margins=(24, 0, 0, 6), spacing=4)

    def _arrange(self) -> None:
        local = self.local.isChecked()
        self._local_part.setVisible(local)
        self.service.setVisible(not local)
        fetches = local and not self.source.text().strip() and BUILT_IN.needs_download
        self.use.setText(f"Download {file_size(BUILT_IN_BYTES)} and use it" if fetches else "Use this model")
        self.use.setDefault(not fetches)  # The dialog opens on Enter, and a second Enter must not start the download.
        self.show_problem("")
        self.resize(self.width(), self.heightForWidth(self.width()))

    def _pick_file(self) -> None:
        pick_files(
            self, "Choose a model", lambda paths: self.source.setText(str(paths[0])), "Models (*.gguf)", several=False
        )

    def _list_models(self) -> None:
        self.show_problem("")
        work = partial(_list_models, self.service.endpoint(needs_name=False))
        run_with_progress(self, "Asking for the models", work, self.service.offer, self.show_problem)

    def _test(self) -> None:
        self.show_problem("")
        self.outcome.clear()
        work = partial(_check, self.service.endpoint())
        run_with_progress(self, "Testing", work, self.outcome.setText, self.show_problem)

    def _use(self) -> None:
        if self.hosted.isChecked():
            self._calibrate(self.service.endpoint())
            return
        model = local_model(self.source.text()) if self.source.text().strip() else BUILT_IN

        def fetch() -> None:
            work = partial(_download, model)
            run_with_progress(
                self, f"Downloading {model.title}", work, lambda _: self._calibrate(model), self.show_problem
            )

        def confirm(size: int) -> None:
            ask(self, f"{model.title} is {file_size(size)}. Download it from Hugging Face?", {"Download": fetch})

        if model.needs_download and model != BUILT_IN:
            run_with_progress(self, "Looking it up", lambda progress: _size_of(model), confirm, self.show_problem)
        else:
            fetch()

    def _calibrate(self, model: Model) -> None:
        async def work(progress: Progress) -> Model:
            from studio.agent.calibration import calibrate

            return await calibrate(model, progress)

        def keep(found: Model) -> None:
            finish = partial(self._finish, found)
            run_with_progress(self, "Saving", lambda _: save_model(self._context.preferences, found), finish)

        run_with_progress(self, "Seeing whether it uses skills by itself", work, keep, self.show_problem)

    def _finish(self, model: Model, key_is_kept: bool) -> None:
        forgotten = "This computer has no safe place for the key, so it is forgotten when you close the folder."
        if isinstance(model, Endpoint) and not coroutines_running():
            Worker(self._context.model).run(_free_the_memory, writes=True)
        self._context.model.use(model, "" if key_is_kept else forgotten)
        self.accept()
        if self._then:
            self._then(model)


# These import slow libraries, and are called off the UI thread.


def _download(model: LocalModel, progress: Progress) -> None:
    from studio.agent.model_download import download

    download(
        model,
        lambda doing, done, total: progress(
            f"{done:,} of {total:,} MB. You can go on later." if total else doing, done, total
        ),
    )


def _free_the_memory(_: Progress) -> None:
    from studio.agent.engine import stop_engine

    stop_engine()


def _size_of(model: LocalModel) -> int:
    from studio.agent.model_download import plan_download

    return plan_download(model).size


async def _list_models(endpoint: Endpoint, _: Progress) -> list[str]:
    from studio.agent.clients import list_models

    return await list_models(endpoint)


async def _check(model: Model, _: Progress) -> str:
    from studio.agent.calibration import check_connection

    return await check_connection(model)


def tenant_field() -> QLineEdit:
    return line_edit("Organisation", "Only for a guest: the host organisation’s tenant ID or domain")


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
        self.tenant = tenant_field()
        self._hint, self._lister = label(role="hint", wrap=True), button("List models", list_models)
        naming = row(self.name, self._lister, button("Test connection", test), grow=self.name)
        titled: dict[str, Item] = {
            "Service": self.service,
            "Address": self.address,
            "Key": self.key,
            "Organisation": self.tenant,
            "Model name": naming,
        }
        service, address, key, tenant, name = (frame(captioned(title, part)) for title, part in titled.items())
        parts = (service, self._hint, address, self.sign_in, key, tenant, name)
        self.setLayout(column(*parts, margins=(24, 0, 0, 0), spacing=6))
        tenant.hide()
        self.sign_in.toggled.connect(key.setHidden)
        self.sign_in.toggled.connect(tenant.setVisible)

        self.service.setCurrentIndex(self.service.findData(saved.preset_id) if saved else 0)
        self._follow_service()
        if saved:
            self.address.setText(saved.base_url)
            self.name.setEditText(saved.model)
            self.sign_in.setChecked(saved.sign_in)
            self.tenant.setText(saved.tenant)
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
        self.key.setPlaceholderText("Kept safely on this computer" if preset.needs_key else "Only if it has one")
        self.name.clear()
        self.sign_in.setChecked(False)
        self.sign_in.setHidden(not preset.offers_sign_in)
        self._lister.setHidden(not preset.lists_models)
        self._hint.setText(preset.hint)

    def endpoint(self, needs_name: bool = True) -> Endpoint:
        typed = Endpoint(self.name.currentText(), self.address.text(), self.key.text(), self._preset.id)
        if self.sign_in.isChecked():
            typed = replace(typed, key="", sign_in=True, tenant=self.tenant.text())
        if needs_name and not typed.model:
            raise StudioError("Give the name of the model.")
        saved = self._saved
        return replace(typed, key=saved.key) if saved and saved.base_url == typed.base_url and not typed.key else typed

    def offer(self, names: list[str]) -> None:
        self.name.clear()
        self.name.addItems(names)
        self.name.showPopup()
