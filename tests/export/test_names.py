"""Names in files' properties are listed however the files are handed on, stop nothing, and can be taken out."""

import pytest

from studio.export.mcp.catalogue import Catalogue
from studio.skill.history import History
from studio.skill.reader import read_skill
from studio.skill.saving import save_skill
from tests.support.commands import command
from tests.support.private_files import pdf_file, word_file
from tests.support.skills import findings, write_skill

PEOPLE = [f"Reviewer {letter}" for letter in "ABCDEF"]
LISTED = "Named in the properties of leave/form.pdf: Ana Ruiz"


def pdf_by(author, text="Leave"):
    return pdf_file(text, change=lambda writer: writer.add_metadata({"/Author": author}))


@pytest.mark.parametrize("arguments", [("export", "--out"), ("code", "--out"), ("install", "--into")])
def test_each_command_lists_them_and_goes_ahead(tmp_path, capsys, arguments):
    folder = write_skill(tmp_path, files={"form.pdf": pdf_by("Ana Ruiz")})
    (tmp_path / "out").mkdir()
    for _ in ("read", "cached"):
        ran = command(capsys, arguments[0], folder, arguments[1], tmp_path / "out")
        assert (ran.status, LISTED in ran.out, "--remove-names" in ran.out) == (0, True, True)


def test_the_server_lists_them_but_not_those_of_a_left_out_file(tmp_path):
    folder = write_skill(tmp_path, files={"form.pdf": pdf_by("Ana Ruiz"), "plan.pdf": pdf_by("Kim Brown", "Closures")})
    status = Catalogue(lambda: [read_skill(folder).with_left_out("plan.pdf")]).snapshot().status
    assert (status.held_back, [named.line for named in status.named]) == ((), ["leave/form.pdf: Ana Ruiz"])


def test_fix_takes_them_out_only_when_asked_and_keeps_decisions_and_the_earlier_file(tmp_path, capsys):
    def review(document):
        for author in PEOPLE:
            document.add_comment(document.paragraphs[0].runs, "Why?", author)

    files = {"policy.docx": word_file("Leave", change=review), "signed.pdf": pdf_by("Ana Ruiz") + b"%/ByteRange"}
    skill = read_skill(folder := write_skill(tmp_path, files=files))
    [comments] = (finding for finding in findings(folder) if finding.rule == "comments")
    save_skill(skill, skill.with_dismissed(comments.key), tmp_path)
    command(capsys, "fix", folder)
    listing = command(capsys, "export", folder, "--out", tmp_path / "out").out
    assert all(person in listing for person in PEOPLE)

    ran = command(capsys, "fix", folder, "--remove-names")

    assert "took the names out of policy.docx" in ran.out
    assert "signed.pdf is signed" in ran.err
    ran = command(capsys, "export", folder, "--out", tmp_path / "out")
    assert (ran.status, "Reviewer" in ran.out, "signed.pdf: Ana Ruiz" in ran.out) == (0, False, True)
    earlier = (History().restored(version, read_skill(folder)) for version in History().versions(folder))
    assert files["policy.docx"] in [skill.files_by_path["policy.docx"].read() for skill in earlier]
