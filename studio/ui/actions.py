"""One table of actions feeds the menus, the toolbar and the shortcuts."""

from dataclasses import dataclass
from enum import Enum, auto

from PySide6.QtGui import QKeySequence

from studio.ui.widgets.theme import THEMES

_Key = QKeySequence.StandardKey


class Needs(Enum):
    NOTHING = auto()
    WORKSPACE = auto()
    SKILL = auto()
    FILE = auto()
    """A file or a folder chosen in the list, other than the instructions."""
    MARKDOWN = auto()
    """Markdown showing in the editor."""
    UNDO = auto()
    REDO = auto()


@dataclass(frozen=True)
class Action:
    id: str
    text: str
    needs: Needs = Needs.SKILL
    shortcut: str | QKeySequence.StandardKey = ""
    icon: str = ""
    checkable: bool = False
    also: tuple[str, ...] = ()
    """Further shortcuts that people bring from other programs."""


_ANY, _WORKSPACE, _MARKDOWN = Needs.NOTHING, Needs.WORKSPACE, Needs.MARKDOWN

# None is a separator. What each does is in `commands.table`, which is loaded after the window has been drawn.
MENUS: dict[str, list[Action | None]] = {
    "&File": [
        Action("new", "&New skill…", _ANY, _Key.New),
        Action("import", "Start from a &document or zip…", _ANY, "Ctrl+Shift+N"),
        Action("import-server", "&Bring in skills from a server…", _WORKSPACE),
        Action("open", "&Open a folder…", _ANY, _Key.Open),
        Action("example", "Open the e&xample", _ANY),
        None,
        Action("save", "&Save now", _WORKSPACE, _Key.Save),
        Action("restore-deleted", "&Restore a deleted skill…", _WORKSPACE),
        Action("agent-details", "About the &agent…", _WORKSPACE),
        None,
        Action("export", "&Export…", shortcut="Ctrl+E"),
        Action("share", "S&hare with other programs…", _WORKSPACE),
        Action("install", "&Install for an agent on this computer…"),
        Action("code", "Hand on as code (&Python or C#)…"),
        None,
        Action("close", "&Close the workspace", _WORKSPACE, "Ctrl+W"),
        Action("quit", "&Quit", _ANY, "Ctrl+Q"),
    ],
    "&Edit": [
        Action("undo", "&Undo", Needs.UNDO, _Key.Undo, "undo"),
        Action("redo", "&Redo", Needs.REDO, _Key.Redo, "redo", also=("Ctrl+Y", "Ctrl+Shift+Z")),
        None,
        Action("cut", "Cu&t", _WORKSPACE, _Key.Cut),
        Action("copy", "&Copy", _WORKSPACE, _Key.Copy),
        Action("paste", "&Paste", _WORKSPACE, _Key.Paste),
        Action("paste-plain", "Paste without f&ormatting", _MARKDOWN, "Ctrl+Shift+V"),
        None,
        Action("find", "&Find and replace…", shortcut=_Key.Find, icon="search", also=("Ctrl+H",)),
        Action("find-next", "Find &next", shortcut=_Key.FindNext),
        Action("find-everywhere", "Find in &all skills…", shortcut="Ctrl+Shift+F"),
    ],
    "F&ormat": [
        Action("heading1", "&Title", _MARKDOWN, "Ctrl+1"),
        Action("heading2", "&Heading", _MARKDOWN, "Ctrl+2"),
        Action("heading3", "S&ubheading", _MARKDOWN, "Ctrl+3"),
        Action("plain", "&Ordinary text", _MARKDOWN, "Ctrl+4"),
        None,
        Action("bold", "&Bold", _MARKDOWN, _Key.Bold, "bold"),
        Action("italic", "&Italic", _MARKDOWN, _Key.Italic, "italic"),
        Action("list", "Bulleted &list", _MARKDOWN, "Ctrl+Shift+L", "list"),
        Action("steps", "Numbered &steps", _MARKDOWN, "Ctrl+Shift+S", "steps"),
        Action("table", "T&able", _MARKDOWN, "Ctrl+Shift+T", "table"),
        Action("link", "Link to a &web page…", _MARKDOWN, "Ctrl+K", "link"),
        Action("link-file", "Link a &file", _MARKDOWN, "Ctrl+Shift+K", "attach"),
        None,
        Action("move-section", "&Move this section to a reference file", _MARKDOWN, "Ctrl+Shift+M"),
    ],
    "&Skill": [
        Action("rename", "&Rename…", shortcut="F2"),
        Action("duplicate", "D&uplicate"),
        Action("delete", "&Delete…", icon="delete"),
        Action("show-folder", "Show its &folder"),
        None,
        Action("draft-it", "Draft &it for me…"),
        Action("suggest-description", "&Suggest a description…"),
        Action("update-from-source", "U&pdate from its document…"),
        Action("forget-source", "For&get its document…"),
        None,
        Action("add-file", "&Add files…", shortcut="Ctrl+Shift+A"),
        Action("new-file", "&New file…"),
        Action("move-file", "Rename or &move the file…", Needs.FILE),
        Action("leave-out", "&Leave the file out of exports", Needs.FILE, checkable=True),
        Action("remove-file", "Remo&ve the file", Needs.FILE),
        None,
        Action("name-version", "Name this versi&on…"),
        Action("hosts", "&Which hosts take this skill?"),
    ],
    "&View": [
        Action("show-write", "&Write", shortcut="Alt+1"),
        Action("show-tests", "&Tests", shortcut="Alt+2"),
        Action("show-history", "&History", shortcut="Alt+3"),
        Action("show-preview", "&Preview", _WORKSPACE, "Alt+4"),
        Action("show-agent", "What the &agent sees", _WORKSPACE, "Alt+5"),
        Action("show-chat", "Test &chat", _WORKSPACE, "Alt+6"),
        Action("show-findings", "&Findings", shortcut="F8"),
        Action("next-panel", "&Next panel", _WORKSPACE, "F6"),
        Action("source", "&Source", shortcut="Ctrl+/", icon="source", checkable=True),  # Ctrl+U is Word's underline.
        None,
        Action("zoom-in", "&Larger text", _ANY, _Key.ZoomIn, also=("Ctrl+=",)),
        Action("zoom-out", "S&maller text", _ANY, _Key.ZoomOut),
        Action("zoom-reset", "N&ormal text size", _ANY, "Ctrl+0"),
        None,
        *(Action(f"theme-{name}", title, _ANY, checkable=True) for name, title in THEMES.items()),
    ],
    "&Help": [
        Action("manual", "&Manual", _ANY, _Key.HelpContents),
        Action("about", "&About Skill Studio", _ANY),
    ],
}
ACTIONS = [action for entries in MENUS.values() for action in entries if action]
