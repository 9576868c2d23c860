import os
import subprocess
import sys
import tempfile

from studio.store.temporary import own_prefix, remove_what_crashes_left


def test_only_old_copies_of_a_process_that_has_gone_are_removed(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with subprocess.Popen([sys.executable, "-c", ""]) as ended:
        pass
    kept = [f"{own_prefix()}old", f"skill-studio-process-{ended.pid}-new", "skill-studio-2027-backup"]
    for name in [*kept, f"skill-studio-process-{ended.pid}-old"]:
        (tmp_path / name / "leave").mkdir(parents=True)
        if not name.endswith("new"):
            os.utime(tmp_path / name, (0, 0))
    remove_what_crashes_left()
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted(kept)
