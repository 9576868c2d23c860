"""Turns documents into Markdown and tables, and says what was left out or could be read two ways."""

from pathlib import PurePath

from studio.documents.encryption import protection
from studio.documents.model.blocks import Content, Document
from studio.documents.model.grids import grid_of
from studio.documents.model.inline import escaped_words
from studio.documents.model.questions import QuestionCollector, paragraphs_in
from studio.documents.model.renderer import RenderedBlock, Renderer, joined
from studio.documents.office import containers
from studio.documents.sensitivity_labels import sensitivity_label
from studio.documents.text import decode
from studio.documents.zips import RefusedError
from studio.errors import StudioError
from studio.progress import Cancelled, Progress, silently

LARGEST_FILE = 200_000_000
LARGEST_TEXT = 30_000_000

_OFFICE_TYPES = {"docx": "Word", "docm": "Word", "dotx": "Word", "xlsx": "Excel", "xlsm": "Excel", "pptx": "PowerPoint"}
_TEXT_TYPES = ("csv", "tsv", "html", "htm", "md", "markdown", "txt")
DOCUMENT_TYPES = (*_OFFICE_TYPES, "pdf", *_TEXT_TYPES)
_SAVE_AS = {
    **dict.fromkeys(("doc", "dot", "rtf", "odt", "pages"), "Word and save it as .docx"),
    **dict.fromkeys(("xls", "xlsb", "ods", "numbers"), "Excel and save it as .xlsx"),
    **dict.fromkeys(("ppt", "pps", "odp", "key"), "PowerPoint and save it as .pptx"),
}


def type_of(name: str) -> str:
    return PurePath(name).suffix[1:].lower()


def is_document(name: str) -> bool:
    """Whether a file's name is a document's, even in an older format for which `check_readable` says what to do."""
    return type_of(name) in (*DOCUMENT_TYPES, *_SAVE_AS)


def check_readable(name: str, size: int) -> None:
    """Refuses what can be refused without reading the file."""
    kind = type_of(name)
    if kind in _SAVE_AS:
        raise StudioError(f"{name} is in the older or less usual .{kind} format. Open it in {_SAVE_AS[kind]}.")
    if kind not in DOCUMENT_TYPES:
        raise StudioError(f"{name} cannot be imported. Use a .docx, .xlsx, .csv, .pdf, .pptx, .html, .md or .txt file.")
    if name.startswith("~$"):
        raise StudioError(f"{name} only marks a document as open. Choose the document itself.")
    if size > (limit := LARGEST_TEXT if kind in _TEXT_TYPES else LARGEST_FILE):
        raise StudioError(f"{name} is over {limit // 1_000_000} MB, which is the limit. Split it into smaller files.")


def read_document(name: str, data: bytes, progress: Progress = silently) -> Document:
    check_readable(name, len(data))
    progress(f"Opening {name}", 0, 0)
    if lock := protection(data):
        raise StudioError(f"{name} is encrypted with {lock}. Open it, save a copy without that, and import the copy.")
    questions = QuestionCollector()
    try:
        content = _content(name, data, questions, progress) if data else Content()
    except RefusedError as refusal:
        raise StudioError(f"{name} {refusal}.") from refusal
    except StudioError as error:
        raise StudioError(f"Could not read {name}. {error}") from error
    except (Cancelled, ImportError):
        raise
    except Exception as error:  # The parsers raise all sorts on a damaged file.
        raise StudioError(
            f"{name} is damaged, or is not really a .{type_of(name)} file. "
            "Open it in the program that made it, and save a new copy."
        ) from error
    if any(span.struck for paragraph in paragraphs_in(content.blocks) for span in paragraph.spans):
        questions.note(
            "struck-out", "Text that is struck out was kept, and is marked so. Delete it if it no longer applies."
        )
    if label := sensitivity_label(data) or "":
        questions.note("label", f"It has the sensitivity label “{label}”, which the converted text will not carry.")
    return Document(name, content, questions.worded(content), label)


def _content(name: str, data: bytes, questions: QuestionCollector, progress: Progress) -> Content:
    """Hands a file to its format's reader, which is imported only now since its libraries are slow to load."""
    kind = type_of(name)
    program = _OFFICE_TYPES.get(kind)
    if program and containers.is_compound(data):
        raise RefusedError(f"is in {program}’s old format, despite its name. Open it there and save it as .{kind}")
    if program == "Word":
        from studio.documents.docx import reader as docx

        return docx.convert(data, questions, progress)
    if program == "Excel":
        from studio.documents.xlsx import reader as xlsx

        return xlsx.convert(data, questions, progress)
    if program == "PowerPoint":
        from studio.documents.pptx import reader as pptx

        return pptx.convert(data, questions, progress)
    if kind == "pdf":
        from studio.documents.pdf import reader as pdf

        return pdf.convert(data, questions, progress)
    if (text := decode(data)) is None:
        raise ValueError("Not text")
    if kind in ("csv", "tsv"):
        from studio.documents.csv import reader as csv

        return csv.convert(PurePath(name).stem, text, questions, progress)
    if kind in ("html", "htm"):
        from studio.documents.html import reader as html

        return html.convert(text, questions)
    from studio.documents.plain_text import read_markdown, read_text

    return read_text(text) if kind == "txt" else read_markdown(text, questions)


def as_text(name: str, data: bytes) -> str | None:
    """A file as Markdown, without what it hides. None for a type that is not converted; raises if it is unreadable."""
    if type_of(name) not in DOCUMENT_TYPES:
        return None
    content = read_document(PurePath(name).name, data).content
    parts = Renderer().parts([*content.margins, *content.blocks])
    for grid in filter(None, (grid_of(sheet, ()) for sheet in content.sheets)):
        parts += [
            RenderedBlock(escaped_words(grid.name), 2),
            *grid.remarks,
            *([RenderedBlock(grid.markdown())] if grid.rows else []),
        ]
    return joined(parts)
