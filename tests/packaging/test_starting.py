"""Each test starts the app in a process of its own, since a process has only one application."""

import subprocess
import sys

from studio.store.folders import data_folder


def started(before, when_running, *arguments):
    script = f"""
import sys
from PySide6.QtCore import QTimer
from PySide6.QtGui import QFileOpenEvent
from studio.ui import app

def make(real=app.make_application):
    application = real()
    QTimer.singleShot(0, lambda: {when_running})
    return application

app.make_application = make
{before}
sys.exit(app.open_window(None))
"""
    return subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True, timeout=60)


def test_a_file_that_macos_hands_over_reaches_the_window(tmp_path):
    ran = started(
        "app.open_files = lambda window, paths: (print(*paths), window.close())",
        "application.sendEvent(application, QFileOpenEvent(sys.argv[1]))",
        tmp_path / "leave.skill",
    )
    assert ran.stdout.strip() == str(tmp_path / "leave.skill")


def test_an_error_before_there_is_a_window_is_shown_and_logged():
    ran = started(
        "app.Theme = lambda *_: open('themes-that-are-gone.json')",
        "(print((box := application.activeModalWidget()).text()), box.accept())",
    )
    assert (ran.returncode, "could not start" in ran.stdout) == (2, True)
    assert "themes-that-are-gone" in (data_folder() / "errors.log").read_text("utf-8")
