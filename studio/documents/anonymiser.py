"""Takes people's names, folders and GPS positions out of a file's properties, and those of the files in it."""

import io
import zipfile

from studio.documents import pictures
from studio.documents.html.archive import is_email, is_web_archive, is_web_page
from studio.documents.inspector import DEEPEST_EMBEDDING
from studio.documents.model.names import blanked, in_markup, is_drawing_or_rich_text
from studio.documents.office.containers import OfficeParts, ReadLimit, is_pdf, is_zip
from studio.documents.office.names import parts_without_names
from studio.documents.office.relations import main_tag
from studio.documents.pdf import properties
from studio.documents.pdf.document import structure_of
from studio.documents.picture_tags import without_people_or_position
from studio.documents.zips import RefusedError, entry_names, open_zip

_SIGNED = "is signed, and any change would break the signature"


def anonymised(data: bytes) -> bytes:
    """What a reader sees stays as it is. Raises `RefusedError` for a file that cannot be changed safely."""
    if is_email(data) or is_web_archive(data):
        raise RefusedError("is an email or a saved web page, which Skill Studio cannot rewrite")
    try:
        return _anonymised(data, ReadLimit(len(data)), 0)
    except RefusedError:
        raise
    except Exception as error:  # The parsers raise all sorts.
        raise RefusedError("could not be rewritten") from error


def _anonymised(data: bytes, allowance: ReadLimit, depth: int) -> bytes:
    if pictures.is_picture(data):
        return without_people_or_position(data)
    if depth > DEEPEST_EMBEDDING:
        return data
    if is_zip(data):
        return _zip(data, allowance, depth)
    if is_pdf(data):
        if b"/ByteRange" in data:
            raise RefusedError(_SIGNED)
        if (structure := structure_of(data)) and structure.is_encrypted:
            raise RefusedError("is protected against changes")
        return properties.without_names(data, lambda inner: _anonymised(inner, allowance, depth + 1))
    is_markup = is_drawing_or_rich_text(data) or is_web_page(data) or not depth
    return blanked(data, in_markup(data)) if is_markup else data


def _zip(data: bytes, allowance: ReadLimit, depth: int) -> bytes:
    parts, archive = OfficeParts(data, allowance), open_zip(io.BytesIO(data))
    if any(name.startswith("_xmlsignatures/") for name in parts.names):
        raise RefusedError(_SIGNED)
    changed = parts_without_names(parts) if main_tag(parts) else {}
    is_changed = bool(changed)
    with zipfile.ZipFile(result := io.BytesIO(), "w") as copy:
        for entry, spelled in zip(archive.infolist(), entry_names(archive), strict=True):
            name = entry.filename.replace("\\", "/")
            before = b"" if entry.is_dir() else changed.get(name) or parts.read_again(name)
            after = _anonymised(before, allowance, depth + 1)
            is_changed |= after != before
            same = zipfile.ZipInfo(spelled, entry.date_time)
            same.external_attr, same.create_system = entry.external_attr, entry.create_system
            copy.writestr(same, after, entry.compress_type)
    return result.getvalue() if is_changed else data
