import hashlib

import lxml.html

from studio.export import prepare_export
from studio.export.plan import CONTENTS_SHEET
from studio.skill.settings import update_settings
from studio.skill.workspace import open_workspace
from studio.targets import load_target
from tests.support.commands import command
from tests.support.private_files import labelled, parts_of, pdf_file, word_file
from tests.support.skills import write_skill


def test_the_sheet_lists_what_ships_and_what_was_accepted(tmp_path, capsys):
    by_ana = word_file("Leave", change=lambda document: setattr(document.core_properties, "author", "Ana <b>Ruiz"))
    files = {
        "policy.docx": labelled(by_ana, "&lt;img src=x&gt; Staff only"),
        "card.pdf": pdf_file("4539 1488 0343 6467"),
        "rates.csv": "Price\n£45 or €50\n".encode("utf-16"),
        "scripts/days.py": "print(25)\n",
        ".env": "",
    }
    folder = write_skill(tmp_path, body="Password: Autumn2027!\n", files=files)
    [report] = prepare_export(open_workspace(folder), load_target("")).report.skills
    skill = report.package.skill.with_dismissed(next(f.key for f in report.findings if f.rule == "secret"))
    update_settings(folder, lambda settings: settings.with_choices(folder, skill.choices))
    arguments = ["export", folder, "--out", tmp_path / "out", "--contents-sheet"]

    assert command(capsys, *arguments).status == 1
    assert not (tmp_path / "out").exists()
    ran = command(capsys, *arguments, "--accept", "card-number")

    assert "leave/policy.docx: <img src=x> Staff only" in ran.out
    page = lxml.html.fromstring((tmp_path / "out" / CONTENTS_SHEET).read_bytes())
    rows = {row[0].text: [cell.text_content() for cell in row[2:]] for row in page.xpath("//tr[td]")}
    shipped = parts_of((tmp_path / "out/leave.zip").read_bytes())
    assert {path: row[1] for path, row in rows.items()} == {
        p: hashlib.sha256(d).hexdigest() for p, d in shipped.items()
    }
    assert rows["policy.docx"][0] == "<img src=x> Staff only"
    by_author, by_option, script, people, left_out, _ = page.xpath("//li/text()")
    assert people == "leave/policy.docx: Ana <b>Ruiz"
    assert "a password" in by_author
    assert "--accept card-number" in by_option
    assert (script, left_out[:10]) == ("leave/scripts/days.py", "leave/.env")
    assert "Autumn" not in page.text_content()
    assert not page.xpath("//*[@src or @href]")


def test_a_later_export_with_no_sheet_removes_the_earlier_one_but_nobody_else_s(tmp_path, capsys):
    sheet = tmp_path / "out" / CONTENTS_SHEET
    arguments = ["export", write_skill(tmp_path), "--out", sheet.parent]
    for _ in range(2):
        assert "Removing" not in command(capsys, *arguments, "--contents-sheet").out
    assert "Removing" in command(capsys, *arguments).out
    assert not sheet.exists()
    sheet.write_text("<p>Our own list")
    command(capsys, *arguments)
    assert sheet.read_text() == "<p>Our own list"


def test_the_sheet_lists_programs_of_any_kind_as_scripts(tmp_path, capsys):
    folder = write_skill(tmp_path, files={"tools/pay.rb": "puts 1\n", "tools/run": "#!/bin/sh\n", "notes.md": "A"})
    command(capsys, "export", folder, "--target", "spec", "--out", tmp_path / "out", "--contents-sheet")
    page = lxml.html.fromstring((tmp_path / "out" / CONTENTS_SHEET).read_bytes())
    assert page.xpath("//li/text()") == ["leave/tools/pay.rb", "leave/tools/run"]
