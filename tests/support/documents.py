"""Word files, workbooks and PDFs for tests to import."""

import io
from xml.sax.saxutils import escape

import docx
import openpyxl
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from reportlab.pdfgen.canvas import Canvas

from studio.documents.converter import read_document
from studio.documents.model.grids import grid_of
from studio.documents.model.renderer import Renderer, joined


def saved(document):
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def elements(xml):
    return list(parse_xml(f"<w:body {nsdecls('w', 'r', 'm')}>{xml}</w:body>"))


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


def paragraph(content, shape=""):
    return f"<w:p><w:pPr>{shape}</w:pPr>{content if content.startswith('<w:') else run(content)}</w:p>"


def heading(text, level=1, shape=""):
    return paragraph(text, f'<w:pStyle w:val="Heading{level}"/>{shape}')


def inserted(text):
    return f'<w:ins w:id="1" w:author="Legal">{run(text)}</w:ins>'


def deleted(text):
    return f'<w:del w:id="2" w:author="Legal"><w:r><w:delText>{escape(text)}</w:delText></w:r></w:del>'


def word_document(*body, numbering=""):
    document = docx.Document()
    for element in elements("".join(body)):
        document.element.body.sectPr.addprevious(element)
    document.part.numbering_part.element.extend(elements(numbering))
    return document


def word_file(*body, numbering=""):
    return saved(word_document(*body, numbering=numbering))


def workbook(*rows, title="Rates"):
    book = openpyxl.Workbook()
    book.active.title = title
    for row in rows:
        book.active.append(row)
    return book


def pdf_file(*pages, **options):
    """Each page is a function that draws on the canvas."""
    file = io.BytesIO()
    canvas = Canvas(file, **options)
    for draw in pages:
        draw(canvas)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def questions(name, data):
    return [question for question in read_document(name, data).questions if question.message]


def kinds(name, data):
    return [question.kind for question in questions(name, data)]


def _taken(document, kinds_taken):
    return {number for number, question in enumerate(document.questions) if question.kind in kinds_taken}


def markdown(name, data, *kinds_taken):
    """With the other reading for every question of these kinds."""
    document = read_document(name, data)
    return joined(Renderer(_taken(document, kinds_taken)).parts([*document.content.margins, *document.content.blocks]))


def tables(name, data, *kinds_taken):
    document = read_document(name, data)
    grids = (grid_of(sheet, _taken(document, kinds_taken)) for sheet in document.content.sheets)
    return [
        [list(row) for row in table.rows]
        for grid in grids
        if grid
        for table in grid.tables
        if table.rows or table is grid
    ]
