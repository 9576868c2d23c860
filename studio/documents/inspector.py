"""Looks inside a file of any kind, and inside the files that it holds."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from studio.documents import pictures
from studio.documents.encryption import protection
from studio.documents.html.archive import is_email, is_web_archive, is_web_page, parts_of_email, unpacked
from studio.documents.model.failures import is_damage
from studio.documents.model.hidden import EmbeddedFile, Found, HiddenContent, HiddenKind, Name, Passage, UnreadPart
from studio.documents.model.names import in_markup, is_drawing_or_rich_text, names_among
from studio.documents.office import containers
from studio.documents.office.containers import OfficeParts, ReadLimit
from studio.documents.text import decode
from studio.documents.zips import RefusedError

DEEPEST_EMBEDDING = 3

_EFFORT_OF_A_PAGE = 15_000
_OTHER_ARCHIVES = (
    *(b"\x1f\x8b", b"\xfd7zXZ", b"7z\xbc\xaf", b"Rar!\x1a", b"BZh91AY", b"\x28\xb5\x2f\xfd"),
    *(b"SQLite format 3\0", b"PAR1\x15", b"\0\1\0\0Standard ", b"!BDN", b"\xe4\x52\x5c\x7b\x8c\xd8"),
)
"""gzip, xz, 7-Zip, RAR, bzip2 and Zstandard; SQLite, Parquet, Access, an Outlook mailbox and OneNote."""
_RICH_TEXT = b"{\\rtf"
_RICH_TEXT_HIDINGS = {
    HiddenContent(HiddenKind.TEXT, "hidden text"): rb"\\v1?[ \\\r\n]",
    HiddenContent(HiddenKind.COMMENTS, "comments"): rb"\\annotation\b",
    HiddenContent(HiddenKind.CHANGES, "tracked changes"): rb"\\(?:deleted|revised)\b",
}
_EMBEDDED_KINDS = ("package", "oleObject", "aFChunk")
"""Word keeps an imported page as a chunk, and every chart brings the whole workbook that it was drawn from."""
_UNTAGGED_PICTURES = (".emf", ".wmf", ".bmp")
"""They have no properties, and unpack to many times their size."""
_OLD_FORMAT = "is in an older Office format. Save it as .docx, .xlsx or .pptx"
_OUR_FAULT = "holds something that Skill Studio failed to read. The file itself may be fine"
_OTHER_FORMAT = "is in a format that Skill Studio cannot look inside"


def is_container(data: bytes) -> bool:
    """Whether `look_inside` has anything to add for a file, which it has not for plain text."""
    kinds = (containers.is_zip, containers.is_compound, containers.is_pdf, _is_other_archive, pictures.is_picture)
    return data.startswith(_RICH_TEXT) or any(is_kind(data) for is_kind in (*kinds, is_web_archive, is_email))


def _is_other_archive(data: bytes) -> bool:
    return data.startswith(_OTHER_ARCHIVES) or data[257:263] in (b"ustar\0", b"ustar ")


def look_inside(data: bytes) -> Iterator[Found]:
    """The words and hidden content of a file and of those in it. It never raises, but yields an `UnreadPart`."""
    return _with_embedded(data, ReadLimit(len(data)), 0)


def effort(data: bytes) -> int:
    """Roughly how long a file takes to review, as the bytes of plain text that take as long."""
    with suppress(Exception):  # The parsers raise all sorts on a damaged file.
        if containers.is_pdf(data):
            from studio.documents.pdf.document import page_count

            return _EFFORT_OF_A_PAGE * page_count(data)
        if containers.is_zip(data):
            parts = OfficeParts(data)
            return sum(parts.size_of(name) for name in parts.names if "media/" not in name)
    return 0 if b"\0" in data[:1024] else len(data)


def in_web_page(
    html: str, style_sheets: tuple[tuple[str, str], ...] = (), address: str = ""
) -> Iterator[HiddenContent]:
    """What a web page hides. It has no signature, so the caller goes by the file's name."""
    from studio.documents.html.reader import inspect

    return inspect(html, style_sheets, address)


def names_in_markup(data: bytes) -> list[Name]:
    return names_among(value.text for value in in_markup(data))


def _with_embedded(data: bytes, allowance: ReadLimit, depth: int) -> Iterator[Found]:
    try:
        for found in _own_contents(data, allowance):
            if not isinstance(found, EmbeddedFile):
                yield found
            elif depth >= DEEPEST_EMBEDDING and not pictures.is_picture(found.data):
                raise RefusedError(f"has files within files more than {DEEPEST_EMBEDDING} deep, which is the limit")
            else:
                yield from (_within(found.name, inner) for inner in _with_embedded(found.data, allowance, depth + 1))
    except RefusedError as refusal:
        yield UnreadPart(str(refusal))
    except Exception as error:
        yield UnreadPart("is damaged. Open it and save it again" if is_damage(error) else _OUR_FAULT)


def _within(name: str, found: Found) -> Found:
    inner = f"the embedded file {posixpath.basename(name)}"
    if isinstance(found, Passage):
        return found._replace(place=f"{found.place} of {inner}" if found.place else inner)
    if isinstance(found, HiddenContent):
        return HiddenContent(found.kind, f"{found.what} of {inner}")
    return found if isinstance(found, Name) else UnreadPart(f"holds {inner}, which {found.why}")


def _own_contents(data: bytes, allowance: ReadLimit) -> Iterable[Found | EmbeddedFile]:
    if lock := protection(data):
        return [UnreadPart(f"is encrypted with {lock}")]
    if containers.is_zip(data):
        return _in_zip(OfficeParts(data, allowance))
    if containers.is_pdf(data):
        from studio.documents.pdf import review

        return review.inspect(data, allowance)
    if containers.is_compound(data):
        return [UnreadPart(_OLD_FORMAT)]
    if _is_other_archive(data):
        return [UnreadPart(_OTHER_FORMAT)]
    if pictures.is_picture(data):
        return pictures.inspect(data)
    if is_email(data) and not is_web_archive(data):
        return parts_of_email(data)
    if is_web_archive(data) or is_web_page(data):
        page = unpacked(data)
        hidden = [*in_web_page(page.html, page.style_sheets, page.address), *pictures.inspect_text(page.html)]
        return [Passage("", page.html), *hidden, *names_in_markup(page.html.encode(errors="replace")), *page.others]
    text = decode(data) or ""
    found: list[Found] = [Passage("", text), *pictures.inspect_text(text)]
    if data.startswith(_RICH_TEXT):
        found += [hidden for hidden, mark in _RICH_TEXT_HIDINGS.items() if re.search(mark, data)]
    if is_drawing_or_rich_text(data):
        found += names_in_markup(data)
    return found


def _in_zip(parts: OfficeParts) -> Iterator[Found | EmbeddedFile]:
    """An Office file is known by its main part, whatever its name. Any other zip is a set of embedded files."""
    from studio.documents import leftovers
    from studio.documents.docx import reader as docx
    from studio.documents.office.names import names_in
    from studio.documents.office.relations import kinds_of, main_tag
    from studio.documents.pptx import reader as pptx
    from studio.documents.xlsx import reader as xlsx

    inner = list(parts.names)
    formats = {"document": docx.inspect, "presentation": pptx.inspect, "workbook": xlsx.inspect}
    if inspect := formats.get(main_tag(parts)):
        texts = []
        for found in inspect(parts):
            texts += [found.text] if isinstance(found, Passage) else []
            yield found
        kinds = kinds_of(parts)
        yield from leftovers.inspect(parts, kinds, texts)
        inner = [name for name, kind in kinds.items() if kind in _EMBEDDED_KINDS or not (kind or name.endswith(".xml"))]
        yield from names_among(names_in(parts))
        for name, kind in kinds.items():
            is_media = kind in ("image", "media", "video") and not name.lower().endswith(_UNTAGGED_PICTURES)
            if is_media and (pictures.is_picture(data := parts.read(name)) or b";base64," in data):
                yield EmbeddedFile(name, data)
            elif is_media and is_drawing_or_rich_text(data):
                yield from names_in_markup(data)
    elif "[Content_Types].xml" in parts.names or "content.xml" in parts.names:
        raise RefusedError(_OTHER_FORMAT)
    yield from (EmbeddedFile(name, parts.read(name)) for name in inner)
