"""All that users do, on the command line and in the window, at the usual size and at ten times that.

usage: SKILL_STUDIO_SHARED=... xvfb-run python -m tests.benchmarks.everything
The usual size is 8 public skills, 20 test questions, 20 versions and 20 changes by a reviewer. The model is scripted
and answers at once. A step's longest block includes what follows from it in the next half second.
"""

import csv
import json
import os
import random
import re
import shutil
import sys
import tempfile
from functools import partial
from itertools import cycle
from pathlib import Path
from time import perf_counter

from mcp import StdioServerParameters
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QLineEdit, QMessageBox, QPushButton, QRadioButton

from studio.agent.models import Endpoint
from studio.checks import check_skill
from studio.evals.runs import RunKind
from studio.evals.sheet import read_sheet_file
from studio.package import Package
from studio.skill.history import History
from studio.skill.history_versions import VersionKind
from studio.skill.workspace import open_workspace
from studio.store.cache import cache_file
from studio.targets import load_target
from studio.ui.agent_page.approval import ApprovalDialog
from studio.ui.app import load_the_rest, make_application, make_window
from studio.ui.commands.reviewed_copies import take_back
from studio.ui.export.export_dialog import ExportDialog, UploadSteps
from studio.ui.importer.bundle_dialog import BundleDialog
from studio.ui.review_copy.send_dialog import SendDialog
from studio.ui.tasks import Worker
from tests.benchmarks.commands import measured
from tests.benchmarks.reviewing import edited
from tests.benchmarks.window import Stopwatch
from tests.support.driver import checks_are_in
from tests.support.mcp import listed_skills, with_client
from tests.support.model_server import ModelServer, load


def make_workspace(folder, scale):
    skills = list(open_workspace(Path(os.environ["SKILL_STUDIO_SHARED"], "corpus")).skills)
    random.Random(scale).shuffle(skills)
    sound = {
        s.name: s
        for s in skills[: 30 * scale]
        if check_skill(Package(s, load_target("spec"))).worst in (None, "warning")
    }
    for skill in list(sound.values())[: 8 * scale]:
        shutil.copytree(skill.folder, folder / skill.name, copy_function=shutil.copyfile)
    first = open_workspace(folder).skills[0]
    questions = [{"query": f"Question {number}", "should_trigger": True} for number in range(20 * scale)]
    (first.folder / "evals").mkdir(exist_ok=True)
    (first.folder / "evals/eval_queries.json").write_text(json.dumps(questions))
    (folder / "skill-studio.yaml").write_text("format: 1\ntarget: spec\n")
    for number in range(20 * scale):
        History().record(first.with_text(f"{first.text}\nEdit {number}"), VersionKind.NAMED, str(number))
    write_sheet(Path(f"{folder}-questions.csv"), open_workspace(folder).skills, 20 * scale)
    return first


def write_sheet(path, skills, count):
    """Questions whose answers are sentences of the skills."""
    sentences = sorted({line for skill in skills for line in re.findall(r"(?m)^[A-Z][\w ,]{60,}\.$", skill.body)})
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = [
            (f"What of {' '.join(line.split()[:6])} ({n})?", line) for n, line in zip(range(count), cycle(sentences))
        ]
        csv.writer(file).writerows([("Question", "Correct answer"), *rows])


def command(name, *arguments):
    if not name.endswith("again"):
        empty_the_cache()
    ran = measured([sys.executable, "-m", "studio", *arguments])
    assert ran.status == 0, name
    return f"command line: {name}", ran.seconds * 1000


def empty_the_cache():
    shutil.rmtree(cache_file().parent, ignore_errors=True)


def on_the_command_line(folder, first, server):
    model, archive = ["--model", "m", "--base-url", server.url], shutil.make_archive(folder, "zip", folder)
    commands = {
        "start": ["--version"],
        "check": ["check", folder],
        "check again": ["check", folder],
        "fix": ["fix", shutil.copytree(folder, f"{folder}-fixed")],
        "advertise": ["advertise", folder],
        "export": ["export", folder, "--out", f"{folder}-out"],
        "export again": ["export", folder, "--out", f"{folder}-again"],
        "import a zip": ["import", archive, "--into", f"{folder}-in"],
        "chat": ["chat", folder, "--message", "Hello", *model],
        "test": ["test", first.folder, "--triggers", *model],
    }
    for name, arguments in commands.items():
        server.replies[:] = [load(first.name), "Hello."] if name == "chat" else [load(first.name)] * 1000
        yield command(name, *arguments)
    empty_the_cache()
    serve, began = (
        StdioServerParameters(command=sys.executable, args=["-m", "studio", "serve", str(folder)]),
        perf_counter(),
    )

    async def time_to_list(client):
        assert first.name in await listed_skills(client)
        return perf_counter() - began

    yield "command line: serve, to its first list", with_client(serve, time_to_list) * 1000


def upkeep_on_the_command_line(original, scale):
    folder, sent = shutil.copytree(original, f"{original}-kept"), Path(f"{original}-sent.docx")
    yield command("questions, in", "questions", folder, "--from", f"{original}-questions.csv")
    yield command("questions, out", "questions", folder, "--out", f"{original}-questions.xlsx")
    yield command("send for review", "review", folder, "--out", sent)
    yield command("take back", "review", folder, "--from", edited(sent, "Legal", 20 * scale), "--accept-changes")
    yield command("approve", "approve", folder, "--by", "Legal")
    yield command("export, once approved", "export", folder, "--out", f"{folder}-out")
    yield command("release", "release", folder)
    yield command("status", "status", folder, "--changes")


def button_in(widget, text):
    return next(b for b in widget.findChildren(QPushButton) if not b.isHidden() and b.text().startswith(text))


def timed_by(watch, name, act, until=lambda: True):
    watch.take_longest()
    yield f"window: {name}", watch.ms(act, until)
    watch.rest(0.5)
    yield f"window: {name}, longest block", watch.longest * 1000


def front(kind):
    return lambda: isinstance(QApplication.activeModalWidget(), kind)


def upkeep_in_the_window(window, timed, folder, scale):
    context, agent, commands = window.context, window.workbench.agent.content(), window.commands
    session, comments, joint = context.session, context.comments, context.joint

    def show_tab(name, is_filled):
        page = agent.pages[name]
        yield from timed(name, partial(session.open_agent, name), lambda: page.built and is_filled(page.built))
        return page.built

    def dismiss():
        QApplication.activeModalWidget().accept()

    organise = yield from show_tab("organise", lambda page: page._read)
    (_, giver), (receiver, _), *_ = sorted(organise._read.items(), key=lambda item: -len(item[1].cards))
    move = partial(organise.board.moved.emit, [giver.cards[-1].id], organise._column(receiver).id, "")
    yield from timed("organise, move a section", move, lambda: joint.done and not (joint.busy or organise.worker.busy))
    yield from timed("organise, undo that", session.undo, lambda: joint.undone and not joint.busy)

    state = (yield from show_tab("questions", lambda page: page.state.rows and is_idle(page.state))).state
    before, read = len(state.rows), partial(read_sheet_file, Path(f"{folder}-questions.csv"))
    bring_in = partial(state.import_sheet, read)
    yield from timed("questions, a sheet", bring_in, lambda: len(state.rows) > before and is_idle(state))

    commands["show-write"].trigger()
    yield from timed("send for review, to its dialog", commands["send-for-review"].trigger, front(SendDialog))
    save = partial(QApplication.activeModalWidget()._save_for_word, sent := Path(f"{folder}-window.docx"))
    yield from timed("send for review, writing", save, front(QMessageBox))
    dismiss()
    returned = edited(sent, "Legal", 20 * scale)
    yield from timed("take back", partial(take_back, window, [returned]), front(QMessageBox))
    yield from timed("comments, show the first", dismiss, lambda: comments.current)
    yield from timed("comments, go to the next", commands["next-comment"].trigger)
    yield from timed("comments, begin one", commands["add-comment"].trigger)
    count, composer = len(comments.items), window.workbench.write.comments.content()._composer
    yield from timed("comments, add it", partial(add_remark, composer), lambda: len(comments.items) > count)
    yield from timed("accept all", commands["accept-all"].trigger, lambda: front(QMessageBox)() and not joint.busy)
    dismiss()

    yield from timed("approve, to its dialog", commands["approve"].trigger, front(ApprovalDialog))
    dialog = QApplication.activeModalWidget()
    dialog._who.setText("Legal")
    dialog.findChildren(QRadioButton)[-1].click()
    yield from timed(
        "approve, recording", button_in(dialog, "Record it").click, lambda: not QApplication.activeModalWidget()
    )
    yield from show_tab("releases", lambda page: page.list.count() == 2)
    yield from show_tab("about", bool)
    yield from show_tab("overview", lambda page: context.releases.status and not page.busy)


def is_idle(owner):
    is_waiting = any(timer.isActive() for timer in owner.findChildren(QTimer))
    return not (is_waiting or any(worker.busy for worker in owner.findChildren(Worker)))


def add_remark(composer):
    for field in composer.findChildren(QLineEdit):
        field.setText("Legal")
    composer.box.setPlainText("Is this still so?")
    composer.box.submitted.emit()


def in_the_window(window, folder, first, server, scale):
    empty_the_cache()
    watch = Stopwatch()
    timed = partial(timed_by, watch)
    yield from timed(
        "open",
        lambda: window.open_path(folder),
        lambda: window.open_workbench and window.context.session.root == folder,
    )
    workbench, session, run = window.workbench, window.context.session, lambda name: window.commands[name].trigger
    yield from timed("check all", lambda: None, lambda: len(workbench.context.checker.reports) == len(session.drafts))
    yield from timed("history", run("show-history"), lambda: workbench.history.content().differences.toPlainText())

    yield from timed("what the agent sees", run("show-agent"), lambda: workbench.agent_view.content().view)
    workbench.context.model.use(Endpoint("m", server.url), "")
    run("show-chat")()
    chat = workbench.chat.content()
    for turn in ("first message", "next message"):
        server.replies[:] = [load(first.name), "Hello."]
        chat.composer.message.setPlainText("Hello")
        yield from timed(turn, chat.composer.send.click, lambda: not chat.conversation.busy)
    run("show-tests")()
    tests, server.replies[:] = workbench.tests.content(), [load(first.name)] * 1000
    stored = []
    tests.runner.stored.connect(lambda: stored.append(True))
    yield from timed(
        "run the tests",
        partial(tests.runner.run, [RunKind.TRIGGERS], [session.draft]),
        lambda: stored and not tests.runner.busy,
    )
    run("show-write")()
    sound = session.skill
    session.edit(sound.with_text(sound.text.replace("name:", "Name:", 1)))
    watch.ms(lambda: None, lambda: checks_are_in(workbench.context))
    watch.rest(0.2)
    fix = button_in(workbench.write.findings, "Repair")
    yield from timed("fix", fix.click, lambda: session.skill.text == sound.text and checks_are_in(workbench.context))
    yield from timed("export, to its dialog", run("export"), front(ExportDialog))
    dialog = QApplication.activeModalWidget()
    dialog.save_in(Path(f"{folder}-window"))
    yield from timed("export, writing", dialog.export_button.click, front(UploadSteps))
    uploaded = button_in(QApplication.activeModalWidget(), "I have uploaded it")
    yield from timed("release", uploaded.click, uploaded.isHidden)
    QApplication.activeModalWidget().close()
    yield from upkeep_in_the_window(window, timed, folder, scale)
    yield from timed(
        "share",
        lambda: workbench.sharing.switch(True),
        lambda: "Sharing" in workbench.sharing.summary and " 0 " not in workbench.sharing.summary,
    )
    workbench.sharing.switch(False)
    yield from timed(
        "import a zip, to its dialog", partial(window.files_offered.emit, [Path(f"{folder}.zip")]), front(BundleDialog)
    )

    before, write = len(session.drafts), button_in(QApplication.activeModalWidget(), "Import")
    yield from timed("import a zip, writing", write.click, lambda: len(session.drafts) == 2 * before)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, ModelServer() as scripted:
        os.environ["SKILL_STUDIO_DATA"] = f"{scratch}/data"
        application, rows = make_application(), {}
        main_window = make_window(application)
        main_window.show()
        load_the_rest(main_window)
        for times in (1, 10):
            tested = make_workspace(root := Path(scratch, f"size-{times}").resolve(), times)
            for title, ms in [
                *on_the_command_line(root, tested, scripted),
                *upkeep_on_the_command_line(root, times),
                *in_the_window(main_window, root, tested, scripted, times),
            ]:
                rows.setdefault(title, []).append(ms)
        main_window.close()
    for title, (usual, large) in rows.items():
        print(f"{title:56} {usual:7.0f} ms {large:7.0f} ms")
