import pytest

from tests.support.private_files import parts_of, pdf_file
from tests.support.skills import write_skill

FORM = pdf_file("Leave", change=lambda writer: writer.add_metadata({"/Author": "Ana <b>Ruiz"}))


@pytest.mark.parametrize("action", ["export", "share", "install", "code"])
def test_names_are_shown_before_handing_on_and_come_out_with_one_click(launch, tmp_path, action):
    forms = [write_skill(tmp_path / "hr", name, files={"form.pdf": FORM}) / "form.pdf" for name in ("leave", "pay")]
    app = launch(tmp_path / "hr")
    app.choose(action)
    app.sees("form.pdf: Ana <b>Ruiz")

    app.click("Take the names out")

    app.sees("Took the names out of 2 files.")
    app.wait(lambda: "Ruiz" not in app.words())
    assert not any(b"Ruiz" in form.read_bytes() for form in forms)
    app.click("Put them back")
    app.sees("form.pdf: Ana <b>Ruiz")
    assert [form.read_bytes() for form in forms] == [FORM, FORM]


def test_the_export_ships_the_file_without_its_names(launch, tmp_path):
    app = launch(write_skill(tmp_path, files={"form.pdf": FORM}))
    app.choose("export")
    app.click("Take the names out")
    app.sees("Took the names out of 1 file.")
    destination = app.dialog().destination
    app.click("Export 1 skill")
    app.wait((destination / "leave.zip").exists)
    shipped = parts_of((destination / "leave.zip").read_bytes())["form.pdf"]
    assert (shipped.startswith(b"%PDF"), b"Ruiz" in shipped) == (True, False)


def test_a_file_that_cannot_be_changed_is_named_with_the_reason(launch, tmp_path):
    app = launch(write_skill(tmp_path, files={"form.pdf": FORM + b"%/ByteRange"}))
    app.choose("install")
    app.click("Take the names out")
    assert app.sees("form.pdf is signed, and any change would break the signature, so its names stay.")
