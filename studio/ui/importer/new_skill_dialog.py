"""A new skill, from the answers to four questions or from a template."""

from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QListWidgetItem, QStackedWidget

from studio.importer.decisions import pages_of
from studio.importer.templates import Template, all_templates, from_answers, from_template
from studio.skill.lifecycle import new_skill
from studio.skill.model import Skill
from studio.skill.names import derive_name, free_name
from studio.skill.titles import in_words
from studio.ui.dialogs.base import LargeDialog
from studio.ui.importer.destination import Destination
from studio.ui.importer.draft_preview import DraftPreview
from studio.ui.tasks import Worker, ignore
from studio.ui.widgets.controls import label, line_edit
from studio.ui.widgets.layouts import STRETCH, Item, column, frame, row, scrolling
from studio.ui.widgets.lists import list_box
from studio.ui.widgets.text_boxes import GrowingText
from studio.ui.window import MainWindow

_OWN_WORDS = ("Answer four questions", "Start from your own words, or from just a name.")
_QUESTIONS = {
    "What does it do?": "Answers questions about annual leave",
    "When should the agent use it?": "Someone asks how many days they have left, or how to book them",
    "When should it not be used?": "Sick leave or parental leave",
    "What are the steps?": "Ask for their grade and country\nLook up the allowance\nSay how to book",
}
_HINTS = ("", "", "Optional", "Optional. One step on each line")
_LIST_WIDTH = 400


class NewSkillDialog(LargeDialog):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window, "New skill", 1040, 700)
        self.kinds = list_box("Kind of skill")
        self.kinds.setFixedWidth(_LIST_WIDTH)
        for title, summary in [_OWN_WORDS, *((template.title, template.summary) for template in all_templates())]:
            self._list(title, summary)
        self.name, self._saved_as = line_edit("Name"), label(role="hint")
        *short, (steps, example) = _QUESTIONS.items()
        self.answers = [GrowingText(question, f"For example: {example}", (2, 4)) for question, example in short]
        self.answers.append(GrowingText(steps, f"For example:\n{example}", (6, 10), multiline=True))
        form: list[Item] = []
        for question, hint, answer in zip(_QUESTIONS, _HINTS, self.answers, strict=True):
            form += [row(label(question, "strong"), STRETCH, label(hint, "hint")), answer, 6]
            answer.submitted.connect(answer.focusNextChild)
            answer.textChanged.connect(self._note_typing)
        self.reader, self._about = DraftPreview(window.theme, "What you start with"), label(role="muted", wrap=True)
        self._pages = QStackedWidget()
        self._pages.addWidget(scrolling(column(*form, STRETCH, spacing=4)))
        self._pages.addWidget(frame(column(self._about, self.reader, grow=self.reader)))
        naming = row(label("Name", "strong"), STRETCH, self._saved_as)
        right = column(naming, self.name, 6, self._pages, spacing=4, grow=self._pages)
        both = row(self.kinds, right, spacing=20, grow=right)
        self.fill(both, grow=both)
        self._destination = Destination(window, self, "My skills")
        self._namer = Worker(self)
        if window.open_workbench:  # Else the first page has just offered it.
            self.add_button("Start from a document…", lambda: self._import_instead(window), primary=False, closes=False)
        self.add_button("Create the skill", self._create, closes=False)
        self.kinds.currentRowChanged.connect(self._show_kind)
        self.name.textChanged.connect(self._hint_name)
        self.kinds.setCurrentRow(0)
        self.name.setFocus()

    def _import_instead(self, window: MainWindow) -> None:
        self.reject()
        if not self.isVisible():  # It may be asking about what was typed.
            window.commands["import"].trigger()

    def _list(self, title: str, summary: str) -> None:
        item = QListWidgetItem(self.kinds)
        item.setData(Qt.ItemDataRole.AccessibleTextRole, f"{title}. {summary}")
        item.setSizeHint(QSize(0, self.fontMetrics().height() * 3 + 16))
        words = frame(
            column(
                STRETCH,
                label(title, "strong"),
                label(summary, "hint", wrap=True),
                STRETCH,
                margins=(6, 0, 4, 0),
                spacing=0,
            )
        )
        words.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.kinds.setItemWidget(item, words)

    @property
    def _template(self) -> Template | None:
        return all_templates()[self.kinds.currentRow() - 1] if self.kinds.currentRow() > 0 else None

    def _show_kind(self) -> None:
        template = self._template
        self._pages.setCurrentIndex(int(bool(template)))
        self.name.setPlaceholderText(in_words(template.id) if template else "For example: Annual leave")
        if template:
            skill = template.skill
            self._about.setText(
                f"{skill.description}\n\nIt comes with test questions. Replace each “Fill in” with your own words."
            )
            self.reader.show_pages(pages_of(skill), afresh=True)

    def _note_typing(self) -> None:
        self.touched = any(answer.text().strip() for answer in self.answers)

    def _hint_name(self) -> None:
        name = derive_name(self.name.text())
        self._namer.run_latest(
            lambda _: f"Saved as {free_name(self._destination.find_folder(), name)}" if name else "",
            self._saved_as.setText,
            ignore,
        )

    def _create(self) -> None:
        name, answers = self.name.text(), [answer.text() for answer in self.answers]

        def make(template: Template | None) -> list[Skill]:
            folder = self._destination.find_folder()
            if template:
                return [from_template(template, folder, name)]
            is_blank = name.strip() and not "".join(answers).strip()
            return [new_skill(folder, name) if is_blank else from_answers(folder, name, *answers)]

        self._destination.write(partial(make, self._template))
