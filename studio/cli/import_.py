"""The `import` command, which makes skills from other files."""

import re
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from studio.cli import SUCCESS, common
from studio.errors import StudioError
from studio.importer.bundles import Bundle, Note, import_skills, is_bundle, read_bundle, with_folders_opened
from studio.importer.drafts import ImportPlan, review
from studio.importer.editions import others_beside
from studio.importer.sources import Source, read_source
from studio.review.imported import comment_count, keep_comments, with_comments_kept
from studio.skill.model import Skill
from studio.skill.settings import read_settings, settings_folder
from studio.skill.workspace import open_workspace
from studio.targets import load_target
from studio.wording import counted

_ADDRESS = re.compile(r"https?://", re.IGNORECASE)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "sources", nargs="+", metavar="SOURCE", help="a document, a skill, a folder, an archive or an MCP address"
    )
    parser.add_argument("--into", type=Path, required=True, metavar="DIR", help="the folder to make the skills in")
    parser.add_argument(
        "--split", action="store_true", help="group the chapters or documents into skills by topic, with their tables"
    )
    parser.add_argument(
        "--skills", type=int, metavar="N", help="group into at most N skills; by default, what the target allows"
    )
    parser.add_argument("--keep-comments", action="store_true", help="keep a Word document’s comments beside the text")
    parser.add_argument("--even-review-copies", action="store_true", help="import a review copy as any other document")
    parser.add_argument("--sign-in", action="store_true", help="use a Microsoft Entra account at a Foundry toolbox")
    parser.add_argument("--tenant", default="", metavar="ID", help="with --sign-in, where you are a guest")
    common.add_json(parser)


def run(options: Namespace) -> int:
    """Imports the files. All are read before anything is written, so a bad one leaves the folder as it was."""
    into = options.into.expanduser().resolve()
    given = list(dict.fromkeys(options.sources))
    if options.skills is not None and options.skills < 1:
        raise StudioError("--skills needs a number from 1 up.")
    if options.tenant and not options.sign_in:
        raise StudioError("--tenant needs --sign-in.")
    paths = with_folders_opened(Path(source) for source in given if not _ADDRESS.match(source))
    if not options.even_review_copies:
        _refuse_review_copies([path for path in paths if path.suffix.lower() == ".docx"])
    bundles = [read_bundle(path) for path in paths if is_bundle(path)]
    sources = [read_source(path) for path in paths if not is_bundle(path)]
    drafted = _drafted(sources, into, options.split, options.skills or 0)
    kept_skills = (with_comments_kept(skill, sources) if options.keep_comments else skill for skill in drafted.skills)
    bundles.append(Bundle(tuple(kept_skills), drafted.notes))
    notes = [note for bundle in bundles for note in bundle.notes]
    written: list[Skill] = []
    for address in filter(_ADDRESS.match, given):
        from studio.importer.mcp import import_from_server
        from studio.store.sign_in import SignIn

        fetched = import_from_server(address, into, token=SignIn(options.tenant) if options.sign_in else "")
        written += fetched.skills
        notes += fetched.notes
    written += import_skills([skill for bundle in bundles for skill in bundle.skills], into)
    if not written:
        raise StudioError("\n".join(["Nothing was imported: all of it is left out.", *(n.message for n in notes)]))
    with suppress(StudioError):  # The import has been made, whatever else lies in the folder.
        if (settings := read_settings(settings_folder(into, into))).skills or settings.farther:
            common.store_choices(open_workspace(into))
    if options.keep_comments and comment_count(sources):
        kept = counted(keep_comments(open_workspace(into), sources), "comment")
        notes.append(Note("comment", f"Kept {kept} beside the text. Comments never ship."))
    _report(written, notes, options.json)
    return SUCCESS


def _refuse_review_copies(paths: Sequence[Path]) -> None:
    from studio.review.word.copies import is_review_copy

    if copy := next(filter(is_review_copy, paths), None):
        raise StudioError(
            f"{copy.name} is a review copy. Take it back with “review PATH --from”, or add --even-review-copies."
        )


def _drafted(sources: Sequence[Source], into: Path, split: bool, wanted: int) -> Bundle:
    target = load_target(read_settings(settings_folder(into, into)).target)
    plan = ImportPlan()
    if sources and (split or wanted):
        from studio.importer.planning import suggest_plan
        from studio.passages.search_model import load_encoder

        existing = others_beside(open_workspace(into).skills if into.is_dir() else (), sources)
        plan = suggest_plan(sources, target, wanted=wanted, existing=existing, encoder=load_encoder())
    drafts = review(sources, plan, target).drafts
    notes = [Note(q.kind, f"{source.path.name}: {q.message}") for source in sources for q in source.questions]
    return Bundle(tuple(draft.skill for draft in drafts), tuple(notes))


def _report(skills: Sequence[Skill], notes: Sequence[Note], as_json: bool) -> None:
    if as_json:
        made = [{"name": skill.name, "path": str(skill.folder)} for skill in skills]
        common.print_json({"skills": made, "notes": [{"kind": note.kind, "message": note.message} for note in notes]})
        return
    for skill in skills:
        common.say(f"Made {common.shown_path(skill.folder)}")
    for note in notes:
        common.say(f"Note: {note.message}")
