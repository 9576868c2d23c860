"""One document, saved by LibreOffice in three formats, says the same in each."""

import re
import shutil
import subprocess

import pytest

from studio.documents.converter import as_text
from tests.support.documents import heading, paragraph, run, saved, word_document

pytestmark = pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")

FIGURE = re.compile(r"~~[^~]+~~|[£€]?\d+(?:[.,]\d+)*[%⁰¹²³⁴⁵⁶⁷⁸⁹]*|[₀-₉]+|[≤≥]")
UP, DOWN = '<w:vertAlign w:val="superscript"/>', '<w:vertAlign w:val="subscript"/>'
SAID = {
    "expenses": {
        "Meals": ["£35", "£150²", "12.5%"],
        "Hotels": ["€190", "2", "€1,210.50", "3"],
        "Cars": ["₂", "≤", "120", "10³"],
    },
    "leave": {"UK staff": ["25", "5"], "US staff": ["~~10~~", "15", "1"], "French staff": ["30"]},
}


def expenses():
    document = word_document(
        heading("Meals"),
        paragraph(run("Claim up to £35 a day, or £150") + run("2", UP) + run(" a week. Tips stop at 12.5%.")),
        heading("Hotels"),
    )
    rows = [("City", "Limit", "Nights"), ("Paris", "€190", "2"), ("Oslo", "€1,210.50", "3")]
    table = document.add_table(len(rows), 3, "Table Grid")
    for row, texts in zip(table.rows, rows, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    emissions = run("Emissions of CO") + run("2", DOWN) + run(" must be ≤ 120 grams, over 10") + run("3", UP)
    for element in word_document(heading("Cars"), paragraph(emissions + run(" miles."))).element.body[:-1]:
        document.element.body.sectPr.addprevious(element)
    return document


def leave():
    days = run("You have ") + run("10", "<w:strike/>") + run(" 15 days from the 1") + run("st", UP) + run(" of May.")
    return word_document(
        heading("UK staff"),
        paragraph("You have 25 days.", '<w:pStyle w:val="ListBullet"/>'),
        paragraph(run("Carry over 5") + run(" or 8", "<w:vanish/>") + run(" days."), '<w:pStyle w:val="ListBullet"/>'),
        heading("US staff"),
        paragraph(days),
        heading("French staff", shape="<w:pageBreakBefore/>"),
        paragraph("You have 30 days."),
    )


@pytest.mark.parametrize("kind", ["docx", "pdf", "html"])
def test_each_format_has_the_same_figures_under_the_same_headings(kind, tmp_path, tmp_path_factory):
    sources = {tmp_path / f"{build.__name__}.docx": build for build in (expenses, leave)}
    for path, build in sources.items():
        path.write_bytes(saved(build()))
    profile = f"-env:UserInstallation={(tmp_path_factory.getbasetemp() / 'libreoffice').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", kind, "--outdir", tmp_path / "saved", *sources]
    subprocess.run(command, check=True, capture_output=True, timeout=120)
    for name, expected in SAID.items():
        text = as_text(f"{name}.{kind}", (tmp_path / "saved" / f"{name}.{kind}").read_bytes())
        before, *sections = re.split(r"(?m)^#+ (.*)$", text)
        assert not before
        assert dict(zip(sections[::2], map(FIGURE.findall, sections[1::2]), strict=True)) == expected
