"""How two texts or two skills differ, as HTML. Comparing is slow, so it belongs on a worker."""

from html import escape
from pathlib import Path

from studio.documents.diff import differences
from studio.documents.markdown.plain_lines import plain_text
from studio.skill.changes import changed_paths
from studio.skill.model import SKILL_FILE, Skill
from studio.skill.paths import is_own_record, shown_name
from studio.skill.search import editable_text
from studio.wording import file_size

_MOST_CHANGED_LINES, _MOST_COMPARED_FILES = 400, 12
_SIGNS = {"same": "   ", "removed": "−  ", "added": "+  ", "gap": "⋯"}


def differences_html(before: str, after: str) -> str:
    """Changes are marked by a sign and by strike-through or underline, as well as by colour."""
    lines = []
    for number, line in enumerate(differences(before, after)):
        if number == _MOST_CHANGED_LINES:
            lines.append('<p class="gap">There are more changes than can be shown here.</p>')
            break
        mark = "s" if line.change == "removed" else "u"
        words = "".join(
            f"<{mark}><b>{escape(t[:2000])}</b></{mark}>" if differs else escape(t[:2000]) for t, differs in line.parts
        )
        lines.append(f'<p class="{line.change}">{_SIGNS[line.change]}{words}</p>')
    return "".join(lines)


def markdown_differences(before: str, after: str) -> str:
    """How the words of two Markdown texts differ. If it is only their marks that do, those are shown."""
    return differences_html(plain_text(before), plain_text(after)) or differences_html(before, after)


def _file_differences(path: str, before: str, after: str) -> str:
    if path != SKILL_FILE:
        return (markdown_differences if path.lower().endswith(".md") else differences_html)(before, after)
    old, new = (Skill(Path(), text) for text in (before, after))
    headers = differences_html(before[: old.body_start], after[: new.body_start])
    return headers + markdown_differences(old.body, new.body)


def skill_differences(before: Skill, after: Skill) -> str:
    """How two values of a skill differ, as HTML. It reads files, so it belongs on a worker."""
    parts = []
    if before.folder != after.folder:
        parts.append(f"<p>The folder is renamed to <b>{escape(after.folder.name)}</b>.</p>")
    parts += [
        f"<p><b>{escape(p)}</b> is left out of exports.</p>" for p in after.choices.left_out - before.choices.left_out
    ]
    paths = sorted(changed_paths(before, after), key=lambda path: (path != SKILL_FILE, path))
    for number, path in enumerate(path for path in paths if not is_own_record(path)):
        old, new = before.files_by_path.get(path), after.files_by_path.get(path)
        what = "" if path == SKILL_FILE or (old and new) else " (new)" if new else " (removed)"
        texts = [editable_text(skill, path) for skill in (before, after)] if number < _MOST_COMPARED_FILES else []
        sizes = " → ".join(file_size(file.size) for file in (old, new) if file)
        detail = f'<p class="same">{sizes}</p>'
        if any(texts):
            detail = _file_differences(path, texts[0] or "", texts[1] or "")
        if detail:
            parts.append(f"<h4>{escape(shown_name(path))}{what}</h4>{detail}<p></p>")
    return "".join(parts) or '<p class="muted">There is no difference.</p>'
