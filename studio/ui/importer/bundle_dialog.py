"""Skills that someone brings ready made: what is in there, and where it will go."""

from collections.abc import Callable, Sequence
from pathlib import Path

from studio.errors import StudioError
from studio.importer.bundles import Bundle, Note, read_bundle
from studio.progress import Progress
from studio.skill.titles import skill_title
from studio.ui.dialogs.base import Dialog
from studio.ui.dialogs.progress import run_with_progress
from studio.ui.importer.destination import Destination
from studio.ui.widgets.controls import label
from studio.ui.widgets.lists import TickList
from studio.ui.widgets.text_boxes import GrowingText, abridged
from studio.ui.window import MainWindow
from studio.wording import counted, first_few, listed, shortened

_MOST_PROBLEMS = 10


def import_bundles(window: MainWindow, paths: Sequence[Path], then: Callable[[], object] = lambda: None) -> None:
    def read(progress: Progress) -> Bundle:
        bundles, problems = [], []
        for path in paths:
            try:
                bundles.append(read_bundle(path, progress))
            except StudioError as error:
                problems.append(Note("unreadable", str(error)))
        if not bundles:
            raise StudioError("\n\n".join(first_few([note.message for note in problems], _MOST_PROBLEMS)))
        notes = (*problems, *(note for bundle in bundles for note in bundle.notes))
        return Bundle(tuple(skill for bundle in bundles for skill in bundle.skills), notes)

    run_with_progress(window, "Reading", read, lambda bundle: BundleDialog(window, paths, bundle, then).open())


class BundleDialog(Dialog):
    def __init__(
        self, window: MainWindow, paths: Sequence[Path], bundle: Bundle, then: Callable[[], object] = lambda: None
    ) -> None:
        super().__init__(window, f"Import from {listed([shortened(path.name, 45) for path in paths], 3)}", 760, 440)
        skills = bundle.skills
        self.skills = TickList("Skills to import")
        self.skills.show_entries(
            (str(number), f"{shortened(skill_title(skill))} · {counted(len(skill.files) + 1, 'file')}", True)
            for number, skill in enumerate(skills)
        )
        notes = []
        if bundle.notes:
            box = GrowingText("Notes", lines=(1, 7), multiline=True)
            box.setReadOnly(True)
            box.setPlainText(abridged("\n".join(note.message for note in bundle.notes)))
            notes = [label("What was left out or changed", "section"), box]
        hint = "The ticked skills are copied, and the original stays as it is. A name that is taken gets a number."
        self.fill(label(hint, "muted", wrap=True), self.skills, *notes, grow=self.skills)
        destination = Destination(window, self, skills[0].name if len(skills) == 1 else paths[0].name.partition(".")[0])

        def write() -> None:
            chosen = [skills[int(number)] for number in self.skills.ticked_ids]
            destination.write(lambda: chosen, then)

        self._import = self.add_button("Import", write, closes=False)
        self.skills.ticked.connect(self._count)
        self._count()

    def _count(self) -> None:
        self._import.setText(f"Import {counted(len(self.skills.ticked_ids), 'skill')}")
        self._import.setEnabled(bool(self.skills.ticked_ids))
