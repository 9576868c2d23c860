import json
import shutil

from tests.support.commands import command
from tests.support.documents import deleted, inserted, paragraph, run, word_file
from tests.support.mcp import shared_over_http
from tests.support.skills import write_skill


def test_documents_and_archives_are_imported_together_with_the_cautious_reading(tmp_path, capsys):
    (tmp_path / "Policy.docx").write_bytes(word_file(paragraph(deleted("5") + inserted("10") + run(" days."))))
    archive = shutil.make_archive(tmp_path / "leave", "zip", write_skill(tmp_path / "old"))
    ran = command(capsys, "import", archive, tmp_path / "Policy.docx", "--into", tmp_path / "new", "--json")
    result = json.loads(ran.out)
    assert ran.status == 0
    assert result["skills"] == [{"name": name, "path": str(tmp_path / "new" / name)} for name in ("leave", "policy")]
    assert [note["kind"] for note in result["notes"]] == ["tracked-change"]
    assert (tmp_path / "new/policy/SKILL.md").read_text("utf-8").endswith("\n5 days.\n")


def test_an_address_is_read_as_an_mcp_server(tmp_path, capsys):
    with shared_over_http(write_skill(tmp_path / "served")) as address:
        assert command(capsys, "import", address, "--into", tmp_path / "new").status == 0
    assert "Give the number of days." in (tmp_path / "new/leave/SKILL.md").read_text("utf-8")


def test_one_bad_source_leaves_the_folder_as_it_was(tmp_path, capsys):
    (tmp_path / "good.txt").write_text("Ask first.")
    (tmp_path / "old.doc").write_bytes(b"")
    ran = command(capsys, "import", tmp_path / "good.txt", tmp_path / "old.doc", "--into", tmp_path / "new")
    assert ran.status == 2
    assert "save it as .docx" in ran.err
    assert not (tmp_path / "new").exists()


def test_a_document_that_is_all_hidden_makes_no_skill(tmp_path, capsys):
    (tmp_path / "a.html").write_text("<p hidden>Secret</p>")
    ran = command(capsys, "import", tmp_path / "a.html", "--into", tmp_path / "new")
    assert ran.status == 2
    assert "Hidden text was left out" in ran.err


def test_a_document_is_one_skill_unless_it_is_to_be_split(shared, tmp_path, capsys):
    handbook = shared / "samples/People Handbook (final v3).docx"
    assert command(capsys, "import", handbook, "--into", tmp_path).out.count("Made ") == 1
    assert command(capsys, "import", handbook, "--into", tmp_path, "--split").out.count("Made ") == 3


def test_no_sample_of_a_known_fault_is_refused_or_differs_from_its_original(shared, tmp_path, capsys):
    for path in (shared / "failing" / "import").iterdir():
        ran = command(capsys, "import", path, "--into", tmp_path / path.stem, "--json")
        kinds = {note["kind"] for note in json.loads(ran.out)["notes"]}
        assert (path.name, ran.status, kinds & {"difference", "unreadable", "not-compared"}) == (path.name, 0, set())
