"""Turns documents into Markdown and tables, and says what was left out or could be read two ways."""

import gc
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import PurePath

from studio.documents.encryption import protection
from studio.documents.html.archive import is_web_archive, is_web_page, unpacked
from studio.documents.model.blocks import Content, Document, holds
from studio.documents.model.coloured_cells import note_legend
from studio.documents.model.failures import DamagedError, is_damage
from studio.documents.model.grids import grid_of
from studio.documents.model.inline import escaped_words, is_usable
from studio.documents.model.questions import STRUCK_OUT, QuestionCollector, paragraphs_in
from studio.documents.model.renderer import RenderedBlock, Renderer, joined
from studio.documents.model.stacked_tables import note_doubtful_headers
from studio.documents.office import containers
from studio.documents.sensitivity_labels import label_in_words, sensitivity_label
from studio.documents.text import decode
from studio.documents.zips import RefusedError
from studio.errors import StudioError
from studio.progress import Cancelled, Progress, silently
from studio.wording import listed, shortened

LARGEST_FILE = 200_000_000
LARGEST_TEXT = 30_000_000

_OFFICE_TYPES = {"docx": "Word", "docm": "Word", "dotx": "Word", "xlsx": "Excel", "xlsm": "Excel", "pptx": "PowerPoint"}
_TEXT_TYPES = ("csv", "tsv", "html", "htm", "md", "markdown", "txt")
_WEB_TYPES = ("html", "htm", "mht", "mhtml")
DOCUMENT_TYPES = (*_OFFICE_TYPES, "pdf", *_TEXT_TYPES, "mht", "mhtml")
_OFTEN_MISNAMED = ("doc", "xls")
"""Confluence, Jira and many reporting tools export a web page under these names."""
OFFERED_TYPES = (*DOCUMENT_TYPES, *_OFTEN_MISNAMED)
"""What a file picker lists."""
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
    if kind not in OFFERED_TYPES:
        advice = "cannot be imported. Use a .docx, .xlsx, .csv, .pdf, .pptx, .html, .mht, .md or .txt file"
        raise StudioError(f"{name} {_older_format(kind) if kind in _SAVE_AS else advice}.")
    if name.startswith("~$"):
        raise StudioError(f"{name} only marks a document as open. Choose the document itself.")
    if size > (limit := LARGEST_TEXT if kind in _TEXT_TYPES else LARGEST_FILE):
        raise StudioError(f"{name} is over {limit // 1_000_000} MB, which is the limit. Split it into smaller files.")


def _older_format(kind: str) -> str:
    return f"is in the older or less usual .{kind} format. Open it in {_SAVE_AS[kind]}"


@contextmanager
def collection_paused() -> Iterator[None]:
    """Keeps Python from searching a growing document for garbage again and again, which takes a third of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@collection_paused()
def read_document(name: str, data: bytes, progress: Progress = silently, cross_check: bool = True) -> Document:
    """A file's content and questions. With `cross_check`, notes also say where it differs from a plain reading."""
    check_readable(name, len(data))
    progress(f"Opening {name}", 0, 0)
    if lock := protection(data):
        raise StudioError(f"{name} is encrypted with {lock}. Open it, save a copy without that, and import the copy.")
    questions = QuestionCollector()
    try:
        kind = _real_type(type_of(name), data)
        content = _content(name, kind, data, questions, progress) if data or type_of(name) in _SAVE_AS else Content()
    except RefusedError as refusal:
        raise StudioError(f"{name} {refusal}.") from refusal
    except StudioError as error:
        raise StudioError(f"Could not read {name}. {error}") from error
    except (Cancelled, ImportError):
        raise
    except Exception as error:
        if not is_damage(error):
            logging.getLogger(__name__).info("A reader failed", exc_info=True)
            raise StudioError(
                f"Skill Studio could not read {name}. The fault is Skill Studio’s, and the file may be fine. "
                "Try a copy in another format, or paste its text."
            ) from error
        raise StudioError(
            f"{name} is damaged, or is not really a .{type_of(name)} file. "
            "Open it in the program that made it, and save a new copy."
        ) from error
    if cross_check and data:
        _cross_check(kind, data, content, questions, progress)
    _note_formatting(content, questions)
    if kind in (*_OFFICE_TYPES, *_WEB_TYPES, "pdf"):
        note_legend(content, questions)
    note_doubtful_headers(content.blocks, questions, progress)
    if label := sensitivity_label(data) or "":
        questions.note("label", f"It has {label_in_words(label)}, which the converted text will not carry.", label)
    return Document(name, content, questions.worded(content, progress), label)


def _note_formatting(content: Content, questions: QuestionCollector) -> None:
    """Notes struck text, and links whose addresses are dropped."""
    spans = [
        span for paragraph in paragraphs_in(content.blocks) for span in paragraph.spans if span.struck or span.link
    ]
    if struck := [span.text for span in spans if span.struck]:
        questions.note("struck-out", STRUCK_OUT, "".join(struck))
    lost = (s for s in spans if s.link[:1] not in ("", "#") and not is_usable(s.link) and holds(s.when, ()))
    words = ("".join(span.text for span in link).strip() for _, link in groupby(lost, lambda span: span.link))
    if labels := [f"“{shortened(label)}”" for label in dict.fromkeys(words) if label]:
        message = f"Links without a web address were kept as plain words: {listed(labels, 5)}. Say where they lead."
        questions.note("link", message, "".join(labels))


def _content(name: str, kind: str, data: bytes, questions: QuestionCollector, progress: Progress) -> Content:
    """Hands a file to its format's reader, which is imported only now since its libraries are slow to load."""
    if kind in _SAVE_AS:
        raise RefusedError(_older_format(kind))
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
    if kind in _WEB_TYPES:
        from studio.documents.html import reader as html

        if not (page := unpacked(data)).html:
            raise DamagedError("No page")
        if len(page.html) > LARGEST_TEXT:
            raise RefusedError(f"holds over {LARGEST_TEXT // 1_000_000} MB of text, which is the limit. Split it")
        return html.convert(page, questions, progress)
    if (text := decode(data)) is None:
        raise DamagedError("Not text")
    if kind in ("csv", "tsv"):
        from studio.documents.csv import reader as csv

        return csv.convert(PurePath(name).stem, text, questions, progress)
    from studio.documents.plain_text import read_markdown, read_text

    return read_text(text) if kind == "txt" else read_markdown(text, questions)


def _cross_check(kind: str, data: bytes, content: Content, questions: QuestionCollector, progress: Progress) -> None:
    """Text files are left alone: their words are taken as they stand."""
    from studio.documents.cross_check import plain_reading
    from studio.documents.cross_check.comparison import note_differences

    try:
        if kind in _OFFICE_TYPES:
            original = plain_reading.of_office_file(containers.OfficeParts(data), progress)
        elif kind == "pdf":
            original = plain_reading.of_pdf(data, progress)
        elif kind in _WEB_TYPES:
            original = plain_reading.of_web_page(unpacked(data).html)
        else:
            return
        note_differences(original, content, questions, progress)
    except Cancelled:
        raise
    except Exception:  # Such as a damaged part that the reader did without.
        logging.getLogger(__name__).info("The cross-check failed", exc_info=True)
        questions.note("not-compared", "The result could not be compared with the original. Read it beside that.")


def _real_type(kind: str, data: bytes) -> str:
    """The type that a file is read as, where Word or Excel would open it despite its name."""
    if kind not in (*_OFTEN_MISNAMED, "docx"):
        return kind
    if containers.is_zip(data):
        return f"{kind[:3]}x"
    return "mht" if is_web_archive(data) or is_web_page(data) else kind


def as_text(name: str, data: bytes) -> str | None:
    """A file as Markdown, without what it hides. None for a type that is not converted; raises if it is unreadable."""
    if _real_type(type_of(name), data) not in DOCUMENT_TYPES:
        return None
    content = read_document(PurePath(name).name, data, cross_check=False).content
    parts = Renderer().parts([*content.margins, *content.blocks])
    for grid in filter(None, (grid_of(sheet, ()) for sheet in content.sheets)):
        parts.append(RenderedBlock(escaped_words(grid.name), 2))
        for table in grid.tables:
            parts += [*table.remarks, *([RenderedBlock(table.markdown())] if table.rows else [])]
    return joined(parts)
