"""Adding, moving and removing the open skill's files."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QWidget

from studio.errors import StudioError, explained
from studio.progress import Progress
from studio.skill.file_operations import with_file_added, with_files_moved, with_links
from studio.skill.model import Skill
from studio.ui.dialogs.base import ask_for_text
from studio.ui.dialogs.progress import run_with_progress
from studio.ui.state.context import WorkspaceContext
from studio.ui.state.session import Place, hold_files

_LARGEST_ADDED_FILE = 200_000_000


def add_files(parent: QWidget, context: WorkspaceContext, sources: Sequence[Path], offset: int | None) -> None:
    """Copy them in and link them at `offset` in the instructions, or else at the end. It is one undo step."""
    session, draft, before = context.session, context.session.current, context.session.skill

    def work(progress: Progress) -> tuple[Skill, list[str]]:
        skill, paths = before, []
        for done, source in enumerate(sources):
            progress(source.name, done, len(sources))
            skill, path = with_file_added(skill, source.name, _read(source))
            paths.append(path)
        return skill, paths

    def finish(skill: Skill, paths: list[str]) -> None:
        linked, end = with_links(skill, paths, offset)
        session.propose(draft, before, linked)
        session.reveal(Place(span=(end, end)), draft)

    run_with_progress(parent, "Adding files", work, lambda added: finish(*added))


def _read(source: Path) -> bytes:
    with explained(f"read {source.name}"):
        if not source.is_file():
            raise StudioError(f"{source.name} is not a file. Open the folder and add the files that you want.")
        if source.stat().st_size > _LARGEST_ADDED_FILE:
            raise StudioError(f"{source.name} is over 200 MB, which is the limit. No host takes a file that large.")
        return source.read_bytes()


def new_file(parent: QWidget, context: WorkspaceContext) -> None:
    def create(name: str) -> None:
        if not name:
            raise StudioError("Give the file a name.")
        skill, path = with_file_added(context.session.skill, name if Path(name).suffix else f"{name}.md", b"")
        context.session.edit(with_links(skill, [path], None)[0])
        context.session.reveal(Place(path))

    ask_for_text(
        parent,
        "New file",
        "Give it a name. It is for detail that the agent needs only now and then, and is linked for you.",
        "",
        "Create",
        create,
    )


def _files_at(skill: Skill, chosen: str) -> list[str]:
    paths = [path for path in skill.files_by_path if path == chosen or path.startswith(f"{chosen}/")]
    if not paths:
        raise StudioError("Choose a file or a folder in the list first.")
    return paths


def move(parent: QWidget, context: WorkspaceContext, chosen: str) -> None:
    session, paths = context.session, _files_at(context.session.skill, chosen)

    def apply(typed: str) -> None:
        moves = {path: typed.replace("\\", "/").rstrip("/") + path.removeprefix(chosen) for path in paths}
        was_open = session.path
        session.edit(with_files_moved(session.skill, moves))
        session.open(session.draft, moves.get(was_open, was_open))

    def ask(_: None) -> None:
        hint = "A slash puts it in a folder. Links to it are updated."
        ask_for_text(parent, "Rename or move", hint, chosen, "Apply", apply)

    skill = session.skill
    may_link_to_them = [file.path for file in skill.files if file.suffix == "md"]
    run_with_progress(parent, "Reading", lambda _: hold_files(skill, [*paths, *may_link_to_them]), ask)


def toggle_left_out(context: WorkspaceContext, chosen: str) -> None:
    skill = context.session.skill
    paths = _files_at(skill, chosen)
    leave_out = not skill.choices.left_out.issuperset(paths)
    for path in paths:
        skill = skill.with_left_out(path, leave_out)
    context.session.edit(skill)


def remove(parent: QWidget, context: WorkspaceContext, chosen: str) -> None:
    """Removes a file or folder without asking, since that can be undone and the history keeps the files."""
    session, draft, skill = context.session, context.session.current, context.session.skill
    paths = _files_at(skill, chosen)

    def apply(_: None) -> None:
        session.edit(draft.skill.with_files(dict.fromkeys(paths)), draft=draft)

    run_with_progress(parent, "Removing", lambda _: hold_files(skill, paths), apply)
