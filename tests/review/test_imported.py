import json
import shutil
import zipfile

import docx
import pytest

from studio.review.items import open_items, quoted_words
from studio.skill.workspace import open_workspace
from tests.support.commands import command
from tests.support.feedback import commented_handbook
from tests.support.reviewer import send


def kept(folder):
    return {item.subject.remark.text: (item.place, quoted_words(item.subject.anchor)) for item in items(folder)}


def items(folder):
    return open_items(open_workspace(folder))


def test_comments_are_left_out_unless_asked_for(tmp_path, capsys):
    assert command(capsys, "import", commented_handbook(tmp_path), "--into", tmp_path / "hr").status == 0
    assert not (tmp_path / "hr/.skill-studio").exists()


@pytest.mark.parametrize("split", [(), ("--skills", "2")])
def test_kept_comments_stand_at_their_words_and_do_not_ship(tmp_path, capsys, split):
    into = tmp_path / "hr"
    ran = command(capsys, "import", commented_handbook(tmp_path), "--into", into, "--keep-comments", "--json", *split)
    assert "Kept 4 comments" in json.loads(ran.out)["notes"][-1]["message"]
    assert {text: words for text, (_, words) in kept(into).items()} == {
        "Is it still five?": "5 days",
        "Raise it": "25",
        "Or fares?": "Expenses",
        "About what is hidden": "",
    }
    assert "B" in next(item.subject.anchor.before for item in items(into) if "Raise" in item.gist).split("\n")[-1]
    assert not any(b"Quillfeather" in path.read_bytes() for path in into.rglob("*") if path.is_file())
    ran = command(capsys, "export", into, "--out", tmp_path / "out")
    assert "Still open: 4 comments" in ran.err
    shipped = [zipfile.ZipFile(path) for path in (tmp_path / "out").glob("*.zip")]
    assert {b"still five" in archive.read(name) for archive in shipped for name in archive.namelist()} == {False}


def test_an_update_from_the_document_keeps_comments_at_their_words(tmp_path, capsys):
    path, into = commented_handbook(tmp_path), tmp_path / "hr"
    command(capsys, "import", path, "--into", into, "--keep-comments")
    document = docx.Document(path)
    next(run for p in document.paragraphs for run in p.runs if run.text == "5 days").text = "10 working days"
    document.paragraphs[1].insert_paragraph_before("Leave is counted from January.")
    document.save(path)
    assert command(capsys, "update", into).status == 0
    spot = next(item.spot for item in items(into) if "five" in item.gist)
    assert open_workspace(into).skills[0].body[spot.start : spot.end] == "10 working days"


def test_comments_that_word_itself_wrote(tmp_path, capsys, shared):
    command(capsys, "import", shared / "samples/word/comments.docx", "--into", tmp_path / "hr", "--keep-comments")
    assert [words for _, words in kept(tmp_path / "hr").values()] == ["Ouch", ""]  # The second has no range.


def test_a_review_copy_is_not_imported_by_mistake(example, tmp_path, capsys):
    ran = command(capsys, "import", copy := send(example), "--into", example)
    assert (ran.status, len(open_workspace(example).skills)) == (2, 3)
    assert "is a review copy" in ran.err
    assert command(capsys, "import", copy, "--into", tmp_path / "other", "--even-review-copies").status == 0


def with_new_comments(path):
    document = docx.Document(path)
    for words in ("Taxis need a reason.", " of holiday can be carried over. They lapse in March."):
        run = next(run for paragraph in document.paragraphs for run in paragraph.runs if run.text == words)
        document.add_comment(run, "Says who?", "Eli")
    document.paragraphs[1].insert_paragraph_before("Leave is counted from January.")
    document.save(path)


@pytest.mark.parametrize(("choice", "count"), [(("--keep-comments",), 6), ((), 0)])
def test_an_update_brings_new_comments_once_if_the_import_kept_them(tmp_path, capsys, choice, count):
    path, into = commented_handbook(tmp_path), tmp_path / "hr"
    command(capsys, "import", path, "--into", into, "--skills", "2", *choice)
    clone = shutil.copytree(into, tmp_path / "clone")
    with_new_comments(path)
    for skill in open_workspace(into).skills:  # One by one, so that no comment lands in the first for want of its own.
        assert command(capsys, "update", skill.folder).status == 0
    assert ("Kept 2 new comments" in command(capsys, "update", clone).out) == bool(choice)
    if choice:
        shutil.copytree(clone / ".skill-studio", into / ".skill-studio", dirs_exist_ok=True)
    new = [item for item in items(into) if item.author == "Eli"]
    assert len(items(into)) == count
    assert len({item.place for item in new if item.subject.anchor.quote}) == (2 if choice else 0)
