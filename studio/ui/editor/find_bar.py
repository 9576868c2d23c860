"""Find and replace, in the open file or across the workspace."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import islice

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QFrame

from studio.documents.markdown.edit import Edit, replacing
from studio.progress import Progress
from studio.skill.draft import Draft
from studio.skill.model import SKILL_FILE, Skill
from studio.skill.search import SearchHit, hits, outside_addresses, pattern_for, replaced_in, with_replaced
from studio.skill.titles import file_title, skill_title
from studio.ui.dialogs.progress import run_with_progress
from studio.ui.editor.grid_view import GridView
from studio.ui.editor.page_editor import PageEditor
from studio.ui.editor.text_pane import TextPane
from studio.ui.state.context import WorkspaceContext
from studio.ui.state.session import Place, hold_for_undo
from studio.ui.tasks import Worker
from studio.ui.widgets.controls import button, icon_button, label, line_edit
from studio.ui.widgets.layouts import STRETCH, column, row
from studio.ui.widgets.lists import list_box
from studio.ui.widgets.messages import ask
from studio.ui.widgets.properties import with_role
from studio.wording import counted, shortened

_MOST_MARKED, _MOST_LISTED = 200, 500


def _all_hits(skill: Skill, pattern: re.Pattern[str], as_shown: bool) -> Iterator[SearchHit]:
    from studio.evals.search import hits_in_tests

    yield from hits(skill, pattern, as_shown)
    yield from hits_in_tests(skill, pattern)


class FindBar(QFrame):
    def __init__(self, context: WorkspaceContext, pane: TextPane) -> None:
        super().__init__()
        self._session, self._pane = context.session, pane
        self.query, self.replacement = line_edit("Find", "Find"), line_edit("Replace with", "Replace with")
        self.match_case, self.everywhere = QCheckBox("Match capitals"), QCheckBox("In all skills")
        self.count = label(role="hint")
        self.results = list_box("Places found", minimumHeight=40, maximumHeight=130, uniformItemSizes=True)
        self._found: list[tuple[Draft, SearchHit]] = []
        self._searcher = Worker(self)
        self._soon = QTimer(self, singleShot=True, interval=120)
        steps = [
            icon_button(context.theme, "up", "Previous", lambda: self.go(backwards=True)),
            icon_button(context.theme, "down", "Next", self.go),
            icon_button(context.theme, "close", "Close", self.dismiss),
        ]
        replacers = [button("Replace", self.replace_one, "small"), button("Replace all", self.replace_all, "small")]
        self.setLayout(
            column(
                row(self.query, self.replacement, *steps, spacing=4),
                row(self.match_case, self.everywhere, STRETCH, self.count, *replacers),
                self.results,
                margins=(20, 8, 14, 8),
                spacing=6,
            )
        )
        with_role(self, "ruled")
        self._soon.timeout.connect(self.search)
        for signal in (
            self.query.textChanged,
            self.match_case.toggled,
            self.everywhere.toggled,
            context.session.changed,
            context.session.opened,
            context.theme.changed,
        ):
            signal.connect(self._search_soon)
        self.query.returnPressed.connect(self.go)
        self.replacement.returnPressed.connect(self.replace_one)
        self.results.currentRowChanged.connect(self._go_to_result)
        for chosen in (self.results.itemClicked, self.results.itemActivated):
            chosen.connect(self._open_test)

    def begin(self, everywhere: bool) -> None:
        editor = self._pane.editor
        selected = (
            self._pane.page.selected_words() if self._pane.shows_page else editor.text[slice(*editor.selection())]
        )
        if selected and "\n" not in selected:
            self.query.setText(selected)
        self.everywhere.setChecked(everywhere)
        self.query.setFocus()
        self.query.selectAll()
        self.search()

    def dismiss(self) -> None:
        (self.parentWidget() or self).hide()
        (self._pane.grid or self._pane.editor).mark("found", [])
        self._pane.focus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.dismiss()
        else:
            super().keyPressEvent(event)

    @property
    def _formatted(self) -> GridView | PageEditor | None:
        """The view, if it shows other words than the text has. What it shows is what is searched."""
        return self._pane.page if self._pane.shows_page else self._pane.grid

    def _pattern(self) -> re.Pattern[str]:
        return pattern_for(self.query.text(), self.match_case.isChecked())

    @property
    def _as_shown(self) -> bool:
        """Whether all skills are searched as pages. Not in Source, or for what may be an address or a path."""
        return not self._pane.source and not re.fullmatch(r"\S*\w[./]\S*[^\W\d]\S*", self.query.text())

    def _matches(self) -> list[tuple[int, int]]:
        if not self.query.text():
            return []
        pattern, view = self._pattern(), self._formatted
        return view.matches(pattern) if view else [match.span() for match in pattern.finditer(self._pane.editor.text)]

    def _search_soon(self) -> None:
        if self.isVisible():
            self._soon.start()

    def search(self) -> None:
        self._soon.stop()
        self._searcher.cancel()
        view = self._pane.grid or self._pane.editor
        matches, top = self._matches(), view.top_offset()
        nearby = islice((match for match in matches if match[0] >= top), _MOST_MARKED)
        view.mark("found", [(*match, "found") for match in nearby] if self.isVisible() else [])
        self.results.setVisible(self.everywhere.isChecked())
        if self.everywhere.isChecked() and self.query.text():
            self.count.setText("Searching…")
            skills, pattern = [(draft, draft.skill) for draft in self._session.drafts], self._pattern()
            as_shown = self._as_shown
            found = ((draft, hit) for draft, skill in skills for hit in _all_hits(skill, pattern, as_shown))
            self._searcher.run(
                lambda _: list(islice(found, _MOST_LISTED + 1)), self._list, lambda e: self.count.setText(str(e))
            )
        else:
            self._list([])
            self.count.setText(counted(len(matches), "place") if self.query.text() else "")

    def _list(self, found: list[tuple[Draft, SearchHit]]) -> None:
        self.count.setText(f"Over {_MOST_LISTED} places" if len(found) > _MOST_LISTED else counted(len(found), "place"))
        if found != self._found:
            self._found = found
            self.results.clear()
            for draft, hit in found[:_MOST_LISTED]:
                where = hit.field or (
                    "instructions" if hit.path == SKILL_FILE else "test" if hit.question else file_title(hit.path)
                )
                self.results.addItem(f"{shortened(skill_title(draft.skill), 24)} › {where}:  {hit.line}")

    def _go_to_result(self, number: int) -> None:
        if 0 <= number < len(self._found) and self._found[number][0] in self._session.drafts:
            draft, hit = self._found[number]
            focused = self.focusWidget() or self.results
            if not hit.question:
                self._session.reveal(Place(hit.path, hit.span, hit.field), draft, focused.setFocus)

    def _open_test(self) -> None:
        """Only on a click or Enter: a test is on the agent's page, where there is no Next to go on with."""
        draft, hit = self._found[self.results.currentRow()]
        if hit.question and draft.skill.choices.ticked:
            self._session.open_agent("questions", hit.question)
        elif hit.question:
            self._session.reveal(Place(hit.path), draft)

    def go(self, backwards: bool = False) -> None:
        if self.everywhere.isChecked() and (count := self.results.count()):
            self.results.setCurrentRow((self.results.currentRow() + (-1 if backwards else 1)) % count)
        elif spans := self._matches():
            view = self._pane.grid or self._pane.editor
            start, end = view.selection()
            earlier, later = [s for s in spans if s[0] < start], [s for s in spans if s[0] >= end]
            view.select(*((earlier or spans)[-1] if backwards else (later or spans)[0]))
            self.search()

    def replace_one(self) -> None:
        editor = self._pane.editor
        start, end = editor.selection()
        if view := self._formatted:
            view.replace([span for span in self._matches() if span == view.selection()], self.replacement.text())
        elif self.query.text() and self._pattern().fullmatch(editor.text, start, end):
            editor.apply(replacing(editor.text, start, end, self.replacement.text()))
        self.go()

    def replace_all(self) -> None:
        pattern, new, editor = self._pattern(), self.replacement.text(), self._pane.editor
        if not self.query.text():
            return
        if not self.everywhere.isChecked():
            if grid := self._pane.grid:
                grid.replace(self._matches(), new)
            elif self._pane.shows_page:
                self._pane.page.replace(outside_addresses(editor.text, self._matches()), new)
            else:
                editor.apply(Edit(replaced_in(editor.text, pattern, new), (editor.selection()[0],) * 2))
            self._pane.focus()  # So that Undo takes back the replacing.
            return
        skills, as_shown = [(draft, draft.skill) for draft in self._session.drafts], self._as_shown

        def replace_in_each(progress: Progress) -> list[tuple[Draft, Skill, Skill]]:
            from studio.evals.search import with_tests_replaced

            edits = []
            for done, (draft, skill) in enumerate(skills):
                progress(skill_title(skill), done, len(skills))
                if any(_all_hits(skill, pattern, as_shown)):
                    edited = with_tests_replaced(with_replaced(skill, pattern, new, as_shown), pattern, new)
                    edits.append((draft, skill, hold_for_undo(skill, edited)))
            return edits

        run_with_progress(self, "Replacing", replace_in_each, self._confirm)

    def _confirm(self, edits: list[tuple[Draft, Skill, Skill]]) -> None:
        if edits:
            question = (
                f"Replace “{self.query.text()}” with “{self.replacement.text()}” in {counted(len(edits), 'skill')}?"
            )
            ask(self, f"{question} You can undo it in each.", {"Replace all": partial(self._replace, edits)})

    def _replace(self, edits: list[tuple[Draft, Skill, Skill]]) -> None:
        for draft, before, after in edits:
            self._session.propose(draft, before, after)
        self._pane.focus()
