import random
import struct

import pytest

from studio.documents.encryption import PASSWORD, RIGHTS_MANAGEMENT, protection
from studio.documents.inspector import look_inside
from studio.documents.model.hidden import Passage, UnreadPart
from studio.documents.sensitivity_labels import sensitivity_label
from tests.support.private_files import (
    LABEL_ID,
    compound_file,
    labelled,
    mangled,
    parts_of,
    pdf_file,
    word_file,
    workbook,
    zipped,
)


def label_list(enabled, removed):
    label = f'<c:label id="{{{LABEL_ID}}}" enabled="{enabled}" removed="{removed}"/>'
    return f'<c:labelList xmlns:c="urn:c">{label}</c:labelList>'


def test_labels_of_office_files():
    plain = workbook([["a"]])
    named = labelled(plain, "Confidential &amp; HR")

    def with_list(data, *state):
        return sensitivity_label(zipped(parts_of(data) | {"docMetadata/LabelInfo.xml": label_list(*state)}))

    assert sensitivity_label(plain) is None
    assert sensitivity_label(named) == with_list(named, 1, 0) == "Confidential & HR"
    moved = {name.replace("custom.xml", "own.xml"): part for name, part in parts_of(named).items()}
    link = '<Relationships><Relationship Id="a" Type="custom-properties" Target="docProps/own.xml"/></Relationships>'
    assert sensitivity_label(zipped(moved | {"_rels/.rels": link})) == "Confidential & HR"
    assert with_list(plain, 1, 0) == f"Label {LABEL_ID}"
    assert with_list(named, 0, 1) is None
    encrypted = compound_file("\x06DataSpaces/TransformInfo/LabelInfo", label_list(1, 0).encode().ljust(4096))
    assert sensitivity_label(encrypted) == f"Label {LABEL_ID}"


def test_labels_of_pdfs():
    key = f"MSIP_Label_{LABEL_ID}"
    information = {f"/{key}_Enabled": "True", f"/{key}_Name": "Général"}
    xmp = f'<Description xmlns:x="urn:x" x:{key}_Enabled="true"><x:{key}_Name>Secret</x:{key}_Name></Description>'
    assert sensitivity_label(pdf_file("a")) is None
    assert sensitivity_label(pdf_file("a", change=lambda pdf: pdf.add_metadata(information))) == "Général"
    assert sensitivity_label(pdf_file("a", change=lambda pdf: setattr(pdf, "xmp_metadata", xmp.encode()))) == "Secret"


PROTECTED = {
    "password": (compound_file("EncryptedPackage"), PASSWORD),
    "purview": (compound_file("\x06DataSpaces/TransformInfo/DRMEncryptedTransform/\x06Primary"), RIGHTS_MANAGEMENT),
    "old word": (compound_file("WordDocument"), None),
    "old word, locked": (compound_file("WordDocument", bytes(11) + b"\x01"), PASSWORD),
    "old excel, locked": (compound_file("Workbook", struct.pack("<HH16xH", 0x809, 16, 0x2F)), PASSWORD),
    "pdf": (pdf_file("/Encrypt"), None),
    "pdf, locked": (pdf_file("a", change=lambda pdf: pdf.encrypt("open sesame")), PASSWORD),
    "pdf, no printing": (pdf_file("a", change=lambda pdf: pdf.encrypt("", "owner")), None),
    "pdf, purview": (pdf_file("a") + b"<< /Subtype /MicrosoftIRMServices >>", RIGHTS_MANAGEMENT),
    "text": (b"/Encrypt", None),
}


@pytest.mark.parametrize(("data", "expected"), PROTECTED.values(), ids=PROTECTED)
def test_protection_is_named(data, expected):
    assert protection(data) == expected


def test_what_is_unpacked_is_capped():
    nested = b"text"
    for _ in range(5):
        nested = zipped({"inner.zip": nested})
    rows = '<row><c t="s"><v>0</v></c></row>' * 2000
    links = {"rId1": "worksheets/sheet1.xml", "strings": "sharedStrings.xml"}.items()
    listing = "".join(f'<Relationship Id="{key}" Type="{part[:-4]}" Target="{part}"/>' for key, part in links)
    repeated = parts_of(workbook([["a"]])) | {
        "xl/_rels/workbook.xml.rels": f"<Relationships>{listing}</Relationships>",
        "xl/sharedStrings.xml": f"<sst><si><t>{'a' * 30_000}</t></si></sst>",
        "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>",
    }
    for data in (zipped(parts_of(word_file()) | {"word/document.xml": b" " * 30_000_000}), nested, zipped(repeated)):
        assert "which is the limit" in list(look_inside(data))[-1].why


def test_an_entity_never_reads_another_file(tmp_path):
    (tmp_path / "private").write_text("private")
    entity = f'<!DOCTYPE document [<!ENTITY e SYSTEM "{(tmp_path / "private").as_uri()}">]>'
    xml = f"{entity}<document><p><t>Leave &e;</t></p></document>"
    found, _ = look_inside(zipped(parts_of(word_file()) | {"word/document.xml": xml}))
    assert found.text.split() == ["Leave"]


def test_mangled_files_are_read_or_reported(capfd):
    chance = random.Random(4)
    office = [parts_of(labelled(data, "A")) for data in (word_file("Leave"), workbook([["a", 1]]))]
    office[0] = {name: part for name, part in office[0].items() if "styles" not in name}
    kinds = set()
    for _ in range(100):
        parts = chance.choice(office)
        name = chance.choice(list(parts))
        wholes = [zipped(parts), PROTECTED["pdf"][0], PROTECTED["purview"][0][:2048] + bytes(4096)]
        for data in (zipped(parts | {name: mangled(parts[name], chance)}), *(mangled(w, chance) for w in wholes)):
            assert all(isinstance(answer, str | None) for answer in (protection(data), sensitivity_label(data)))
            kinds |= {type(found) for found in look_inside(data)}
    assert kinds == {Passage, UnreadPart}
    assert capfd.readouterr().err == ""
