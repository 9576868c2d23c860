import asyncio
from threading import Event

import pytest

from studio.errors import StudioError
from studio.progress import give_way
from studio.ui import tasks
from studio.ui.dialogs.progress import run_with_progress
from studio.ui.tasks import Worker


@pytest.mark.parametrize(("writes", "reported"), [(False, []), (True, [True])])
def test_after_cancel_only_work_that_has_written_is_reported(app, writes, reported):
    finish, results = Event(), []
    run_with_progress(app.window, "Working", lambda progress: finish.wait(20), results.append, writes=writes)
    app.dialog().reject()
    finish.set()
    app.settle()
    assert results == reported


def test_functions_and_coroutines_report_in_the_order_given(app):
    worker, results = Worker(app.window), []

    async def slow(task):
        task.post(results.append, "begun")
        await asyncio.sleep(0.02)
        return "coroutine"

    def refused(task):
        raise StudioError("refused")

    worker.run(slow, results.append)
    worker.run(refused, results.append, lambda error: results.append(str(error)))
    worker.run(lambda task: "function", results.append)
    app.wait(lambda: not worker.busy)
    assert results == ["begun", "coroutine", "refused", "function"]


def test_the_latest_task_cancels_a_running_coroutine_and_skips_all_but_writes(app):
    worker, tidied, ran, results = Worker(app.window), Event(), [], []

    async def endless(task):
        try:
            task("Waiting", 1, 2)
            await asyncio.Event().wait()
        finally:
            tidied.set()

    first = worker.run(endless, results.append, results.append)
    app.wait(lambda: first.progress == ("Waiting", 1, 2))
    worker.run(lambda task: ran.append("read"), results.append)
    worker.run(lambda task: ran.append("write"), results.append, writes=True)
    worker.run_latest(lambda task: "latest", results.append)
    app.wait(lambda: not worker.busy and tidied.is_set())
    assert (ran, results) == (["write"], ["latest"])


def test_a_worker_gives_way_until_the_window_has_finished_its_turn(app, monkeypatch):
    monkeypatch.setattr(tasks, "_LONGEST_WAIT", 20)
    monkeypatch.setattr(tasks, "_WORK_BETWEEN_WAITS", 0)
    worker, passed = Worker(app.window), Event()
    app.qtbot.wait(10)
    worker.run(lambda task: (give_way(), passed.set()))
    assert not passed.wait(0.05)
    app.wait(passed.is_set)


def test_a_worker_does_not_wait_for_a_window_that_waits_for_it(app, monkeypatch):
    monkeypatch.setattr(tasks, "_LONGEST_WAIT", 3600)
    worker, results = Worker(app.window), []
    app.qtbot.wait(10)
    worker.run(lambda task: [task("Saving", step, 3) for step in range(3)], results.append)
    worker.wait()
    assert results == [[None] * 3]
