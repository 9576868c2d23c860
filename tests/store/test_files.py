import errno
import os
import threading

import pytest

from studio.errors import StudioError
from studio.store import database
from studio.store.files import remove_abandoned_files, scratch_folder, swap_in, temporary_path, write_file
from studio.store.preferences import Preferences
from tests.support.skills import tree


def test_a_save_waits_for_a_program_that_is_reading_the_file(tmp_path):
    (tmp_path / "a").write_bytes(b"old")
    scanner = threading.Timer(0.1, (tmp_path / "a").open("rb").close)
    scanner.start()
    write_file(tmp_path / "a", b"new")
    scanner.join()
    assert tree(tmp_path) == {"a": b"new"}


def test_a_full_disk_leaves_the_old_file_whole(tmp_path, monkeypatch):
    (tmp_path / "a").write_bytes(b"old")

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        write_file(tmp_path / "a", b"new")
    assert tree(tmp_path) == {"a": b"old"}


@pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits")
def test_a_write_keeps_permissions(tmp_path):
    (tmp_path / "a").touch(0o750)
    write_file(tmp_path / "a", b"new")
    assert (tmp_path / "a").stat().st_mode & 0o777 == 0o750


def test_only_old_temporary_files_are_swept_up(tmp_path):
    old, fresh = temporary_path(tmp_path), temporary_path(tmp_path)
    write_file((folder := temporary_path(tmp_path)) / "half.zip", b"")
    old.touch()
    fresh.touch()
    os.utime(old, (0, 0))
    os.utime(folder, (0, 0))
    remove_abandoned_files(tmp_path)
    assert list(tmp_path.iterdir()) == [fresh]


@pytest.mark.parametrize("failing_move", range(4))
def test_a_swap_that_fails_part_way_is_undone(tmp_path, monkeypatch, failing_move):
    for name in ("a", "gone", "folder/c"):
        write_file(tmp_path / name, b"old")
    moves, real_replace = iter(range(99)), os.replace

    def move(source, goal):
        if next(moves) == failing_move:
            raise OSError(errno.EIO, "Unplugged")
        real_replace(source, goal)

    with scratch_folder(tmp_path) as scratch:
        for name in ("a", "folder/c", "deep/b", "last"):
            write_file(scratch / name, b"new")
        monkeypatch.setattr(os, "rename", move)
        monkeypatch.setattr(os, "replace", move)
        with pytest.raises(OSError, match="Unplugged"):
            swap_in(scratch, tmp_path, [(path, path) for path in ("folder", "a", "gone", "deep/b", "last")])
    assert tree(tmp_path) == {"a": b"old", "gone": b"old", "folder/c": b"old"}
    assert sorted(os.listdir(tmp_path)) == ["a", "folder", "gone"]


def test_preferences_survive_damage_and_a_second_window(tmp_path):
    path = tmp_path / "preferences.json"
    path.write_text("{broken")
    first, second = Preferences(path), Preferences(path)
    first.set(zoom=2)
    second.set(theme="dark")
    assert (Preferences(path).get("zoom", 0), Preferences(path).get("theme", "")) == (2, "dark")


def test_a_database_from_a_newer_release_is_left_alone(tmp_path):
    database.transact(tmp_path / "db", lambda opened: opened.execute("PRAGMA user_version = 999"))
    with pytest.raises(StudioError, match="newer Skill Studio"):
        database.transact(tmp_path / "db", print)
