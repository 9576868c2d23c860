"""The chat's Options menu."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu, QPushButton

from studio.ui.chat.conversation import Conversation
from studio.ui.dialogs.progress import run_with_progress
from studio.ui.dialogs.system import pick_folder, pick_new_file
from studio.ui.look.marking import literal
from studio.ui.look.messages import ask
from studio.ui.look.widgets import button


def options_button(conversation: Conversation) -> QPushButton:
    options, folders = button("Options", role="quiet"), conversation.more_folders
    options.setMenu(menu := QMenu(options))

    def save(path: Path) -> None:
        run_with_progress(options, "Saving", lambda _: conversation.trace.save(path), lambda _: None, writes=True)

    def erase() -> None:
        ask(options, "Erase the record of this workspace’s chats?", {"Erase": conversation.trace.clear})

    def fill() -> None:
        menu.clear()
        switch = menu.addAction("Ask me before loading and reading too")
        switch.setCheckable(True)
        switch.setChecked(conversation.ask_for_all)
        switch.toggled.connect(partial(setattr, conversation, "ask_for_all"))
        menu.addAction("Add a folder of other skills…", lambda: pick_folder(options, "Other skills", folders.append))
        for folder in folders:
            menu.addAction(literal(f"Stop using {folder.name}"), partial(folders.remove, folder))
        menu.addSeparator()
        menu.addAction("Save the record of these chats…", lambda: pick_new_file(options, "Save", "chats.jsonl", save))
        menu.addAction("Clear the record…", erase)

    menu.aboutToShow.connect(fill)
    return options
