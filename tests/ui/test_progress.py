from threading import Event

import pytest

from studio.ui.dialogs.progress import run_with_progress


@pytest.mark.parametrize(("writes", "reported"), [(False, []), (True, [True])])
def test_after_cancel_only_work_that_has_written_is_reported(app, writes, reported):
    finish, results = Event(), []
    run_with_progress(app.window, "Working", lambda progress: finish.wait(20), results.append, writes=writes)
    app.dialog().reject()
    finish.set()
    app.settle()
    assert results == reported
