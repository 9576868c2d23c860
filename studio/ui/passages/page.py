"""Where does it say that? The passages that fit a question or an answer, across all skills, as it is typed."""

from collections.abc import Callable
from functools import partial
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QMenu, QSizePolicy

from studio.package import Package
from studio.passages import search_model
from studio.passages.cutting import SkillPassage
from studio.progress import Progress
from studio.skill.titles import shown_name
from studio.ui.dialogs.base import Dialog
from studio.ui.dialogs.file_pickers import pick_files, pick_folder
from studio.ui.dialogs.progress import run_with_progress
from studio.ui.passages.card import PassageCard, open_passage, place_name
from studio.ui.state.context import WorkspaceContext
from studio.ui.state.passages import LiveIndex
from studio.ui.tasks import Worker
from studio.ui.widgets.controls import button, label, shrinkable
from studio.ui.widgets.layouts import STRETCH, column, frame, row, scrolling
from studio.ui.widgets.properties import literal, with_role
from studio.ui.widgets.text_boxes import GrowingText, RichText
from studio.wording import file_size, first_few

if TYPE_CHECKING:
    from studio.passages.index import PassageIndex
    from studio.releases.live import Release
    from studio.releases.tracing import Trace

_MOST_CARDS, _NEIGHBOURS, _MOST_RELEASES = 8, 10, 10
_PROGRESS_MS = 250
_NOW = "Your skills as they are now"
_INVITATION = "Type a question, or paste an answer that the agent gave, to see the passages that it could come from."

_Quote = tuple[SkillPassage, str, str, list[tuple[int, int]]]
"""A passage, its skill's title, the words to show, and where those have the figures that were asked about."""


class PassagesPage(QFrame):
    def __init__(self, context: WorkspaceContext) -> None:
        super().__init__()
        self._context, self.source = context, context.passages
        self.searcher = Worker(self)
        self._question = GrowingText("Question or answer", "Ask as one of your colleagues would…", (1, 5))
        self._question.textChanged.connect(self._search)
        self._question.submitted.connect(self._open_best)
        self._where = shrinkable(button(_NOW, role="small"))
        self._where.setMenu(menu := QMenu(self))
        menu.aboutToShow.connect(partial(self._list_sources, menu))
        self._tracer, self._traced, self._released = Worker(self), label(wrap=True), dict["Release", "PassageIndex"]()
        self._traced.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)  # A word may be endless.
        self._old_release: Release | None = None
        self._look_there = button("", self._read_old_release, "small")
        self._verdict = frame(column(self._traced, row(self._look_there, STRETCH), margins=10), "notice")
        self._verdict.hide()
        self._status, self._hint = label(role="hint", wrap=True), label(_INVITATION, "muted", wrap=True)
        self.cards = [PassageCard() for _ in range(_MOST_CARDS)]
        self._results = scrolling(column(self._verdict, self._hint, *self.cards, STRETCH))
        for card in self.cards:
            card.hide()
            card.chosen.connect(self._open)
        self._offer = self._model_offer()
        heading, where = label("Where does it say that?", "title"), row(label("Look in", "hint"), self._where, STRETCH)
        items = (heading, self._question, where, self._status, self._results, self._offer)
        self.setLayout(column(*items, margins=14, grow=self._results))
        self.setProperty("first", self._question)
        self._ticker = QTimer(self, interval=_PROGRESS_MS)
        self._ticker.timeout.connect(self._show_status)
        context.passages.changed.connect(self._refresh)
        context.releases.changed.connect(self._trace)
        context.session.erased.connect(partial(self._use, context.passages, _NOW))  # A release may have had it too.
        self._use(context.passages, _NOW)

    def _model_offer(self) -> QFrame:
        size = file_size(search_model.SEARCH_MODEL_BYTES)
        words = (
            "This finds only the words that you type. With the search model, “vacation” finds “annual leave” too."
            f" It comes from Hugging Face once ({size}), and your text stays on this computer."
        )
        download = button("Download", partial(self._get_model, search_model.download_search_model), "small")
        from_folder = button("Take it from a folder…", self._pick_model, "small")
        layout = column(label(words, "hint", wrap=True), row(download, shrinkable(from_folder), STRETCH), margins=10)
        return frame(layout, "summary")

    def _pick_model(self) -> None:
        def copy(folder: Path) -> None:
            self._get_model(partial(search_model.copy_search_model, folder))

        pick_folder(self, "Choose the folder with the search model", copy)

    def _get_model(self, get: Callable[[Progress], None]) -> None:
        run_with_progress(self, "Getting the search model", get, lambda _: self._use(self.source, ""))

    @property
    def _releases(self) -> list["Release"]:
        """Those at the chosen host, the live one last."""
        status, target = self._context.releases.status, self._context.session.target.id
        return [release for release in status.releases if release.snapshot.target == target] if status else []

    def _list_sources(self, menu: QMenu) -> None:
        menu.clear()
        menu.addAction(_NOW, partial(self._use, self._context.passages, _NOW))
        for release in reversed(self._releases[-_MOST_RELEASES:]):
            menu.addAction(self._name_of(release), partial(self._read_release, release))
        menu.addAction("An exported zip…", self._pick_zip)
        menu.addAction("An exported folder…", partial(pick_folder, self, "Search an export", self._read_export))

    def _name_of(self, release: "Release") -> str:
        return f"Release {release.number}" + ", which is live" * (release in self._releases[-1:])

    def _pick_zip(self) -> None:
        pick_files(self, "Search an export", lambda paths: self._read_export(paths[0]), "Zip files (*.zip)", False)

    def _read_export(self, path: Path) -> None:
        read = partial(_exported_packages, path)
        run_with_progress(self, "Reading the export", read, partial(self._search_in, path.name))

    def _read_release(self, release: "Release") -> None:
        read = partial(_released_packages, self._context.session.workspace.settings.folder, release)
        run_with_progress(self, "Reading the release", read, partial(self._search_in, self._name_of(release)))

    def _read_old_release(self) -> None:
        if self._old_release:
            self._read_release(self._old_release)

    def _search_in(self, name: str, packages: list[Package]) -> None:
        exported = LiveIndex(self, lambda: packages)
        exported.changed.connect(self._refresh)
        self._use(exported, name)

    def _use(self, source: LiveIndex, name: str) -> None:
        if self.source not in (source, self._context.passages):
            self.source.stop()
            self.source.deleteLater()
        if source is not self.source:
            self._show([])
        self.source = source
        self._where.setText(literal(name) or self._where.text())
        source.start()
        self._refresh()

    def _refresh(self) -> None:
        self._ticker.start()
        self._show_status()
        self._search()

    def _show_status(self) -> None:
        source = self.source
        lines = first_few([*filter(None, [source.problem]), *(source.index.problems if source.index else ())], 3)
        doing, done, total = source.task.progress if source.task and source.task.pending else ("", 0, 0)
        if total and not (source.index and source.index.has_meaning):
            lines.append(f"{doing}: {100 * done // total}%")
        self._status.setText("\n".join(lines))
        self._status.setVisible(bool(lines))
        self._offer.setVisible(source.lacks_model)
        if not source.busy:
            self._ticker.stop()

    def _search(self) -> None:
        question, index = self._question.text().strip(), self.source.index
        if question and index:
            self.searcher.run_latest(partial(_quotes, index, question), self._show)
        else:
            self.searcher.cancel()
            self._show([], "Reading the skills…" if question else _INVITATION)
        self._trace()

    def _trace(self) -> None:
        """It has a worker of its own, so that the passages do not wait while a release is read."""
        text, index = self._question.text().strip(), self.source.index
        if text and index and self.source is self._context.passages:
            folder = self._context.session.workspace.settings.folder
            work = partial(_traced, text, index, folder, self._releases, self._released)
            self._tracer.run_latest(work, self._show_trace)
        else:
            self._tracer.cancel()
            self._verdict.hide()

    def _show_trace(self, trace: "Trace") -> None:
        self._old_release = trace.release
        self._traced.setText(trace.message)
        self._look_there.setText(f"Look in release {trace.release.number}" if trace.release else "")
        self._look_there.setVisible(bool(trace.release))
        self._verdict.setVisible(bool(trace.message))

    def _show(self, found: list[_Quote], otherwise: str = "No passage was found.") -> None:
        if found[:1] and found[0][0] != self.cards[0].passage:
            self._results.verticalScrollBar().setValue(0)
        for card, quote in zip(self.cards, found, strict=False):
            card.show_passage(*quote)
        for number, card in enumerate(self.cards):
            card.setVisible(number < len(found))
        self._hint.setText(otherwise)
        self._hint.setVisible(not found)

    def _open_best(self) -> None:
        """The keyboard stays in the box, or the next question would be typed over the passage."""
        if self.cards[0].isVisible() and self.cards[0].passage:
            self._open(self.cards[0].passage, self._question.setFocus)

    def _open(self, passage: SkillPassage, then: Callable[[], object] = lambda: None) -> None:
        if self.source is self._context.passages:
            open_passage(self._context.session, passage, then)
        elif self.source.index:
            self._show_among_neighbours(passage, self.source.index)

    def _show_among_neighbours(self, passage: SkillPassage, index: "PassageIndex") -> None:
        """An export has no page to open, so its passage is shown in a dialog, with the text around it."""
        in_file = [other for other in index.passages if (other.skill, other.file) == (passage.skill, passage.file)]
        at, html, heading = in_file.index(passage), "", ""
        for other in in_file[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS]:
            html += f"<h3>{escape(other.heading)}</h3>" if other.heading != heading else ""
            words, heading = escape(other.words).replace("\n", "<br>"), other.heading
            html += f'<p class="found"><a name="here"></a>{words}</p>' if other is in_file[at] else f"<p>{words}</p>"
        dialog = Dialog(self, place_name(passage, index.titles[passage.skill]), 680, 520, dismiss="Close")
        text = with_role(RichText(self._context.theme, "The exported text"), "box")
        text.show_html(html)
        dialog.fill(label(f"{shown_name(passage.file)}, as exported", "muted", wrap=True), text, grow=text)
        dialog.open()
        text.scrollToAnchor("here")


# These import slow libraries, and are called off the UI thread.


def _quotes(index: "PassageIndex", question: str, _: Progress) -> list[_Quote]:
    from studio.passages.figures import figures_in, values_in
    from studio.passages.words import excerpt

    asked, quotes = values_in(question), []
    for passage in index.find(question, _MOST_CARDS):
        words = excerpt(passage.words, question)
        same = [(figure.start, figure.end) for figure in figures_in(words) if figure.values & asked]
        quotes.append((passage, index.titles[passage.skill], words, same))
    return quotes


def _traced(
    text: str,
    today: "PassageIndex",
    folder: Path,
    releases: list["Release"],
    indexes: dict["Release", "PassageIndex"],
    progress: Progress,
) -> "Trace":
    """`indexes` are kept from one key to the next."""
    from studio.releases.tracing import RELEASES_TRACED, release_index, trace_answer
    from studio.skill.ledger import ledger_of

    def index_of(release: "Release") -> "PassageIndex":
        if release not in indexes or indexes[release].has_meaning != today.has_meaning:
            indexes[release] = release_index(ledger_of(folder), release, today.has_meaning, progress)
        return indexes[release]

    for release in indexes.keys() - releases[-RELEASES_TRACED:]:
        del indexes[release]
    return trace_answer(text, today, releases, index_of)


def _released_packages(folder: Path, release: "Release", _: Progress) -> list[Package]:
    from studio.releases.tracing import released_packages
    from studio.skill.ledger import ledger_of

    return released_packages(ledger_of(folder), release)


def _exported_packages(path: Path, progress: Progress) -> list[Package]:
    from studio.importer.exported import read_exported

    return read_exported(path, progress)
