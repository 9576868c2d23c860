"""Adds, links, moves and converts a skill's files, and keeps every link and path that names them right."""

import io
import posixpath
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from studio.documents.text import decode
from studio.errors import StudioError
from studio.skill.edits import with_body
from studio.skill.mentions import MentionForm, link_target, link_to, mentions, readings
from studio.skill.model import SKILL_FILE, Skill
from studio.skill.names import storable_name
from studio.skill.paths import free_path, with_new_file
from studio.skill.reader import litter_reason, main_file_among

SCRIPT_TYPES = frozenset({"py", "js", "mjs", "cjs", "ts", "mts", "sh", "bash", "ps1", "bat", "cmd"})
PICTURE_TYPES = frozenset({"png", "jpg", "jpeg", "gif", "bmp", "svg", "webp"})
_ASSET_TYPES = PICTURE_TYPES | {"dotx", "potx", "xltx", "ttf", "otf", "css"}
CONVERTIBLE_PICTURES = frozenset({"svg", "webp", "tif", "tiff", "ico", "avif"})
SAME_FORMAT = {"markdown": "md", "mdown": "md", "mkd": "md", "text": "txt", "jfif": "jpg", "jpe": "jpg"}
_DRAWING_PIXELS = 2000
_REST_OF_PARAGRAPH = re.compile(r"(?:\\\||[^|\n]|(?<=\S)\n(?=[^\W\d]))*(?<! )")


def usual_path(file_name: str) -> str:
    """Where a new file belongs in a skill."""
    suffix = PurePosixPath(file_name).suffix[1:].lower()
    folder = "scripts" if suffix in SCRIPT_TYPES else "assets" if suffix in _ASSET_TYPES else "references"
    return f"{folder}/{file_name}"


def with_file_added(skill: Skill, file_name: str, data: bytes) -> tuple[Skill, str]:
    """The skill with a new file in the usual folder for its type, and the file's path."""
    path = usual_path(f"copy-of-{file_name}" if main_file_among([file_name]) else file_name)
    _check_path(path)
    return with_new_file(skill, path, data)


def _check_path(path: str) -> None:
    parts = path.split("/")
    if any(storable_name(part) != part for part in parts):
        raise StudioError(f'“{path}” cannot be a file’s name. Keep it inside the skill, and avoid \\ : * ? " < > |')
    if reason := next(filter(None, map(litter_reason, parts)), None):
        raise StudioError(f"{parts[-1]} cannot be part of a skill. {reason}.")
    if main_file_among(parts[-1:]):
        raise StudioError(f"Only the instructions can be called {parts[-1]}.")


def with_links(skill: Skill, paths: Sequence[str], offset: int | None) -> tuple[Skill, int]:
    """The skill with links to `paths` after the paragraph, item or cell at `offset`, and where they end in SKILL.md.

    They go last if there is no offset, or it is in a heading, as the cursor is when a skill has just been opened."""
    body, links = skill.body, ", ".join(link_to(path, SKILL_FILE) for path in paths)
    if offset and not body.startswith("#", body.rfind("\n", 0, offset) + 1):
        end = rest.end() if (rest := _REST_OF_PARAGRAPH.match(body, offset)) else offset
        before, after = body[:end], body[end:]
        before += ("" if before[-1:].isspace() else " ") + links
    else:
        before, after = (body.rstrip("\n") + "\n\n" if body.strip() else "") + f"See {links}.", "\n"
    linked = skill.with_text(with_body(skill.text, before + after))
    return linked, linked.body_start + len(before)


def with_files_moved(skill: Skill, moves: Mapping[str, str]) -> Skill:
    """Move files from old paths to new ones, and update the links and paths that name them."""
    moves = {old: new for old, new in moves.items() if old != new}
    if not moves:
        return skill
    taken = {file.path.lower() for file in skill.files if file.path not in moves}
    for new in moves.values():
        _check_path(new)
        key = new.lower()
        if any(key == path or path.startswith(f"{key}/") or key.startswith(f"{path}/") for path in taken):
            raise StudioError(f"This skill already has something called {new}.")
        taken.add(key)
    edited, renames = skill, moves | _folders_moved(skill, moves)
    for path in [SKILL_FILE, *(file.path for file in skill.files if file.suffix in SCRIPT_TYPES | {"md", "txt"})]:
        text = skill.text_of(path)
        if text and (updated := repointed(skill, text, path, moves.get(path, path), renames)) != text:
            edited = edited.with_text_of(path, updated)
    contents = {new: edited.files_by_path[old].read() for old, new in moves.items()}
    left_out = frozenset(moves.get(path, path) for path in skill.choices.left_out)
    return replace(
        edited.with_files(dict.fromkeys(moves) | contents), choices=replace(skill.choices, left_out=left_out)
    )


def _folders_moved(skill: Skill, moves: Mapping[str, str]) -> dict[str, str]:
    """Folders whose files all go to one other folder, with and without the last slash."""
    goals: dict[str, set[str]] = {}
    for file in skill.files:
        goals.setdefault(posixpath.dirname(file.path), set()).add(posixpath.dirname(moves.get(file.path, file.path)))
    whole = {old: new for old, (new, *others) in goals.items() if "/" in old and new not in ("", old) and not others}
    return whole | {f"{old}/": f"{new}/" for old, new in whole.items()}


def repointed(skill: Skill, text: str, was_in: str, now_in: str, moves: Mapping[str, str]) -> str:
    """A text that goes from one file to another, with its links and paths following the files that `moves` renames."""
    edits: dict[int, tuple[int, str]] = {}
    for mention in mentions(text) if was_in.endswith(".md") else ():
        nearby, from_top = readings(mention.path, was_in)
        meant = next((path for path in (nearby, from_top) if path in skill.files_by_path or path == SKILL_FILE), None)
        written = text[mention.start : mention.end]
        if meant and mention.form is MentionForm.LINK and (meant in moves or (meant == nearby and was_in != now_in)):
            written = link_target(moves.get(meant, meant), now_in if meant == nearby else SKILL_FILE)
        elif meant and (meant in moves or (meant != from_top and was_in != now_in)):
            written = moves.get(meant, meant)
        if meant:
            edits[mention.start] = (mention.end, written)
    # Whole paths elsewhere, as in `python scripts/rates.py` in a code block or a script.
    if olds := "|".join(re.escape(old) for old in sorted(moves, key=len, reverse=True) if old in text):
        for found in re.finditer(rf"(?:(?<=[}}>]/)|(?<![\w/.-]))(?:\./)?({olds})(?![\w/-]|\.\w)", text):
            if found.start() not in edits and re.search("[./]", found[1]):
                edits[found.start(1)] = (found.end(), moves[found[1]])
    parts, done = [], 0
    for start, (end, written) in sorted(edits.items()):
        if start >= done:
            parts += [text[done:start], written]
            done = end
    return "".join(parts) + text[done:]


def with_folders_flattened(skill: Skill, paths: Iterable[str], depth: int) -> Skill:
    """Bring files up to `depth` folders down by joining names, so that files that were together stay together."""
    moves: dict[str, str] = {}
    for path in paths:
        *folders, name = path.split("/")
        if len(folders) > depth:
            parts = [*folders[: depth - 1], "-".join(folders[depth - 1 :]), name]
            flat = "/".join(parts) if depth > 1 else f"{folders[0]}/{'-'.join([*folders[1:], name])}"
            flat = flat.removesuffix(name) + f"copy-of-{name}" if depth > 1 and main_file_among([name]) else flat
            moves[path] = free_path(skill, flat, moves.values())
    return with_files_moved(skill, moves)


def with_mentions_repointed(skill: Skill, written_in: str, old: str, new: str) -> Skill:
    """Wherever the file `written_in` names `old`, which is not there, name the skill's file `new`."""
    text = skill.text_of(written_in) or ""
    for mention in reversed([mention for mention in mentions(text) if mention.path == old]):
        written = link_target(new, written_in) if mention.form is MentionForm.LINK else new
        text = text[: mention.start] + written + text[mention.end :]
    return skill.with_text_of(written_in, text)


def with_type_renamed(skill: Skill, path: str) -> Skill:
    """Gives a file the usual ending for its format, or else adds .txt, so that a host takes it."""
    stem, suffix = posixpath.splitext(path)
    usual = SAME_FORMAT.get(suffix[1:].lower())
    return with_files_moved(skill, {path: free_path(skill, f"{stem}.{usual}" if usual else f"{path}.txt")})


def with_picture_converted(skill: Skill, path: str) -> Skill:
    """Puts a PNG in the place of a picture. The original stays in the folder and is left out."""
    original = skill.files_by_path[path]
    data = original.read()
    picture = _drawn(path, data) if original.suffix == "svg" else _recoded(path, data)
    new = free_path(skill, f"{posixpath.splitext(path)[0]}.png")
    return with_files_moved(skill, {path: new}).with_files({new: picture, path: data}).with_left_out(path)


def _drawn(path: str, data: bytes) -> bytes:
    import resvg_py

    drawing = decode(data) or ""
    try:
        if _links_to_pictures(drawing):
            raise StudioError(
                f"{path} shows a picture from another file. Save it as a PNG in the program that made it."
            )
        return resvg_py.svg_to_bytes(drawing, width=_DRAWING_PIXELS, height=_DRAWING_PIXELS, dpi=96)
    except (ValueError, SyntaxError) as error:
        raise _unreadable(path) from error


def _links_to_pictures(drawing: str) -> bool:
    """Whether an SVG shows another file. The renderer would follow that link anywhere on this computer."""
    from xml.etree import ElementTree

    return any(
        name.endswith("href") and not value.startswith(("#", "data:"))
        for element in ElementTree.fromstring(drawing).iter()
        if element.tag.lower().endswith("image")
        for name, value in element.attrib.items()
    )


def _recoded(path: str, data: bytes) -> bytes:
    from PIL import Image, ImageOps

    written = io.BytesIO()
    try:
        with Image.open(io.BytesIO(data)) as picture:
            if getattr(picture, "n_frames", 1) > 1:
                raise StudioError(f"{path} has several pages or frames, and a PNG holds one. Save it as a PDF or GIF.")
            upright = ImageOps.exif_transpose(picture)
            png = upright if upright.mode in ("1", "L", "P", "I;16", "RGB") else upright.convert("RGBA")
            png.save(written, "PNG")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise _unreadable(path) from error
    return written.getvalue()


def _unreadable(path: str) -> StudioError:
    return StudioError(f"{path} is damaged or too large to convert. Save it as a PNG in the program that made it.")
