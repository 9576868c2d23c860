"""Takes back the Word copies that reviewers have returned."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from studio.errors import StudioError
from studio.progress import Cancelled, Progress
from studio.review.parts import texts_of
from studio.review.storage import add_returned
from studio.review.word.copies import read_copy
from studio.skill.ledger import workspace_ledger
from studio.ui.dialogs.file_pickers import pick_files
from studio.ui.dialogs.progress import run_with_progress
from studio.ui.widgets.messages import ask
from studio.ui.window import MainWindow
from studio.wording import first_few, shortened

_MOST_LISTED_FILES = 12


def choose_copies(window: MainWindow) -> None:
    pick_files(window, "Choose the reviewed copies", partial(take_back, window), "Word documents (*.docx)")


def take_back(
    window: MainWindow, paths: Sequence[Path], import_instead: Callable[[Sequence[Path]], object] | None = None
) -> None:
    """Stores what each copy says, sums that up, and then shows the first suggestion. A bad file costs only itself."""
    context, comments = window.context, window.context.comments

    def work(progress: Progress) -> tuple[list[str], set[str], list[Path]]:
        workspace, lines, new, refused = context.session.workspace, [], set[str](), []
        ledger, texts = workspace_ledger(workspace), texts_of(workspace)
        for path in dict.fromkeys(paths):
            try:
                returned = read_copy(workspace, path, progress)
                added, summary = add_returned(ledger, returned.comments, returned.suggestions, texts)
            except Cancelled:
                lines.append(f"Stopped before {path.name}.")
                break
            except StudioError as error:
                lines.append(str(error))
                refused.append(path)
            else:
                lines.append(f"{path.name} has {summary}")
                new |= {each.id for each in added.comments} | {each.id for each in added.suggestions}
        return lines, new, refused

    def report(lines: list[str], new: set[str], refused: list[Path]) -> None:
        items = [item for item in comments.open if item.id in new]
        lines, first = first_few(lines, _MOST_LISTED_FILES), min(items, key=lambda i: i.fit is None, default=None)
        if first and first.fit:
            choices = sum(item.needs_a_choice for item in items)
            which = f" For {choices:,} of them the same words have been changed in another way too." * bool(choices)
            lines.append(f"Nothing changes until you accept a suggestion.{which}")
        offer: dict[str, Callable[[], object]] = {}
        if import_instead and refused:
            which = shortened(refused[0].name, 30) if len(refused) == 1 else f"those {len(refused):,}"
            offer[f"Import {which}"] = partial(import_instead, refused)
        way_on = f"Show the first {'suggestion' if first.fit else 'comment'}" if first else "OK"
        box = ask(window, "\n\n".join(lines), offer, way_on)
        if first:
            box.finished.connect(lambda: comments.show(first))

    def show(outcome: tuple[list[str], set[str], list[Path]]) -> None:
        comments.reload(partial(report, *outcome))

    context.saver.after_saving(partial(run_with_progress, window, "Taking back", work, show, writes=True))
