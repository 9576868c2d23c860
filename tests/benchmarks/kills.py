"""Kills the real window at random moments of typing and saving, and looks at what is left on disk.

usage: python -m tests.benchmarks.kills [KILLS]
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from studio.skill.history import History
from studio.store.files import TEMPORARY_PREFIX
from tests.support.skills import write_skill

FILES = ["SKILL.md", "references/notes.md"]
FILLER = "\n\n".join(["Words that make the file take a while to write." * 40] * 100)


def key(number):
    return f"{number:05d}x"[number % 6]  # No space, which a page does not save at the end of a line.


def type_until_killed(folder):
    """The child: types at the end of each file in turn, and prints every key once it has been taken."""
    from PySide6.QtCore import Qt, QTimer
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    from studio.skill.workspace import open_workspace
    from studio.ui.app import make_window

    application, keys = QApplication([]), count()
    window = make_window(application)
    window.show_workspace(open_workspace(folder))
    window.show()

    def press():
        number, session, editor = next(keys), window.context.session, window.workbench.write.pane.editor
        session.open(session.draft, FILES[number // 15 % 2])
        QTest.keyClick(editor, Qt.Key.Key_End, Qt.KeyboardModifier.ControlModifier)
        QTest.keyClicks(editor, key(number))
        print(json.dumps([time.time(), session.path, key(number)]), flush=True)

    timer = QTimer(interval=40)
    timer.timeout.connect(press)
    timer.start()
    application.exec()


@dataclass
class Outcome:
    whole: bool
    seconds_lost: float
    mid_save: bool


def kill_once(seed):
    chance = random.Random(seed)
    with tempfile.TemporaryDirectory() as home:
        folder = write_skill(Path(home), body=FILLER, files={FILES[1]: FILLER})
        originals = {path: (folder / path).read_text() for path in FILES}
        env = os.environ | {"QT_QPA_PLATFORM": "offscreen", "SKILL_STUDIO_DATA": f"{home}/data"}
        command = [sys.executable, "-m", "tests.benchmarks.kills", "--child", str(folder)]
        with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
            lines = [child.stdout.readline()]
            reader = threading.Thread(target=lambda: lines.extend(child.stdout))
            reader.start()
            time.sleep(chance.uniform(0, 3.5))
            deadline = time.time() + 1.5 * (seed % 2)  # Every other kill waits for a save to be under way.
            while time.time() < deadline and not any(folder.rglob(f"{TEMPORARY_PREFIX}*")):
                time.sleep(0.0002)
            child.kill()
            killed = time.time()
            reader.join()
        keys = [json.loads(line) for line in lines if line.endswith(b"\n")]
        whole, lost = True, 0.0
        for path, original in originals.items():
            text, own = (folder / path).read_text(), [entry for entry in keys if entry[1] == path]
            kept, typed = text[len(original) :], "".join(character for _, _, character in own)
            whole &= text.startswith(original) and typed.startswith(kept[: len(typed)]) and len(kept) <= len(typed) + 1
            lost = max([lost, *(killed - moment for moment, _, _ in own[len(kept) :])])
        History(Path(home, "data/studio.sqlite")).versions(folder)  # Raises if the database did not survive.
        return Outcome(whole, lost, any(folder.rglob(f"{TEMPORARY_PREFIX}*")))


def main(kills):
    with ThreadPoolExecutor(2) as pool:
        outcomes = list(pool.map(kill_once, range(kills)))
    print(f"{kills} kills, {sum(outcome.mid_save for outcome in outcomes)} of them in the middle of a write")
    print(f"every file whole: {sum(outcome.whole for outcome in outcomes)}")
    print(f"most typing lost: {max(outcome.seconds_lost for outcome in outcomes):.2f} s")


if __name__ == "__main__":
    type_until_killed(Path(sys.argv[2])) if "--child" in sys.argv else main(int(sys.argv[1]) if sys.argv[1:] else 200)
