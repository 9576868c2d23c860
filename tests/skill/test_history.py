import shutil

import pytest

from studio.skill.history import MOST_AUTOMATIC_VERSIONS, History, VersionKind
from studio.skill.model import Skill
from studio.skill.reader import read_skill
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
    monkeypatch.setattr("studio.skill.history.MOST_BYTES", 1_000_000)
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


def test_the_size_is_bounded_and_named_versions_go_last(history, skill, clock):
    history.record(skill, VersionKind.NAMED, "Keep")
    for seed in range(2, 10):
        clock.now += 1000
        history.record(skill.with_files({"assets/a.png": noise(300_000, seed)}))
    assert history.path.stat().st_size < 1_100_000
    assert [version.kind for version in history.versions(skill.folder)] == [
        VersionKind.AUTOMATIC,
        VersionKind.AUTOMATIC,
        VersionKind.NAMED,
    ]


def test_a_deleted_skill_can_be_found_and_restored(history, skill, tmp_path):
    history.record(skill, VersionKind.DELETED)
    shutil.rmtree(skill.folder)
    (version,) = history.deleted_skills(tmp_path)
    assert history.restored(version, Skill(version.folder, "")).files[0].read() == noise(300_000)


def test_an_erased_file_is_gone_from_the_database_file_under_every_name(history, skill):
    secret = noise(2000, seed=7)  # Does not compress, so it would show in the file as it is.
    history.record(skill.with_files({"pay.xlsx": secret}), VersionKind.NAMED)
    history.record(skill.with_files({"renamed.xlsx": secret}), VersionKind.NAMED)
    assert secret[500:600] in history.path.read_bytes()
    history.erase_file(skill.folder, "renamed.xlsx")
    assert history.paths(skill.folder) == ["assets/a.png"]
    assert not any(secret[500:600] in path.read_bytes() for path in history.path.parent.glob("history*"))
    assert texts(history, skill) == [skill.text] * 2
