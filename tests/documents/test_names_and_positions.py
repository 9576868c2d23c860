"""The people, folders and positions in files' properties: finding them in every format, and taking them out."""

import base64
import io
import random
import struct
import zlib
from contextlib import suppress
from email.message import EmailMessage

import docx
import openpyxl
import pptx
import pypdf
import pytest
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from openpyxl.comments import Comment
from PIL import Image
from PIL.PngImagePlugin import PngInfo
from pypdf.annotations import Text
from pypdf.generic import ArrayObject, DecodedStreamObject, NameObject, TextStringObject

from studio.checks.privacy.scanner import scan_file
from studio.documents.anonymiser import anonymised
from studio.documents.office.containers import is_pdf, is_zip
from studio.documents.zips import RefusedError
from studio.skill.reader import read_skill
from tests.support.private_files import mangled, parts_of, pdf_file, saved, word_file, workbook, zipped
from tests.support.skills import findings, noise, write_skill

ANA = "Ana Ruiz"
HOME = "C:\\Users\\aruiz\\HR\\"
GPS = {0x8825: {1: "N", 2: (53.0, 48.0, 3.0), 3: "W", 4: (1.0, 32.0, 57.0)}}
XMP = '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF><rdf:Description {}>{}</rdf:Description></rdf:RDF></x:xmpmeta>'
CREATOR = XMP.format("", f"<dc:creator><rdf:Seq>\n<rdf:li>{ANA}</rdf:li></rdf:Seq></dc:creator>").encode()
PLACED = XMP.format('exif:GPSLatitude="53,48.05N"', "").encode()
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def exif(tags):
    (made := Image.Exif()).update(tags)
    return made.tobytes()


def picture(kind, tags=None, **options):
    options |= {"exif": exif(tags)} if tags else {}
    Image.frombytes("RGB", (16, 16), noise(768)).save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def png(keyword, text, packed=False):
    (chunks := PngInfo()).add_itxt(keyword, text, zip=packed)
    return picture("PNG", pnginfo=chunks)


def with_by_line(jpeg):
    record = b"\x1c\x02\x00\0\2\0\4\x1c\x02\x50" + struct.pack(">H", len(ANA)) + ANA.encode()
    block = b"Photoshop 3.0\x008BIM\4\4\0\0" + struct.pack(">I", len(record)) + record
    return jpeg[:2] + b"\xff\xed" + struct.pack(">H", len(block) + 2) + block + jpeg[2:]


def with_part(data, name, xml):
    return zipped(parts_of(data) | {name: xml})


def linking(kind, target):
    link = f'<Relationship Id="a" Type="{LINKS}/{kind}" Target="{target}" TargetMode="External"/>'
    xml = f'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{link}</Relationships>'
    return with_part(word_file("Leave"), "word/_rels/settings.xml.rels", xml)


def word_with(photo):
    return word_file(change=lambda document: document.add_picture(io.BytesIO(photo)))


def deck():
    made = pptx.Presentation()
    made.core_properties.last_modified_by = ""
    return made


def deck_with(photo):
    (made := deck()).slides.add_slide(made.slide_layouts[6]).shapes.add_picture(io.BytesIO(photo), 0, 0)
    return saved(made)


def pdf_with(content, *filters, subtype="/Image", change=lambda writer: None):
    def add(writer):
        (stream := DecodedStreamObject()).set_data(content)
        stream[NameObject("/Subtype")] = NameObject(subtype)
        stream[NameObject("/Filter")] = ArrayObject(map(NameObject, filters))
        writer.pages[0][NameObject("/Thumb" if subtype == "/Image" else "/Metadata")] = writer._add_object(stream)
        change(writer)

    return pdf_file("Leave", change=add)


def pdf_by(**information):
    return pdf_file("Leave", change=lambda writer: writer.add_metadata({f"/{k}": v for k, v in information.items()}))


def pdf_with_a_note():
    (note := Text(rect=(9, 9, 20, 20), text="Why?"))[NameObject("/T")] = TextStringObject(ANA)
    return pdf_file("Leave", change=lambda writer: writer.add_annotation(0, note))


def pdf_saved_again_with_no_author():
    writer = pypdf.PdfWriter(io.BytesIO(pdf_by(Author=ANA)), incremental=True)
    writer.add_metadata({"/Author": ""})
    return saved(writer)


def email_with(photo):
    (message := EmailMessage()).add_attachment(photo, "image", "jpeg", filename="a.jpg")
    return b"MIME-Version: 1.0\n" + message.as_bytes()


def commented(sheet):
    sheet["A1"].comment = Comment("Why?", ANA)


def word_with_drawing(svg):
    def add(document):
        document.part.relate_to(Part(PackURI("/word/media/image1.svg"), "image/svg+xml", svg), f"{LINKS}/image")

    return word_file("Leave", change=add)


def by_ana():
    return word_file("Leave", change=lambda document: setattr(document.core_properties, "author", ANA))


NAMED = {
    "author.docx": by_ana,
    "comment.docx": lambda: word_file("Leave", change=lambda d: d.add_comment(d.paragraphs[0].runs, "?", ANA, "AR")),
    "people.docx": lambda: with_part(
        word_file(),
        "word/people.xml",
        f'<w:people xmlns:w="w"><w:person w:author="{ANA}"><w:presenceInfo w:userId="aruiz"/></w:person></w:people>',
    ),
    "library.docx": lambda: with_part(
        word_file(), "customXml/item9.xml", f"<p><UserInfo><DisplayName>{ANA}</DisplayName></UserInfo></p>"
    ),
    "comment.xlsx": lambda: workbook([["Leave"]], commented),
    "persons.xlsx": lambda: with_part(
        workbook([[1]]), "xl/persons/person.xml", f'<list><person displayName="{ANA}" userId="aruiz@a.com"/></list>'
    ),
    "authors.pptx": lambda: with_part(
        saved(deck()), "ppt/commentAuthors.xml", f'<p:list xmlns:p="p"><p:cmAuthor id="0" name="{ANA}"/></p:list>'
    ),
    "photo.pptx": lambda: deck_with(picture("JPEG", {0x013B: ANA})),
    "author.pdf": lambda: pdf_by(Author=ANA, Creator="Word"),
    "xmp.pdf": lambda: pdf_with(zlib.compress(CREATOR), "/FlateDecode", subtype="/XML"),
    "note.pdf": pdf_with_a_note,
    "earlier.pdf": pdf_saved_again_with_no_author,
    "photo.pdf": lambda: pdf_with(zlib.compress(picture("JPEG", {0x013B: ANA})), "/FlateDecode", "/DCTDecode"),
    "attached.pdf": lambda: pdf_file("Leave", change=lambda writer: writer.add_attachment("a.docx", by_ana())),
    "artist.jpg": lambda: picture("JPEG", {0x013B: ANA}),
    "owner.jpg": lambda: picture("JPEG", {0x8769: {0xA430: ANA}}),
    "explorer.jpg": lambda: picture("JPEG", {0x9C9D: f"{ANA}\0".encode("utf-16-le")}),
    "xmp.jpg": lambda: picture("JPEG", xmp=CREATOR),
    "by-line.jpg": lambda: with_by_line(picture("JPEG")),
    "artist.png": lambda: picture("PNG", {0x013B: ANA}),
    "author.png": lambda: png("Author", ANA),
    "xmp.png": lambda: png("XML:com.adobe.xmp", CREATOR.decode()),
    "packed.png": lambda: png("XML:com.adobe.xmp", CREATOR.decode(), packed=True),
    "artist.webp": lambda: picture("WEBP", {0x013B: ANA}),
    "artist.tif": lambda: picture("TIFF", {0x013B: ANA}),
    "page.html": lambda: f'<html><meta name="author" content="{ANA}"><p>Leave</p>'.encode(),
    "sorted.html": lambda: f'<html><meta content="{ANA}" name="author"/><a :creator="Leave"></a>'.encode(),
    "word.htm": lambda: f"<html><!--<o:Author>{ANA}</o:Author><o:LastAuthor>{ANA}</o:LastAuthor>--><p>Leave".encode(),
    "logo.svg": lambda: f"<svg><dc:creator><cc:Agent><dc:title>{ANA}</dc:title></cc:Agent></dc:creator></svg>".encode(),
    "letter.rtf": lambda: rb"{\rtf1{\info{\author Ana Ruiz}{\operator Ana Ruiz}} Leave}",
    "logos.zip": lambda: zipped({"logo.svg": NAMED["logo.svg"]()}),
    "logo.docx": lambda: word_with_drawing(NAMED["logo.svg"]()),
    "forms.zip": lambda: zipped({"forms/a.docx": by_ana(), "read me.txt": "Leave"}),
}
FOLDERS = {
    "template.docx": lambda: linking("attachedTemplate", f"file:///{HOME}Letter.dotx"),
    "link.docx": lambda: linking("hyperlink", f"file:///{HOME}Plan.docx"),
    "saved in.xlsx": lambda: with_part(
        book := workbook([[1]]),
        "xl/workbook.xml",
        parts_of(book)["xl/workbook.xml"].replace(
            b"<sheets", f'<AlternateContent><Choice><absPath url="{HOME}"/></Choice></AlternateContent><sheets'.encode()
        ),
    ),
    "title.pdf": lambda: pdf_by(Title=f"{HOME}Plan.docx"),
    "logo.svg": lambda: f'<svg inkscape:export-filename="{HOME}logo.png"/>'.encode(),
}
PHOTO = picture("JPEG", GPS)
PLACED_FILES = {
    **{f"a.{kind}": lambda kind=kind: picture(kind, GPS) for kind in ("jpeg", "png", "webp", "tiff")},
    "xmp.jpg": lambda: picture("JPEG", xmp=PLACED),
    "gimp.png": lambda: png("Raw profile type exif", f"\nexif\n  99\n{exif(GPS).hex()}\n", packed=True),
    "phone.heic": lambda: b"\0\0\0\x18ftypheic" + noise(99) + b"\0\0\0\6" + exif(GPS),
    "phone.mp4": lambda: b"\0\0\0\x18ftypmp42" + noise(99) + b"\xa9xyz\0\x12\x15\xc7+53.8008-001.5491/",
    "jpeg.docx": lambda: word_with(PHOTO),
    "png.docx": lambda: word_with(picture("PNG", GPS)),
    "tiff.pptx": lambda: deck_with(picture("TIFF", GPS)),
    "bare.pdf": lambda: pdf_with(PHOTO, "/DCTDecode"),
    "wrapped.pdf": lambda: pdf_with(base64.a85encode(PHOTO) + b"~>", "/ASCII85Decode", "/DCTDecode"),
    "xmp.pdf": lambda: pdf_with(zlib.compress(PLACED), "/FlateDecode", subtype="/XML"),
    "nested.zip": lambda: zipped({"a.zip": zipped({"b.zip": zipped({"a.docx": word_with(PHOTO)})})}),
}
PLACED_FOR_GOOD = {
    "no copying.pdf": lambda: pdf_with(PHOTO, "/DCTDecode", change=lambda writer: writer.encrypt("", "owner")),
    "page.html": lambda: b'<html><img src="data:image/jpeg;base64,%s">' % base64.encodebytes(PHOTO),
    "notes.md": lambda: b"![Site](data:image/jpeg;base64,%s)" % base64.b64encode(PHOTO),
    "letter.rtf": lambda: rb"{\rtf1{\pict\jpegblip %s}}" % PHOTO.hex("\n", 64).encode(),
    "mail.eml": lambda: email_with(PHOTO),
}


def stored_bytes(data):
    """All that a file holds, unpacked."""
    if is_zip(data):
        return b"".join(map(stored_bytes, parts_of(data).values()))
    if is_pdf(data):
        reader = pypdf.PdfReader(io.BytesIO(data), strict=True)
        objects = [reader.get_object(number) for number in reader.xref[0]]
        texts = [repr(each).encode() for each in objects]
        return b"".join([*texts, *(stored_bytes(each.get_data()) for each in objects if hasattr(each, "get_data"))])
    return data.replace(b"\0", b"")


def shown(name, data):
    """What the format's own library makes of a file."""
    file = io.BytesIO(data)
    match name.rpartition(".")[2]:
        case "docx":
            return [paragraph.text for paragraph in docx.Document(file).paragraphs]
        case "xlsx":
            return list(openpyxl.load_workbook(file).active.values)
        case "pptx":
            return len(pptx.Presentation(file).slides)
        case "pdf":
            return pypdf.PdfReader(file).pages[0].extract_text()
        case "jpg" | "jpeg" | "png" | "webp" | "tif" | "tiff":
            Image.open(io.BytesIO(data)).verify()
            return Image.open(file).tobytes()
    return b"Leave" in stored_bytes(data)


def has_position(name, data):
    return any("GPS position" in hidden.what for hidden in scan_file(name, data).hidden)


@pytest.mark.parametrize("name", NAMED)
def test_a_person_is_listed_and_can_be_taken_out(name):
    before = scan_file(name, data := NAMED[name]())
    after = scan_file(name, cleaned := anonymised(data))
    assert (before.names, after.names) == ((ANA,), ())
    assert (after.hidden, after.unread) == (before.hidden, ())
    assert b"ruiz" not in stored_bytes(cleaned).lower()
    assert shown(name, cleaned) == shown(name, data)


@pytest.mark.parametrize("name", FOLDERS)
def test_a_folder_is_listed_and_can_be_taken_out(name):
    [folder] = scan_file(name, data := FOLDERS[name]()).names
    assert HOME in folder
    assert b"aruiz" not in stored_bytes(cleaned := anonymised(data))
    assert (scan_file(name, cleaned).names, shown(name, cleaned)) == ((), shown(name, data))


def test_programs_stand_ins_and_links_in_the_text_are_nobody():
    files = word_file("The author"), workbook([["author"]]), pdf_by(Author="python-docx", Creator="Word")
    files += linking("hyperlink", "file:///\\\\intranet\\hr\\Plan.docx"), picture("JPEG", {0x013B: " "})
    assert [scan_file("a", data).names for data in files] == [()] * 5


def test_reviewers_stay_apart():
    def review(document):
        for author in (ANA, "Kim Brown", ANA):
            document.add_comment(document.paragraphs[0].runs, "Why?", author)

    comments = docx.Document(io.BytesIO(anonymised(word_file("Leave", change=review)))).comments
    assert [comment.author for comment in comments] == ["Author", "Author 2", "Author"]


def test_a_signed_or_protected_file_is_not_changed():
    signed = with_part(by_ana(), "_xmlsignatures/sig1.xml", "<a/>"), pdf_by(Author=ANA) + b"%/ByteRange"
    for data in (*signed, PLACED_FOR_GOOD["no copying.pdf"]()):
        with pytest.raises(RefusedError, match=r"signed|protected"):
            anonymised(data)


@pytest.mark.parametrize("name", PLACED_FILES)
def test_a_position_is_found_and_can_be_taken_out(name):
    cleaned = anonymised(data := PLACED_FILES[name]())
    assert (has_position(name, data), has_position(name, cleaned)) == (True, False)
    assert shown(name, cleaned) == shown(name, data)


@pytest.mark.parametrize("name", PLACED_FOR_GOOD)
def test_a_position_is_found_in_a_photo_that_is_stored_in_a_code(name):
    assert has_position(name, PLACED_FOR_GOOD[name]())


def test_the_review_holds_a_position_and_its_fix_removes_it(tmp_path):
    body = PLACED_FOR_GOOD["notes.md"]().decode()
    folder = write_skill(tmp_path, body=body, files={"a.pdf": PLACED_FILES["bare.pdf"]()})
    in_text, in_file = (finding for finding in findings(folder, "spec") if finding.rule == "hidden-data")
    mended = in_file.fixes[0].apply(read_skill(folder)).files_by_path["a.pdf"].read()
    assert (in_text.file, in_file.severity, has_position("a.pdf", mended)) == ("SKILL.md", "review", False)


def test_damaged_files_are_refused_or_cleaned_and_never_crash():
    chance = random.Random(3)
    for name, make in (NAMED | PLACED_FILES).items():
        whole = make()
        for data in (mangled(whole, chance) for _ in range(1 if is_zip(whole) else 6)):
            assert not any("failed to read" in part.why for part in scan_file(name, data).unread if not is_zip(data))
            with suppress(RefusedError):
                anonymised(data)


def test_the_author_of_a_page_saved_as_unicode_is_listed():
    assert scan_file("page.html", NAMED["page.html"]().decode().encode("utf-16")).names == (ANA,)
