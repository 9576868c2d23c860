"""Import and the privacy review walk a PDF in the same way."""

import pytest

from studio.documents.converter import as_text, read_document
from studio.documents.inspector import look_inside
from studio.documents.model.hidden import HiddenContent, HiddenKind
from studio.progress import Cancelled
from tests.support.documents import kinds, pdf_file

KINDS = {"hidden-text": HiddenKind.TEXT, "comment": HiddenKind.COMMENTS}


def left_out(data):
    return {KINDS[kind] for kind in kinds("a.pdf", data) if kind in KINDS}


def reported(data):
    return {found.kind for found in look_inside(data) if isinstance(found, HiddenContent)}


def form(flags):
    def draw(canvas):
        canvas.drawString(72, 700, "Shown")
        canvas.acroForm.textfield(name="Pay", value="81000", annotationFlags=flags)

    return pdf_file(draw)


def test_both_agree_on_real_files(shared):
    paths = list((shared / "real").rglob("*.pdf"))
    assert paths
    for path in paths:
        # This one was reworded in Acrobat, and still holds the old wording. Import reads only the last revision.
        earlier = {HiddenKind.TEXT} if path.name == "Benefit_Options.pdf" else set()
        assert left_out(path.read_bytes()) | earlier == reported(path.read_bytes()), path.name


@pytest.mark.parametrize(("flags", "hidden"), [("print", set()), ("hidden", {HiddenKind.TEXT})])
def test_both_agree_on_a_form_field(flags, hidden):
    assert left_out(form(flags)) == reported(form(flags)) == hidden
    assert ("81000" in as_text("a.pdf", form(flags))) == (not hidden)


def test_a_pdf_can_be_read_after_another_was_cancelled():
    def cancel(stage, done, total):
        if total:
            raise Cancelled

    with pytest.raises(Cancelled):
        read_document("a.pdf", form("print"), cancel)
    assert "Shown" in as_text("a.pdf", form("print"))
