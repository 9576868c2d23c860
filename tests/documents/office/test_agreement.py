"""Word files, decks and web pages: import and the privacy review find the same parts, and hide the same things."""

import pptx
import pytest

from studio.checks.privacy.scanner import scan_file
from studio.documents.converter import as_text
from studio.documents.inspector import look_inside
from studio.documents.model.hidden import HiddenKind, Passage
from tests.support.documents import kinds, paragraph, run, saved, word_document, word_file
from tests.support.private_files import parts_of, zipped

REVIEWED_AS = {
    "hidden-text": HiddenKind.TEXT,
    "hidden-slide": HiddenKind.TEXT,
    "comment": HiddenKind.COMMENTS,
    "speaker-notes": HiddenKind.COMMENTS,
    "tracked-change": HiddenKind.CHANGES,
}
VANISH = "<w:vanish/>"


def agreed(name, data):
    left_out = {REVIEWED_AS[kind] for kind in kinds(name, data) if kind in REVIEWED_AS}
    assert left_out == {hidden.kind for hidden in scan_file(name, data).hidden} - {HiddenKind.DATA}, name
    return left_out


def words_reviewed(data):
    passages = (found for found in look_inside(data) if isinstance(found, Passage) and "properties" not in found.place)
    return {word for passage in passages for word in passage.text.split()}


def renamed(data, old, new):
    """With a part under another name, and every reference to it changed to match."""
    parts = parts_of(data).items()
    return zipped({name.replace(old, new): part.replace(old.encode(), new.encode()) for name, part in parts})


def test_they_agree_on_sample_and_real_files(shared):
    folders = [shared / name for name in ("samples", "real", "failing")]
    files = [file for folder in folders for type_ in ("docx", "pptx", "html") for file in folder.rglob(f"*.{type_}")]
    assert set().union(*(agreed(file.name, file.read_bytes()) for file in files)) == set(REVIEWED_AS.values())


@pytest.mark.parametrize(
    ("old", "new"), [("styles.xml", "styles2.xml"), ("document.xml", "main.xml"), ("header1.xml", "top.xml")]
)
def test_the_parts_of_a_word_file_may_have_any_name(old, new):
    document = word_document(paragraph("Shown"))
    document.styles["Header"].font.hidden = True
    document.sections[0].header.paragraphs[0].text = "Secret"
    data = renamed(saved(document), old, new)
    assert agreed("a.docx", data) == {HiddenKind.TEXT}
    assert as_text("a.docx", data) == "Shown"
    assert words_reviewed(data) == {"Shown", "Secret"}


@pytest.mark.parametrize("old", ["presentation.xml", "slide1.xml", "notesSlide1.xml", "notesSlides/"])
def test_the_parts_of_a_deck_may_have_any_name(old):
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text, slide.notes_slide.notes_text_frame.text = "Shown", "Secret"
    data = renamed(saved(deck), old, f"other-{old}")
    assert agreed("a.pptx", data) == {HiddenKind.COMMENTS}
    assert as_text("a.pptx", data) == "## Shown"
    assert words_reviewed(data) >= {"Shown", "Secret"}


def with_footnote(data):
    parts, links = parts_of(data), "word/_rels/document.xml.rels"
    link = b'<Relationship Id="notes" Type="footnotes" Target="notes.xml"/></Relationships>'
    main = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    notes = f'<w:footnotes xmlns:w="{main}"><w:footnote w:id="2">{paragraph("Secret")}</w:footnote></w:footnotes>'
    return zipped(parts | {links: parts[links].replace(b"</Relationships>", link), "word/notes.xml": notes})


@pytest.mark.parametrize(
    "held",
    ['<w:footnoteReference w:id="2"/>', f"<w:pict><w:txbxContent>{paragraph('Secret')}</w:txbxContent></w:pict>"],
    ids=["footnote", "text box"],
)
def test_what_a_hidden_run_holds_is_hidden_with_it(held):
    data = with_footnote(word_file(paragraph(f"{run('Shown')}<w:r><w:rPr>{VANISH}</w:rPr>{held}</w:r>")))
    assert agreed("a.docx", data) == {HiddenKind.TEXT}
    assert as_text("a.docx", data) == "Shown"


@pytest.mark.parametrize(
    "html", ["<pre>Shown<b hidden>Secret</b></pre>", "<p>Shown<div style='mso-element:comment-list'>Secret</div>"]
)
def test_what_a_web_page_hides_is_never_dropped_in_silence(html):
    assert agreed("a.html", html.encode()) == {HiddenKind.TEXT}
    assert "Secret" not in as_text("a.html", html.encode())


def test_the_review_raises_speaker_notes_whose_slide_has_lost_them():
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[6]).notes_slide.notes_text_frame.text = "Secret"
    parts = parts_of(saved(deck)) | {"ppt/slides/_rels/slide1.xml.rels": "<Relationships/>"}
    assert [hidden.kind for hidden in scan_file("a.pptx", zipped(parts)).hidden] == [HiddenKind.COMMENTS]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("slides-picture-first.pptx", "Badges are issued at the desk."),
        ("slides-bookmark-link.pptx", "See the intranet."),
        ("word-style-without-id.docx", "Claims are paid within 30 days."),
    ],
)
def test_an_odd_part_neither_hides_nor_damages_a_file(shared, name, words):
    data = (shared / "failing" / "import" / name).read_bytes()
    assert words in as_text(name, data)
    assert not agreed(name, data)


def test_the_review_reads_parts_that_nothing_refers_to():
    strays = {"word/old.xml": "<hdr><p><t>Forgotten</t></p></hdr>", "word/old.bin": word_file(paragraph("Embedded"))}
    assert words_reviewed(zipped(parts_of(word_file(paragraph("Shown"))) | strays)) == {
        "Shown",
        "Forgotten",
        "Embedded",
    }
