import pytest

from studio.errors import StudioError
from studio.package import Package
from studio.skill.ledger import LaterFormatError, MissingContentError, ledger_of
from studio.skill.workspace import open_workspace
from studio.targets import load_target
from tests.support.skills import skill_text, tree, write_skill
from tests.support.systems import needs_links


def said(record):
    return record.data["text"]


def test_records_come_back_oldest_first_and_reading_writes_nothing(tmp_path):
    ledger = ledger_of(tmp_path)
    assert ledger.read("comments", said).items == ()
    assert not ledger.folder.exists()
    for text in ("one", "zwölf <b>", "three"):
        ledger.add("comments", {"text": text})
    assert ledger.read("comments", said).items == ("one", "zwölf <b>", "three")


@pytest.mark.parametrize("damage", [b"", b"[]", b"\xff\xfe{", b'{"format": 1, "when": "2027-01-02", "data": {}}'])
def test_a_damaged_record_costs_only_itself(tmp_path, damage):
    ledger = ledger_of(tmp_path)
    path = ledger.path_of(ledger.add("comments", {"text": "one"}))
    ledger.add("comments", {"text": "two"})
    path.write_bytes(damage)
    found = ledger.read("comments", said)
    assert found.items == ("two",)
    assert [path.name in problem for problem in found.problems] == [True]


def test_a_later_format_is_refused(tmp_path):
    ledger = ledger_of(tmp_path)
    ledger.path_of(ledger.add("comments", {"text": "one"})).write_text('{"format": 2}')
    with pytest.raises(LaterFormatError, match="newer Skill Studio"):
        ledger.read("comments", said)


def test_damaged_content_is_said_to_be_so_and_is_mended_by_storing_it_again(tmp_path):
    ledger = ledger_of(tmp_path)
    digest = ledger.put(b"5 days\n")
    (ledger.folder / "content" / digest).write_bytes(b"5 days\r\n")
    with pytest.raises(MissingContentError, match=r"rates\.md is missing or damaged"):
        ledger.file("rates.md", digest)
    ledger.put(b"5 days\n")
    assert ledger.file("rates.md", digest).read() == b"5 days\n"


def test_removing_a_record_takes_the_content_that_only_it_needed(tmp_path):
    ledger = ledger_of(tmp_path)
    own, shared = ledger.put(b"own"), ledger.put(b"shared")
    first = ledger.add("copies", {"files": [{"path": "a", "content": own}, {"path": "b", "content": shared}]})
    ledger.add("approvals", {"files": [{"path": "b", "content": shared}]})
    ledger.remove(first.kind, first.name)
    assert list(tree(ledger.folder / "content")) == [shared]


def test_it_never_ships_and_is_never_taken_for_a_skill(tmp_path):
    folder = write_skill(tmp_path)
    ledger_of(folder).put(b"text")
    (skill,) = open_workspace(folder).skills
    assert [file.path for file in Package(skill, load_target("spec")).files] == ["SKILL.md"]
    assert open_workspace(folder).settings.format == 2  # Which keeps out 0.2.0, since that would ship it.
    write_skill(tmp_path / ".skill-studio", "content", skill_text())
    assert [skill.folder for skill in open_workspace(tmp_path).skills] == [folder]


def test_a_skill_opened_by_itself_finds_the_ledger_of_its_workspace(tmp_path):
    folder = write_skill(tmp_path)
    ledger_of(tmp_path).put(b"text")
    assert ledger_of(open_workspace(folder).settings.folder) == ledger_of(tmp_path)


@needs_links
def test_nothing_is_written_through_a_link(tmp_path):
    (tmp_path / "other").mkdir()
    (tmp_path / ".skill-studio").symlink_to(tmp_path / "other")
    with pytest.raises(StudioError, match="is a link"):
        ledger_of(tmp_path).put(b"text")
    assert not tree(tmp_path / "other")


def test_a_record_that_a_colleague_has_removed_may_be_removed_again(tmp_path):
    record = (ledger := ledger_of(tmp_path)).add("approvals", {"content": ledger.put(b"one")})
    for _ in range(2):
        ledger.remove(record.kind, record.name)
    assert [path.name for path in ledger.folder.rglob("*") if path.is_file()] == [".gitattributes"]
