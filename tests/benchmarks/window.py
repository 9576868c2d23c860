"""How soon the real window answers, on skills made from the public corpus.

usage: SKILL_STUDIO_SHARED=... xvfb-run python -m tests.benchmarks.window [--write FOLDER]
With --write it only makes the 20 KB and 300 KB skills, for timing from outside.
"""

import os
import random
import shutil
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

from studio.documents.markdown.edit import replacing
from studio.resources import RESOURCES
from studio.skill.model import Skill
from studio.ui.app import load_the_rest, make_application, make_window
from studio.ui.dialogs.progress import awaited_work
from tests.support.driver import checks_are_in
from tests.support.skills import noise, write_skill

PATIENCE = 180
FIRST_USES = """show-write find source source show-tests show-history show-agent show-passages export send-for-review
approve hosts new"""
AGENT_TABS = "overview about organise questions releases"


def corpus_bodies():
    paths = sorted(Path(os.environ["SKILL_STUDIO_SHARED"], "corpus").rglob("SKILL.md"))
    random.Random(5).shuffle(paths)
    return [Skill(path.parent, path.read_text(encoding="utf-8")).body for path in paths]


def joined(bodies, size):
    chosen = []
    for body in bodies:
        if sum(map(len, chosen)) + len(body) <= size and body.count("```") % 2 == 0:
            chosen.append(body)
    return "\n".join(chosen)


def words_in_front():
    dialog = QApplication.activeModalWidget()
    return [label.text() for label in dialog.findChildren(QLabel)] if dialog else []


class Stopwatch:
    """Runs the event loop, and notes the longest time for which it did not turn."""

    def __init__(self):
        self.longest, self._last = 0, time.perf_counter()
        self._timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._timer.start()

    def _tick(self):
        now = time.perf_counter()
        self.longest, self._last = max(self.longest, now - self._last), now

    def ms(self, act, until=lambda: True):
        began, loop = time.perf_counter(), QEventLoop()
        act()
        loop.processEvents()
        while not until():
            assert time.perf_counter() - began < PATIENCE, f"Gave up waiting. It says: {words_in_front()}"
            loop.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        return (time.perf_counter() - began) * 1000

    def rest(self, seconds):
        end = time.perf_counter() + seconds
        self.ms(lambda: None, lambda: time.perf_counter() > end)

    def take_longest(self):
        longest, self.longest, self._last = self.longest, 0, time.perf_counter()
        return f"longest block {longest * 1000:.0f} ms"


def time_skill(window, watch, draft, home):
    context = window.context
    context.session.open(home)
    window.activateWindow()  # With no window manager it does not get the focus, and a grid would take no keys.
    watch.rest(0.5)
    watch.take_longest()
    switch = watch.ms(lambda: context.session.open(draft))
    watch.ms(lambda: None, lambda: checks_are_in(context))
    editor = window.workbench.write.pane.editor
    filled = watch.ms(lambda: None, lambda: not window.workbench.write.pane.shows_page or editor.page.is_read)
    editor.select(*[len(editor.text) // 2] * 2)
    window.workbench.write.pane.focus()
    watch.rest(1)  # For the dictionary to load.
    painted, checked, length = [], [], len(editor.text)
    for character in "The quick brown fox jumps over":
        watch.rest(0.12)
        painted.append(watch.ms(lambda character=character: QTest.keyClicks(window.focusWidget(), character)))
        checked.append(painted[-1] + watch.ms(lambda: None, lambda: checks_are_in(context)))
    assert len(editor.text) > length, "The keys did not arrive."
    editor.select(0, 0)
    fence = replacing(editor.text, 0, 0, "```\n")  # Changes all that follows.
    watch.ms(lambda: editor.apply(fence), lambda: checks_are_in(context))
    watch.ms(context.session.undo, lambda: checks_are_in(context))
    print(
        f"{draft.skill.name:12} switch {switch:.0f} ms, filled {filled:.0f} ms later, "
        f"key to paint {median(painted):.1f} ms (worst {max(painted):.0f}), "
        f"key to findings {median(checked):.0f} ms (worst {max(checked):.0f}), {watch.take_longest()}"
    )


def time_the_largest(window, watch, text):
    """What is near the editor's limit of 2 MB."""
    session, pane = window.context.session, window.workbench.write.pane
    session.edit(session.skill.with_files({"references/long.md": text.encode()}))
    steps = {
        "open 1.8 MB of Markdown": lambda: session.open(session.draft, "references/long.md"),
        "go to its end": lambda: pane.editor.select(*[len(pane.editor.text)] * 2),
        "type there": lambda: QTest.keyClicks(pane.editor, "x"),
        "back to the instructions": lambda: session.open(session.draft),
        "paste 1 MB": lambda: pane.editor.paste_text(text[:1_000_000]),
        "undo that": session.undo,
    }
    watch.rest(3)
    for name, act in steps.items():
        watch.take_longest()
        watch.ms(act)
        watch.rest(2)
        print(f"{name}: {watch.take_longest()}")


def time_the_end_of(window, watch, draft, home):
    """What needs all of a long page: everything above the cursor is read and laid out."""
    session, pane = window.context.session, window.workbench.write.pane
    session.open(draft)
    pane.editor.select(*[len(pane.editor.text)] * 2)
    session.open(home)
    steps = {
        "come back to": lambda: session.open(draft),
        "show the source at": window.commands["source"].trigger,
        "show the page at": window.commands["source"].trigger,
        "narrow the window at": lambda: window.resize(window.width() - 100, window.height()),
        "widen the window at": lambda: window.resize(window.width() + 100, window.height()),
        "open Find at": window.commands["find"].trigger,
        "find every e from": lambda: QTest.keyClicks(window.focusWidget(), "e"),
        "close Find at": lambda: QTest.keyClick(window.focusWidget(), Qt.Key.Key_Escape),
    }
    watch.rest(1)
    for name, act in steps.items():
        watch.take_longest()
        watch.ms(act)
        watch.rest(2)
        print(f"{name} the end of {draft.skill.name}: {watch.take_longest()}")


def time_first_uses(window, watch):
    """Each page and dialog, while its code and its libraries have still to be loaded."""
    commands = [(name, window.commands[name].trigger) for name in FIRST_USES.split()]
    tabs = [(name, partial(window.context.session.open_agent, name)) for name in AGENT_TABS.split()]
    for name, act in commands + tabs:
        watch.take_longest()
        watch.ms(act, lambda: not awaited_work(window))
        watch.rest(1)
        print(f"first use of {name}: {watch.take_longest()}")
        if dialog := QApplication.activeModalWidget():
            dialog.reject()


def main(root):
    bodies, few, many = corpus_bodies(), root / "few", root / "many"
    write_skill(few, "a-small")
    write_skill(few, "kb-20", body=joined(bodies, 20_000))
    write_skill(few, "kb-300", body=joined(bodies, 300_000))
    if "--write" in sys.argv:
        return
    files = {f"assets/{n}.png": noise(165_000, n) for n in range(300)}
    files |= {f"references/{n}.md": bodies[n] for n in range(49)}
    write_skill(few, "files-350", body=joined(bodies, 15_000), files=files)
    write_skill(
        few, "one-table", body="| a | b |\n|-|-|\n" + "".join(f"| row {n} | some words |\n" for n in range(12_000))
    )
    row = "| {} | Town and county | 45.50 | Includes breakfast and the evening meal | See the notes |\n"
    write_skill(few, "rows-3000", body="| a | b | c | d | e |\n|-|-|-|-|-|\n" + "".join(map(row.format, range(3000))))
    for number in range(1000):
        write_skill(
            many, f"skill-{number}", body=bodies[number % len(bodies)], description=f"Use when asked of {number}."
        )

    os.environ["SKILL_STUDIO_DATA"] = str(root / "data")
    application = make_application()
    window = make_window(application)
    window.show_welcome()
    window.show()
    load_the_rest(window)
    watch = Stopwatch()
    watch.rest(3)
    print(f"at rest after the start: {watch.take_longest()}")

    def open_folder(folder):
        def usable():
            return window.open_workbench and window.context.session.root == folder and window.workbench.isVisible()

        def all_checked():
            return len(window.context.checker.reports) == len(window.context.session.drafts)

        watch.take_longest()
        opened = watch.ms(lambda: window.open_path(folder), usable)
        filled = opened + watch.ms(lambda: None, all_checked)
        skills = len(window.context.session.drafts)
        print(f"{skills} skills: usable in {opened:.0f} ms, all checked in {filled:.0f} ms, {watch.take_longest()}")

    open_folder(shutil.copytree(RESOURCES / "example", root / "example"))
    time_first_uses(window, watch)
    open_folder(few)
    for draft in window.context.session.drafts[1:]:
        time_skill(window, watch, draft, window.context.session.drafts[0])
    time_the_end_of(window, watch, window.context.session.draft_named("kb-300"), window.context.session.drafts[0])
    window.context.session.open(window.context.session.drafts[0])
    time_the_largest(window, watch, joined(bodies, 1_800_000).encode()[:1_800_000].decode(errors="ignore"))
    open_folder(many)
    time_skill(window, watch, *window.context.session.drafts[1::-1])
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[-1] if "--write" in sys.argv else scratch).resolve())
