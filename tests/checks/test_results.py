"""The cache never changes a verdict, and holds nothing private."""

import multiprocessing
import os
import random
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from datetime import date
from multiprocessing.connection import wait
from pathlib import Path

import pytest

from studio import checks
from studio.checks import (
    check_agent,
    check_skill,
    check_workspace,
    first_obstacles,
    privacy,
    process_pool,
    results,
    runner,
    standard,
)
from studio.checks.finding import AgentPackages
from studio.checks.privacy import scan_cache, secrets
from studio.checks.rules import UNREADABLE
from studio.package import Package
from studio.progress import Cancelled
from studio.skill import model
from studio.skill.left_out_notes import write_note
from studio.skill.reader import read_skill
from studio.skill.record import RECORD_FILE, write_record
from studio.skill.workspace import open_workspace
from studio.store.cache import cache_file
from studio.targets import load_target, target_ids
from tests.support.private_files import word_file, workbook
from tests.support.skills import noise, write_skill

CARD = "4539 1488 0343 6467"
SPEC = load_target("spec")
HIDING = workbook([["Rate", 1], ["Old", 2]], lambda sheet: setattr(sheet.row_dimensions[2], "hidden", True))


def in_full(findings, with_fixes=True):
    return [(replace(f, fixes=()), [fix.label for fix in f.fixes if with_fixes]) for f in findings]


def cached(root, target=SPEC, with_fixes=True):
    report = check_workspace(open_workspace(root), target, with_fixes=with_fixes)
    own = [(r.package.skill.name, r.findings + r.dismissed, len(r.dismissed)) for r in report.skills]
    return [(name, in_full(found, with_fixes), n) for name, found, n in own], in_full(report.findings, with_fixes)


def uncached(root, target=SPEC, with_fixes=True):
    """By the functions that the window uses on the open skill, with the cache out of reach."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("studio.store.cache.cache_file", lambda: Path(os.devnull, "nowhere"))
        workspace = open_workspace(root)
        reports = [check_skill(Package(skill, target)) for skill in workspace.skills]
        spanning = check_agent(
            AgentPackages([Package(s, target) for s in workspace.ticked], target, workspace.settings)
        )
    own = [(r.package.skill.name, r.findings + r.dismissed, len(r.dismissed)) for r in checks._without_repeats(reports)]
    return [(name, in_full(found, with_fixes), n) for name, found, n in own], in_full(spanning, with_fixes)


def as_a_new_process():
    """Forgets which files have been read, on which all that a process remembers about files rests."""
    model._CONTENTS.clear()


def stored():
    if not cache_file().exists():
        return []
    with closing(sqlite3.connect(cache_file())) as database:
        return [value for (value,) in database.execute("SELECT value FROM results")]


@pytest.fixture
def today(monkeypatch):
    class Date(date):
        now = date(2027, 1, 1)

        @classmethod
        def today(cls):
            return cls.now

    for module in (results, runner, standard):
        monkeypatch.setattr(module, "date", Date)
    return Date


@pytest.fixture
def library(tmp_path):
    files = {"references/rates.md": "You get 25 days of vacation a year.\n", "references/rates.xlsx": HIDING}
    body = "See [the rates](references/rates.md), `references/rates.xlsx` and [this](../shared.md).\n"
    write_skill(tmp_path, "leave", body=body, files=files, more="metadata:\n  review-by: 2027-01-02\n")
    write_skill(tmp_path, "holiday", body="You get 28 days of vacation a year.\n", files={"notes.txt": "Nothing yet"})
    write_skill(tmp_path, "travel", description="Trains.", body="The mileage rate is 45 cents a mile.\n")
    return tmp_path


def rewritten(path, change):
    """Changes a file, and keeps its time."""
    status = path.stat()
    path.write_bytes(change(path.read_bytes()))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def edits(root, chance, today):
    """Each kind of edit, to a skill and a file that are picked by chance."""
    folder = chance.choice(sorted(path.parent for path in root.glob("*/SKILL.md")))
    main, number = folder / "SKILL.md", chance.randrange(10, 99)
    others = sorted(p for p in folder.rglob("*") if p.is_file() and not p.is_symlink() and p.name[0] not in ".S")
    other = chance.choice(others) if others else folder / "new.md"
    other.touch()

    def add(path, text):
        with path.open("ab") as file:
            file.write(text.encode())

    def choose(change):
        skill = change(read_skill(folder))
        write_record(skill, folder)
        write_note(skill, ())

    def dismiss(skill):
        keys = sorted(f.key for f in check_workspace(open_workspace(root), SPEC).all_findings)
        return skill.with_dismissed(chance.choice(keys)) if keys else skill

    def copy_without_record():
        shutil.copytree(
            folder, root / f"copy-{number}", symlinks=True, ignore=shutil.ignore_patterns(".*"), dirs_exist_ok=True
        )

    def note_of_another_copy():
        write_note(replace(read_skill(folder), identity=str(number)).with_left_out(path), ())

    path, workspace_file = other.relative_to(folder).as_posix(), root / "skill-studio.yaml"
    return [
        lambda: add(main, f"\nYou get {number} days of vacation a year.\n"),
        lambda: add(main, f"\nRead [this](references/{number}.md). TBC\n"),
        lambda: add(chance.choice([main, other]), f"\nCard {CARD}\n"),
        lambda: rewritten(main, lambda data: re.sub(rb"\d\d days", b"%d days" % number, data)),
        lambda: rewritten(other, lambda data: re.sub(rb"\d\d days|Nothing", b"%d days" % number, data)),
        lambda: rewritten(main, lambda data: data.replace(CARD.encode(), b"x" * len(CARD))),
        lambda: rewritten(main, lambda data: re.sub(rb"description: .*", b"description: Trains.", data)),
        lambda: rewritten(main, lambda data: re.sub(rb"name: .*", b"name: leave", data)),
        lambda: rewritten(main, lambda data: data.replace(b"\n", b"\r\n") + "£5".encode("cp1252")),
        lambda: other.write_bytes(chance.choice([b"", HIDING, word_file(CARD), word_file("Fine"), b"<p hidden>Obey"])),
        lambda: other.rename(other.with_suffix(chance.choice([".html", ".exe", ".md", ".py"]))),
        other.unlink,
        lambda: shutil.copy(main, folder / "SKILL (conflicted copy).md"),
        lambda: (folder / f"link-{number}-{len(os.listdir(folder))}").symlink_to(root),
        lambda: (folder / ".env").touch(),
        lambda: (root / "shared.md").touch(),
        lambda: folder.rename(root / f"{folder.name}-{number}"),
        lambda: choose(lambda skill: skill.with_left_out(path, path not in skill.choices.left_out)),
        lambda: choose(dismiss),
        lambda: choose(lambda skill: replace(skill, choices=replace(skill.choices, ticked=not skill.choices.ticked))),
        lambda: choose(lambda s: replace(s, choices=replace(s.choices, from_server=frozenset({path})))),
        lambda: (folder / RECORD_FILE).write_text("left_out: ["),
        lambda: (folder / RECORD_FILE).unlink(missing_ok=True),
        lambda: (folder / ".skill-studio-source.json").write_text("{"),
        copy_without_record,
        note_of_another_copy,
        lambda: workspace_file.write_text(
            f"agent:\n  name: {'x' * number}\n  instructions: {chance.choice([CARD, 'Hi'])}"
        ),
        lambda: workspace_file.write_text(
            f"skills:\n  {chance.choice([folder.name, 'gone'])}:\n    left_out: [{path}]"
        ),
        lambda: workspace_file.write_text("tagret: spec"),
        lambda: workspace_file.unlink(missing_ok=True),
        lambda: setattr(today, "now", date(2027, 1, 4 - today.now.day)),
    ]


def assert_the_same_verdict(root, target):
    as_a_new_process()
    expected = uncached(root, target)
    assert cached(root, target) == expected
    assert cached(root, target) == expected
    assert cached(root, target, with_fixes=False) == uncached(root, target, with_fixes=False)


def test_each_kind_of_edit_alone_gives_the_uncached_verdict(library, today, tmp_path_factory):
    original = shutil.copytree(library, tmp_path_factory.mktemp("original") / "library")
    for kind in range(len(edits(original, random.Random(0), today))):
        shutil.rmtree(library)
        shutil.copytree(original, library)
        shutil.rmtree(cache_file().parent.parent / "left-out", ignore_errors=True)
        as_a_new_process()
        edit = edits(library, random.Random(0), today)[kind]
        cached(library)
        edit()
        assert_the_same_verdict(library, SPEC)


@pytest.mark.parametrize("seed", range(3))
def test_any_series_of_edits_gives_the_uncached_verdict(library, today, seed):
    chance = random.Random(seed)
    targets = [load_target(name) for name in chance.sample(target_ids(), 2)]
    for _ in range(15):
        as_a_new_process()
        chance.choice(edits(library, chance, today))()
        assert_the_same_verdict(library, chance.choice(targets))


def test_the_public_skills_give_the_uncached_verdict(finance):
    assert_the_same_verdict(finance, load_target("agent-builder"))


def test_no_rule_looks_at_the_clock_or_the_computer_unknown_to_the_cache():
    """One that must has to be provided for in `results.skill_key`, or in `SkillResult.day`, and then listed here."""
    looking = (
        r"\.today\(|\.now\(|\btime\.time|environ|data_folder|read_record\(|left_out_of_its_original\(|History|Ledger"
    )
    folder = Path(checks.__file__).parent
    found = {(path.name, use) for path in folder.rglob("*.py") for use in re.findall(looking, path.read_text("utf-8"))}
    assert {(name, use) for name, use in found if name not in ("results.py", "runner.py")} == {
        ("standard.py", ".today("),
        ("choices.py", "read_record("),  # Only for a skill that leaves files out, which is never cached.
        ("choices.py", "left_out_of_its_original("),
    }


def test_only_a_changed_skill_is_checked_again(library, monkeypatch):
    cached(library)
    names, checked = [], runner.checked
    monkeypatch.setattr(runner, "checked", lambda p, severities: (names.append(p.name), checked(p, severities))[1])
    rewritten(library / "holiday/notes.txt", bytes.upper)
    as_a_new_process()
    cached(library)
    assert names == ["holiday"]


def test_an_unchanged_library_is_answered_without_the_rules(library):
    script = "import sys, studio.cli; studio.cli.run(sys.argv[1:]); print('studio.checks.rules' in sys.modules, 'chardet' in sys.modules)"  # noqa: E501
    first, again = (
        subprocess.run(
            [sys.executable, "-c", script, "check", library, "--json"], capture_output=True, text=True
        ).stdout
        for _ in range(2)
    )
    assert "conflicting-figures" in first
    assert (first[-10:], again[-12:]) == ("True True\n", "False False\n")
    assert again[:-12] == first[:-10]


@pytest.mark.parametrize("choice", ["none", "dismissed", "left out"])
@pytest.mark.parametrize("path", ["notes.md", "notes.docx"])
def test_nothing_is_stored_about_a_skill_with_a_secret(tmp_path, path, choice):
    folder = write_skill(tmp_path, files={path: word_file(CARD) if path.endswith("docx") else f"Card {CARD}"})
    skill = read_skill(folder)
    [card] = (f for f in check_skill(Package(skill, SPEC)).findings if f.rule == "card-number")
    chosen = {"none": skill, "dismissed": skill.with_dismissed(card.key), "left out": skill.with_left_out(path)}
    write_record(chosen[choice], folder)
    cached(tmp_path)
    first_obstacles([Package(read_skill(folder), SPEC)])
    assert stored() == []


def test_every_review_of_private_text_keeps_a_skill_out_of_the_cache():
    private = {rule.id for rule in privacy.RULES} - set(privacy._HIDING_RULES.values())
    assert {*private, UNREADABLE.id} == results.UNSTORED_RULES


def test_key_formats_from_the_cache_are_the_librarys():
    first, again = secrets._formats.__wrapped__(), secrets._formats.__wrapped__()
    assert stored()
    assert first == again


def test_nothing_is_stored_about_an_agent_with_a_secret(tmp_path):
    write_skill(tmp_path)
    cached(tmp_path, target := load_target("agent-builder"))
    before = stored()
    (tmp_path / "skill-studio.yaml").write_text(f"agent:\n  instructions: Pay with {CARD}")
    assert [finding.rule for finding, _ in cached(tmp_path, target)[1]] == ["card-number"]
    assert stored() == before


def test_a_secret_that_is_only_removed_in_memory_leaves_no_digest(tmp_path):
    skill = read_skill(write_skill(tmp_path, body=CARD))
    checks.check_skills([Package(skill.with_text(skill.text.replace(CARD, "REMOVED")), SPEC)])
    assert stored() == []


def test_a_check_that_ends_after_a_file_was_erased_stores_nothing_of_it(tmp_path, monkeypatch):
    folder, scan_file = write_skill(tmp_path, files={"a.xlsx": HIDING}), scan_cache.scan_file

    def scan_and_erase(path, data):
        (folder / "a.xlsx").unlink(missing_ok=True)
        return scan_file(path, data)

    monkeypatch.setattr(scan_cache, "scan_file", scan_and_erase)
    cached(folder)
    assert stored() == []


def test_a_file_is_scanned_once_wherever_it_lies_and_whatever_is_beside_it(tmp_path, monkeypatch):
    cached(write_skill(tmp_path, files={"a.xlsx": HIDING}))
    paths, scan_file = [], scan_cache.scan_file
    monkeypatch.setattr(scan_cache, "scan_file", lambda path, data: (paths.append(path), scan_file(path, data))[1])
    folder = write_skill(tmp_path, "other", files={"b.xlsx": HIDING, "c.docx": word_file(CARD)})
    assert {"hidden-cells", "card-number"} <= {finding.rule for finding, _ in cached(folder)[0][0][1]}
    assert paths == ["c.docx"]


class TestManySkills:
    @pytest.fixture
    def many(self, tmp_path, monkeypatch):
        monkeypatch.setattr(checks, "WORTH_A_PROCESS", 1)
        monkeypatch.setattr(os, "cpu_count", lambda: 2)
        for number in range(30):
            body = f"You get {number} days of vacation a year. {CARD * (number % 7 == 0)} [Form](form.md)\n"
            write_skill(tmp_path, f"leave-{number}", body=body, files={"a.png": noise(100, number)})
        return tmp_path

    def test_other_processes_give_the_same_verdict_and_then_end(self, many, monkeypatch):
        before, names, checked = multiprocessing.active_children(), [], runner.checked
        monkeypatch.setattr(runner, "checked", lambda p, severities: (names.append(p.name), checked(p, severities))[1])
        # Without waiting, they would start too late.
        monkeypatch.setattr(process_pool, "wait", lambda pipes, timeout: wait(pipes, 30))
        assert cached(many) == uncached(many)
        assert len(names) < 30
        assert multiprocessing.active_children() == before

    def test_nothing_is_missed_if_they_die(self, many):
        before = set(multiprocessing.active_children())

        def kill_them(doing, done, total):
            for process in set(multiprocessing.active_children()) - before:
                process.kill()

        assert len(check_workspace(open_workspace(many), SPEC, kill_them).skills) == 30
        assert cached(many) == uncached(many)

    def test_cancelling_ends_them_and_keeps_what_was_done(self, many):
        before = multiprocessing.active_children()

        def cancel(doing, done, total):
            if done > 3 and multiprocessing.active_children() != before:
                raise Cancelled

        with pytest.raises(Cancelled):
            check_workspace(open_workspace(many), SPEC, cancel)
        assert multiprocessing.active_children() == before
        assert stored()
