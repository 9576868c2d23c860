import shutil
import sqlite3
import zlib
from contextlib import closing, suppress

import pytest

from studio.errors import StudioError
from studio.skill.digests import digests_of, text_digest
from studio.skill.history import History
from studio.skill.history_versions import MOST_AUTOMATIC_VERSIONS, VersionKind
from studio.skill.lifecycle import renamed
from studio.skill.reader import read_skill
from studio.skill.record import RECORD_FILE
from studio.skill.saving import save_with_history
from studio.skill.workspace import open_workspace
from studio.store.database import MIGRATIONS, damaged_copies
from tests.support.history import erase_file, locked
from tests.support.skills import noise, write_skill


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def history(tmp_path, clock, monkeypatch):
    monkeypatch.setattr("studio.skill.history_versions.MOST_BYTES", 1_000_000)
    return History(tmp_path / "history.sqlite", clock)


@pytest.fixture
def skill(tmp_path):
    return read_skill(write_skill(tmp_path, files={"assets/a.png": noise(300_000)}))


def texts(history, skill):
    return [history.restored(version, skill).text for version in history.versions(skill.folder)]


def test_a_version_restores_the_whole_skill(history, skill):
    history.record(skill, VersionKind.NAMED, "First")
    edited = skill.with_text("changed").with_files({"assets/a.png": None, "new.txt": b"new"})
    restored = history.restored(history.versions(skill.folder)[0], edited)
    assert (restored.text, {f.path: f.read() for f in restored.files}) == (skill.text, {"assets/a.png": noise(300_000)})


def test_steady_typing_leaves_a_version_every_five_minutes_and_a_pause_leaves_one(history, skill, clock):
    history.record(skill.with_text("original"), VersionKind.BEFORE)
    for clock.now in [*range(60, 661, 60), 5000]:
        history.record(skill.with_text(str(clock.now)))
    assert texts(history, skill) == ["5000", "660", "600", "300", "original"]


def test_identical_content_is_stored_once_and_old_automatic_versions_go(history, skill, clock):
    history.record(skill, VersionKind.NAMED, "Keep")
    for number in range(MOST_AUTOMATIC_VERSIONS + 5):
        clock.now += 1000
        history.record(skill.with_text(str(number)))
    versions = history.versions(skill.folder)
    assert (len(versions), versions[-1].label) == (MOST_AUTOMATIC_VERSIONS + 1, "Keep")
    assert history.path.stat().st_size < 600_000


def test_the_size_is_bounded_but_a_named_version_never_goes_or_crowds_others_out(history, skill, clock):
    for seed in range(2, 14):
        clock.now += 1000
        kind = VersionKind.NAMED if seed < 7 else VersionKind.AUTOMATIC
        history.record(skill.with_files({"assets/a.png": noise(300_000, seed)}), kind)
    assert history.path.stat().st_size < 5 * 300_000 + 1_100_000
    kinds = [version.kind for version in history.versions(skill.folder)]
    assert kinds == [VersionKind.AUTOMATIC] * 3 + [VersionKind.NAMED] * 5


def test_a_deleted_skill_can_be_found_and_restored(history, skill, tmp_path):
    history.record(skill, VersionKind.DELETED)
    shutil.rmtree(skill.folder)
    (gone,) = history.gone_folders(tmp_path)
    assert [file.read() for file in history.revived(gone.version, gone.folder).files] == [noise(300_000)]


def test_an_erased_file_is_gone_from_the_database_file_under_every_name(history, skill):
    secret = noise(2000, seed=7)  # Does not compress, so it would show in the file as it is.
    history.record(skill.with_files({"pay.xlsx": secret}), VersionKind.NAMED)
    history.record(skill.with_files({"renamed.xlsx": secret}), VersionKind.NAMED)
    assert secret[500:600] in history.path.read_bytes()
    erase_file(skill.folder, "renamed.xlsx", history)
    assert history.paths(skill.folder) == ["assets/a.png"]
    assert not any(secret[500:600] in path.read_bytes() for path in history.path.parent.glob("history*"))
    assert texts(history, skill) == [skill.text] * 2


def saved(skill, text, history):
    return save_with_history(skill, skill.with_text(skill.text + text), skill.folder.parent, history, True).on_disk


def opened(root, history):
    history.follow(skills := open_workspace(root).skills)
    return {skill.folder.name: skill for skill in skills}


def labels(history, folder):
    return [version.label for version in history.versions(folder) if version.kind is VersionKind.NAMED]


@pytest.fixture
def approved(tmp_path, history):
    skill = saved(read_skill(write_skill(tmp_path / "a")), "More.", history)
    history.record(skill, VersionKind.NAMED, "Approved")
    return skill


def test_a_skill_that_is_moved_renamed_and_edited_elsewhere_keeps_its_history(approved, history, tmp_path):
    (tmp_path / "b").mkdir()
    folder = approved.folder.rename(tmp_path / "b/holiday")
    (folder / "SKILL.md").write_text("Another text.")
    write_skill(tmp_path / "a", body="A new skill in the old place.")
    history.follow([read_skill(approved.folder), read_skill(folder)])
    assert (labels(history, folder), labels(history, approved.folder)) == (["Approved"], [])


def test_a_duplicate_starts_afresh_and_a_clone_shares_without_replacing(approved, history, tmp_path):
    shutil.copytree(tmp_path / "a", tmp_path / "clone")
    shutil.copytree(approved.folder, tmp_path / "a/a-copy")
    assert labels(history, opened(tmp_path / "a", history)["a-copy"].folder) == []
    saved(approved, "Ours.", history)
    clone = saved(opened(tmp_path / "clone", history)["leave"], "Theirs.", history)
    assert all(any(words in text for text in texts(history, clone)) for words in ("Ours.", "Theirs."))
    history.record(clone, VersionKind.DELETED)
    shutil.rmtree(clone.folder)
    (gone,) = history.gone_folders(tmp_path / "clone")
    history.erase_gone(gone)
    assert labels(history, approved.folder) == ["Approved"]
    assert not any("Theirs." in text for text in texts(history, approved))


def test_a_new_skill_does_not_take_the_history_of_a_deleted_one_of_that_name(approved, history, tmp_path):
    history.record(approved.with_left_out("plan.md"), VersionKind.DELETED)
    shutil.rmtree(approved.folder)
    write_skill(tmp_path / "a")
    assert labels(history, opened(tmp_path / "a", history)["leave"].folder) == []
    (gone,) = history.gone_folders(tmp_path / "a")
    revived = history.revived(gone.version, gone.folder)
    assert (revived.identity, revived.choices.left_out) == (approved.identity, {"plan.md"})


def test_what_is_saved_and_renamed_while_the_database_is_locked_is_taken_in_later(tmp_path, history):
    skill = read_skill(write_skill(tmp_path / "a"))
    history.record(skill, VersionKind.NAMED, "Approved")
    with locked(history.path):
        skill = save_with_history(skill, renamed(skill, "holiday"), tmp_path / "a", history, True).on_disk
        history.record(skill.with_text("Meanwhile"), VersionKind.NAMED, "Locked")
    later = History(history.path)
    assert (labels(later, skill.folder), texts(later, skill)[0]) == (["Locked", "Approved"], "Meanwhile")
    assert later.gone_folders(tmp_path) == []


def with_page_lost(data, start):
    return data[:start] + noise(4096) + data[start + 4096 :]


DAMAGE = {
    "header": lambda data: bytes(100) + data[100:],
    "first page": lambda data: with_page_lost(data, 0),
    "cut short": lambda data: data[:-20_000],
    "a page": lambda data: with_page_lost(data, data.index(noise(9000, 30)[50:70]) // 4096 * 4096),
    "content": lambda data: data.replace(noise(9000, 5)[6000:6020], bytes(20)),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_what_can_be_read_of_a_damaged_database_is_recovered(history, tmp_path, damage):
    skill = read_skill(write_skill(tmp_path))
    for seed in range(60):
        edited = skill.with_text(str(seed)).with_files({"a.png": noise(9000, seed)})
        history.record(edited, VersionKind.NAMED, str(seed))
    history.path.write_bytes(damaged := DAMAGE[damage](history.path.read_bytes()))
    for version in history.versions(skill.folder):
        with suppress(StudioError):  # It was listed before the damage was met.
            history.restored(version, skill)
    found = {int(version.label): history.restored(version, skill) for version in history.versions(skill.folder)}
    assert len(found) >= 50
    assert all(s.text == str(n) and all(f.read() == noise(9000, n) for f in s.files) for n, s in found.items())
    assert [copy.read_bytes() for copy in damaged_copies(history.path)] == [damaged]


@pytest.mark.parametrize(("count", "size"), [(3, 0), (20, 9000), (60, 9000), (90, 0)])
def test_every_text_that_is_left_in_a_database_that_was_cut_short_is_recovered(history, tmp_path, count, size):
    skill = saved(read_skill(write_skill(tmp_path, files={"rates.md": "90"})), "More.", history)
    written = {f"{skill.text}Edition {number}.": number for number in range(count)}
    for text, number in written.items():
        history.record(skill.with_text(text).with_files({"a.png": noise(size, number)}), VersionKind.NAMED, text)
    whole, total = history.path.read_bytes(), 0
    for length in (len(whole) // 4, len(whole) // 2, len(whole) * 3 // 4):
        history.path.write_bytes(whole[:length])
        history.follow([skill])
        left = {text for text in written if zlib.compress(text.encode(), 1) in whole[: length // 4096 * 4096]}
        found = {version: history.restored(version, skill) for version in history.versions(skill.folder)}
        assert {then.text for then in found.values()} >= left
        assert all(version.label == then.text for version, then in found.items() if version.label in written)
        assert all("rates.md" in then.files_by_path for then in found.values())
        total += len(left)
    assert total > count // 2


def test_damage_that_a_save_meets_is_repaired_later_and_the_version_is_whole(history, skill):
    history.record(skill, VersionKind.BEFORE)
    history.path.write_bytes(history.path.read_bytes().replace(noise(300_000)[6000:6020], bytes(20)))
    history.record(skill.with_text("Approved"), VersionKind.NAMED)
    assert not damaged_copies(history.path)
    restored = history.restored(history.versions(skill.folder)[0], skill.with_files({"assets/a.png": None}))
    assert (restored.text, restored.files[0].read()) == ("Approved", noise(300_000))
    assert len(damaged_copies(history.path)) == 1


def test_a_file_that_changes_after_it_was_hashed_does_not_cost_the_version(history, skill):
    digests_of(skill)
    (skill.folder / "assets/a.png").write_bytes(b"later")
    history.record(skill.with_text("Mine"), VersionKind.UNSAVED)
    assert history.revived(history.versions(skill.folder)[0], skill.folder).files[0].read() == b"later"


@pytest.mark.parametrize("steps", [1, 2], ids=["from 0.2.0", "new"])
@pytest.mark.parametrize("damage", [lambda data: data[: len(data) * 3 // 4], DAMAGE["first page"]])
def test_a_small_database_is_recovered_without_its_list_of_tables(history, tmp_path, steps, damage):
    skill = read_skill(write_skill(tmp_path))
    if steps == 1:
        with closing(sqlite3.connect(history.path, isolation_level=None)) as old:
            old.executescript(";".join(["PRAGMA auto_vacuum = FULL", *MIGRATIONS[0], "PRAGMA user_version = 1"]))
            old.execute("INSERT INTO versions VALUES (1, ?, 0, 'named', 'Approved')", (str(skill.folder),))
            old.execute("INSERT INTO version_files VALUES (1, 'SKILL.md', ?)", (digest := text_digest(skill),))
            old.execute("INSERT INTO contents VALUES (?, 1, ?)", (digest, zlib.compress(skill.text.encode())))
    else:
        history.record(skill, VersionKind.NAMED, "Approved")
    history.path.write_bytes(damage(history.path.read_bytes()))
    assert (labels(history, skill.folder), texts(history, skill)) == (["Approved"], [skill.text])


def test_a_fresh_skill_at_the_old_path_of_a_moved_workspace_has_a_history_of_its_own(approved, history, tmp_path):
    (tmp_path / "a").rename(tmp_path / "b")
    write_skill(tmp_path / "a")
    fresh = saved(opened(tmp_path / "a", history)["leave"], "Fresh.", history)
    moved = opened(tmp_path / "b", history)["leave"]
    assert (labels(history, fresh.folder), labels(history, moved.folder)) == ([], ["Approved"])
    assert not any("Fresh." in text for text in texts(history, moved))


def test_a_skill_keeps_its_history_if_its_record_is_lost_or_a_colleague_s_takes_its_place(approved, history, tmp_path):
    record = approved.folder / RECORD_FILE
    theirs = record.read_text().replace(approved.identity, "c0ffee")
    record.unlink()
    assert labels(history, opened(tmp_path / "a", history)["leave"].folder) == ["Approved"]
    record.write_text(theirs)
    (approved.folder / "SKILL.md").write_text(f"{approved.text}\nTheirs.\n")
    assert labels(history, opened(tmp_path / "a", history)["leave"].folder) == ["Approved"]
