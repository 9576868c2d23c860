"""The Questions tab."""

from collections import Counter
from functools import partial
from pathlib import Path

from PySide6.QtGui import QDragEnterEvent, QDropEvent, QShowEvent, Qt
from PySide6.QtWidgets import QFrame, QProgressBar

from studio.documents.converter import type_of
from studio.documents.markdown.plain_lines import without_marks
from studio.errors import StudioError
from studio.evals.grounds import excerpt_for
from studio.evals.live_replies import LiveReply, is_column, pasted_cells, replies_in_rows
from studio.evals.live_results import live_tally
from studio.evals.live_sets import SetFormat
from studio.evals.outcomes import Outcome
from studio.evals.rows import comparable, results_by_row
from studio.evals.runs import RunKind
from studio.evals.scorecard import scorecard_of
from studio.evals.sheet import SHEET_TYPES, read_pasted_sheet, read_sheet_file
from studio.progress import Progress
from studio.ui.dialogs.file_pickers import pick_files, pick_new_file
from studio.ui.evals import commands
from studio.ui.evals.runner import Runner, Subjects
from studio.ui.models.choice import ModelButton
from studio.ui.passages.card import PassageCard, open_passage, place_name
from studio.ui.questions.grid import GridColumn, GridLine, QuestionGrid
from studio.ui.questions.live import LiveDetails, choose_way, show_steps
from studio.ui.questions.state import QuestionState
from studio.ui.state.context import WorkspaceContext
from studio.ui.widgets.containers import Fold
from studio.ui.widgets.controls import button, icon_button, label
from studio.ui.widgets.keyboard import starts_at
from studio.ui.widgets.layouts import STRETCH, column, frame, row
from studio.ui.widgets.lists import list_box
from studio.ui.widgets.messages import ask, attempt
from studio.ui.widgets.properties import literal, named
from studio.wording import counted, shortened

_LONGEST_QUOTE = 200
_READ_TYPES = (*SHEET_TYPES, "json")
_HOW_TO_PASTE = (
    "Ask the live agent each question in a new chat, and copy its answer. Click the question’s cell under Live answer,"
    " and paste. A column of answers from Excel goes down from there."
)


class QuestionsPage(QFrame):
    def __init__(self, context: WorkspaceContext) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self._context = context
        self.state, self.runner = QuestionState(self, context), Runner(self, context)
        self.grid = QuestionGrid(context.theme)
        self._wanted = ""
        self._title, self._tally = label(role="page_title"), label(role="muted", wrap=True)
        self._to_check = button("", self._go_to_next_problem, "link")
        self._suggest = button("Suggest questions", self.state.suggest)
        self._import, self._export = button("Import a sheet…", self._pick), button("Save as a sheet…", self._save)
        self._run = button("Run all", self._run_or_stop, "primary")
        self._live_tally = label(role="muted", wrap=True)
        self._wrong = button("Next wrong one", self._go_to_next_wrong, "link")
        self._judge = button("", self._have_judged, "link")
        self._test_live = button("Test the live agent…", self._choose_way, "link")
        self._live_details = LiveDetails()
        self._doing, self._bar = label(role="hint"), named(QProgressBar(), "Progress")
        self._progress = frame(row(self._doing, self._bar, spacing=12, grow=self._bar))
        self._remark = label(wrap=True)
        self._keep = button("", self.state.keep_suggested, "small")
        close = icon_button(context.theme, "close", "Dismiss", self._dismiss)
        self._notice = frame(row(self._remark, self._keep, close, margins=(12, 4, 6, 4), grow=self._remark), "notice")
        self._card, self._verdict = PassageCard(), label(wrap=True)
        self._move = button("", self._move_to_other_skill, "small")
        verdict = column(self._verdict, row(self._move, STRETCH), STRETCH, margins=(0, 6, 0, 0), spacing=4)
        halves = row(self._card, verdict, spacing=16, grow=verdict)
        halves.setStretch(0, 1)
        self._details = frame(halves)
        self.sections = list_box("Sections with no test", maximumHeight=150, uniformItemSizes=True)
        self._untested = Fold(context.theme, "", self.sections, beside=ModelButton(context))
        heading = column(self._title, self._tally, spacing=2)
        top = row(heading, self._to_check, self._suggest, self._import, self._export, self._run, grow=heading)
        live = row(self._live_tally, self._wrong, self._judge, self._test_live, grow=self._live_tally)
        details = (self._details, self._live_details)
        parts = (column(top, live, spacing=0), self._progress, self._notice, self.grid, *details, self._untested)
        self.setLayout(column(*parts, margins=(32, 18, 32, 8), grow=self.grid))
        starts_at(self, self.grid)
        self._connect()
        self._show()

    def _connect(self) -> None:
        session, state = self._context.session, self.state
        for signal in (state.changed, self.runner.changed, self.runner.progressed):
            signal.connect(self._show)
        for signal in (self.runner.stored, self.runner.changed):
            signal.connect(state.refresh)
        self.grid.edited.connect(self._edit)
        self.grid.removing.connect(lambda rows: state.remove([self.grid.contents.lines[at].row for at in rows]))
        self.grid.pasted.connect(lambda text: state.import_sheet(partial(read_pasted_sheet, text)))
        self.grid.answered.connect(lambda *pasted: attempt(self, partial(self._paste_answers, *pasted)))
        self.grid.forgetting.connect(self._forget)
        self._live_details.marked.connect(self._mark)
        self._live_details.opening.connect(lambda passage: attempt(self, partial(open_passage, session, passage)))
        state.graded.connect(self._go_to_next_wrong)
        self.grid.opening.connect(self._open_passage_of)
        self.grid.moved.connect(self._show_details)
        self._card.chosen.connect(partial(open_passage, session))
        for signal in (self.sections.itemClicked, self.sections.itemActivated):
            signal.connect(self._open_section)
        session.finishing_input.connect(self._store_typing)
        state.arrived.connect(self.go_to_field)

    def showEvent(self, event: QShowEvent) -> None:
        self._context.passages.start()
        self.state.refresh()

    def go_to_field(self, question: str) -> None:
        self._wanted = question
        self.state.refresh()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        urls = event.mimeData().urls()
        if urls and all(url.isLocalFile() and type_of(url.fileName()) in _READ_TYPES for url in urls):
            event.setDropAction(Qt.DropAction.CopyAction)  # A move would have the file manager delete the original.
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self._import_files([Path(url.toLocalFile()) for url in event.mimeData().urls()])

    def _store_typing(self) -> None:
        """Not while the last edit is being saved, which must not interrupt the next."""
        if not self._context.joint.busy:
            self.grid.finish_typing()

    def _pick(self) -> None:
        kinds = f"Sheets ({' '.join(f'*.{kind}' for kind in SHEET_TYPES)})"
        pick_files(self, "Choose a sheet of questions and correct answers", self._import_files, kinds, several=False)

    def _pick_results(self) -> None:
        kinds = f"Results ({' '.join(f'*.{kind}' for kind in _READ_TYPES)})"
        pick_files(self, "Choose the live agent’s results", self._import_files, kinds)

    def _choose_way(self) -> None:
        self.grid.finish_typing()
        choose_way(self, self._start_pasting, self._save_test_set, self._pick_results)

    def _save_test_set(self, kind: SetFormat) -> None:
        save = partial(
            self.state.export_test_set, kind, lambda written: show_steps(self, kind, written, self._pick_results)
        )
        pick_new_file(self, "Save the test set", kind.file_name, save)

    def _start_pasting(self) -> None:
        lines = enumerate(self.grid.contents.lines)
        self.grid.go_to(
            next((at for at, line in lines if line.takes_live_answer and not line.live), 0), GridColumn.LIVE
        )
        self.grid.setFocus()
        self.state.remark = _HOW_TO_PASTE
        self._show()

    def _paste_answers(self, selected: list[int], text: str, html: str) -> None:
        """One answer, a column of them from the first selected row down, or rows that name their own questions."""
        lines, cells, keep = self.grid.contents.lines, pasted_cells(text), self.state.keep_live_answers
        if not lines[selected[0]].takes_live_answer or not text.strip():
            return
        known = {comparable(row.question) for row in self.state.rows}
        below = [
            lines[at].row
            for at in (selected if selected[1:] else range(selected[0], len(lines)))
            if lines[at].takes_live_answer
        ]

        def as_column() -> None:
            if any(len(own) > 1 for own in cells):
                raise StudioError("Paste one column of answers, or two columns: the questions, and then the answers.")
            if len(cells) > len(below) or (selected[1:] and len(cells) < len(below)):
                room = f"{counted(len(below), 'question')} {'selected' if selected[1:] else 'from here down'}"
                raise StudioError(f"You pasted {counted(len(cells), 'answer')}, for {room}. Nothing was kept.")
            keep([LiveReply(row.question, own[0]) for row, own in zip(below, cells, strict=False) if any(own)])

        as_one = partial(keep, [LiveReply(below[0].question, text.strip())])
        if replies := replies_in_rows([dict(enumerate(own)) for own in cells]):
            keep(replies)
        elif any(len(own) == 2 and comparable(own[0]) in known for own in cells):
            keep([LiveReply(*own) for own in cells if len(own) == 2 and own[1].strip()])
        elif (is_several := bool(selected[1:]) or is_column(text, html)) is None and len(cells) <= len(below):
            question = "Is this one answer, or an answer on each line, for the questions from here down?"
            ask(self, question, {"One answer": as_one, f"{len(cells):,} answers": as_column})
        else:
            as_column() if is_several else as_one()

    def _forget(self, selected: list[int]) -> None:
        rows = [line.row for at in selected if (line := self.grid.contents.lines[at]).live]
        forget = partial(self.state.forget_live_answers, rows)
        if rows[1:]:
            ask(self, f"Clear {len(rows):,} live answers? Undo cannot bring them back.", {"Clear them": forget})
        else:
            forget()

    def _mark(self, mark: Outcome | None) -> None:
        if line := self.grid.current_line:
            self.state.mark_live_answer(line.row, mark)
            self.grid.setFocus()

    def _have_judged(self) -> None:
        async def work(subjects: Subjects, progress: Progress) -> None:
            from studio.evals.live_judging import judge_live_answers

            await judge_live_answers(agent, subjects[0][0], progress)

        self.grid.finish_typing()
        agent = self.state.agent
        self.runner.start("Getting ready", self.state.drafts[:1], work, lambda _: None)

    def _wrong_rows(self) -> list[int]:
        live = enumerate(line.live for line in self.grid.contents.lines)
        return [at for at, one in live if one and one.outcome is Outcome.FAIL and not one.is_out_of_date]

    def _go_to_next_wrong(self) -> None:
        self._go_to_next(self._wrong_rows(), GridColumn.LIVE)

    def _import_files(self, paths: list[Path]) -> None:
        for path in paths:
            self.state.import_sheet(partial(read_sheet_file, path))

    def _save(self) -> None:
        self.grid.finish_typing()
        pick_new_file(self, "Save the questions as .xlsx or .csv", "Questions.xlsx", self.state.export_sheet)

    def _run_or_stop(self) -> None:
        if self.runner.busy:
            self.runner.stop()
        elif self.state.progress:
            self.state.stop()
        else:
            self.grid.finish_typing()
            run = partial(commands.run, self, self._context, self.runner, list(RunKind), compare=False)
            self.state.when_idle(lambda: attempt(self, lambda: run(self.state.drafts)))

    def _edit(self, at: int, place: int, value: str | Path) -> None:
        line = self.grid.contents.line_at(at)
        if line and line.row.is_near_miss and place != GridColumn.QUESTION:
            return
        if line and place == GridColumn.LIVE:
            self.state.keep_live_answers([LiveReply(line.row.question, str(value))]) if value else self._forget([at])
        elif line and (value or place != GridColumn.QUESTION):
            self.state.edit(line.row, **{("question", "answer", "folder")[place]: value})
        elif not line and value:
            self.state.add(str(value))

    def _dismiss(self) -> None:
        self.state.remark, self.state.suggested = "", []
        self._show()

    def _open_passage_of(self, at: int) -> None:
        if (grounds := self.grid.contents.lines[at].grounds) and grounds.passage:
            attempt(self, partial(open_passage, self._context.session, grounds.passage))

    def _open_section(self) -> None:
        if untested := self.state.untested:
            attempt(self, partial(open_passage, self._context.session, untested[self.sections.currentRow()]))

    def _move_to_other_skill(self) -> None:
        if (line := self.grid.current_line) and (folder := self._better_folder(line)):
            self.state.edit(line.row, folder=folder)

    def _better_folder(self, line: GridLine) -> Path | None:
        other = line.grounds.elsewhere if line.grounds else None
        return next((folder for folder in self.state.labels if other and folder.name == other.skill), None)

    def _problem_rows(self) -> list[int]:
        return [at for at, line in enumerate(self.grid.contents.lines) if line.grounds and line.grounds.problem]

    def _go_to_next_problem(self) -> None:
        self._go_to_next(self._problem_rows(), GridColumn.QUESTION)

    def _go_to_next(self, rows: list[int], place: GridColumn) -> None:
        if rows:
            self.grid.go_to(next((at for at in rows if at > self.grid.currentIndex().row()), rows[0]), place)
            self.grid.setFocus()

    def _lines(self) -> list[GridLine]:
        state = self.state
        if live := self.runner.live:
            own = [row for row in state.rows if row.folder == live[0].skill.folder]
            state.results |= results_by_row(own, [scorecard_of(live[1].kind, live[0].skill, live[1])])
        suggested = [GridLine(row, state.grounds.get(row), is_suggested=True) for row in state.suggested]
        return suggested + [
            GridLine(row, state.grounds.get(row), state.results.get(row), state.live.get(row)) for row in state.rows
        ]

    def _show(self) -> None:
        state, contents, lines = self.state, self.grid.contents, self._lines()
        if state.suggested and not any(line.is_suggested for line in contents.lines):
            self.grid.finish_typing()
            self.grid.scrollToTop()
        contents.labels = state.labels
        contents.show_lines(lines)
        if (at := next((at for at, line in enumerate(lines) if line.row.question == self._wanted), None)) is not None:
            self.grid.go_to(at)
            self._wanted = ""
        self._show_heading(lines)
        progress = self.runner.progress if self.runner.busy else state.progress
        self._progress.setVisible(bool(progress))
        if progress:
            self._doing.setText(shortened(progress[0]))
            self._bar.setRange(0, progress[2] if progress[1] else 0)
            self._bar.setValue(progress[1])
        self._run.setText("Stop" if progress else "Run all")
        self._run.setEnabled(bool(progress or state.rows))
        self._export.setEnabled(bool(state.rows) and not progress)
        self._suggest.setEnabled(not progress)
        offer = "These come from the figures in your skills. Reword or delete any, then keep the rest."
        remarks = [*state.problems[:2], state.remark, offer * bool(state.suggested)]
        self._remark.setText("\n".join(filter(None, remarks)))
        self._notice.setVisible(any(remarks))
        self._keep.setText(f"Keep {counted(len(state.suggested), 'question')}")
        self._keep.setVisible(bool(state.suggested))
        self._show_untested()
        self._show_details()

    def _show_heading(self, lines: list[GridLine]) -> None:
        total, results = len(self.state.rows), [line.result for line in lines if line.result]
        counts = Counter(result.outcome for result in results if not result.out_of_date)
        parts = {outcome.label.lower(): counts[outcome] for outcome in reversed(Outcome)}
        parts |= {"out of date": len(results) - counts.total(), "not run yet": total - len(results)}
        self._title.setText(counted(total, "question") if total else "What will people ask?")
        start = "Bring a sheet of questions and correct answers, or have some suggested."
        self._tally.setText(" · ".join(f"{number:,} {words}" for words, number in parts.items() if number) or start)
        self._to_check.setText(f"{len(problems := self._problem_rows()):,} to check")
        self._to_check.setVisible(bool(problems))
        live = live_tally(line.live for line in lines if line.live)
        self._live_tally.setText(f"Live agent: {live}" * bool(live))
        self._wrong.setVisible(bool(self._wrong_rows()))
        unjudged = sum(line.live.awaits_a_judge for line in lines if line.live)
        self._judge.setText(f"Have the model judge {unjudged:,}")
        self._judge.setVisible(bool(unjudged) and not self.runner.busy)
        self._test_live.setVisible(bool(total))

    def _show_untested(self) -> None:
        titles = {folder.name: title for folder, title in self.state.labels.items()}
        names = [place_name(passage, titles.get(passage.skill, passage.skill)) for passage in self.state.untested or ()]
        if names != [self.sections.item(at).text() for at in range(self.sections.count())]:
            self.sections.clear()
            self.sections.addItems(names)
        some = f"{counted(len(names), 'section has', 'sections have')} no test"
        none = "Reading the skills…" if self.state.untested is None else "Every section has a test"
        self._untested.toggle.setText(some if names else none)

    def _show_details(self) -> None:
        line = self.grid.current_line
        is_local = GridColumn.SKILL <= self.grid.currentIndex().column() <= GridColumn.RESULT
        live = line.live if line and not is_local else None
        self._details.setVisible(bool(line and not live))
        self._live_details.setVisible(bool(live))
        if not line:
            return
        if live:
            titles = {folder.name: title for folder, title in self.state.labels.items()}
            title = titles.get(live.place.skill if live.place else "", self.state.labels.get(line.row.folder, ""))
            self._live_details.show_result(line.row, live, title)
            return
        grounds, result, folder = line.grounds, line.result, self._better_folder(line)
        passage = (grounds.passage or grounds.nearest) if grounds else None
        self._card.setVisible(bool(passage))
        if passage:
            quoted = excerpt_for(line.row, passage, _LONGEST_QUOTE)
            self._card.show_passage(passage, self.state.labels.get(line.row.folder, ""), quoted)
        said = []
        if grounds and grounds.problem:
            changed = f"{grounds.problem}. If the text is right, change the correct answer."
            lacking = "Nothing in this skill seems to answer it. Choose another skill, or write the answer into one."
            nearest = (
                "This passage is the nearest. If it answers the question in other words, copy that as the correct"
                " answer. If not, choose another skill, or write the answer into one."
            )
            said.append(changed if grounds.passage else nearest if grounds.nearest else lacking)
        if result:
            worst = result.reason.partition("\n")[0]  # The cell's tip has them all.
            said += [result.answer and f"The agent said: “{shortened(without_marks(result.answer), 200)}”", worst]
        self._verdict.setText("\n".join(shortened(" ".join(text.split()), 240) for text in said if text))
        self._move.setVisible(bool(folder))
        if folder:
            self._move.setText(literal(f"Move it to {shortened(self.state.labels[folder], 40)}, which answers it"))
