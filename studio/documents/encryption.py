"""Names what locks a file. Office's layouts are those of [MS-OFFCRYPTO]."""

import re
import struct
from contextlib import suppress

from studio.documents.office import containers

PASSWORD = "a password"
RIGHTS_MANAGEMENT = "Microsoft Purview rights management"
OTHER_LOCK = "a certificate or another company’s rights management"

_PURVIEW_PDF = re.compile(rb"/(?:Filter|Type|Subtype)\s*/MicrosoftIRMServices")
_PURVIEW_WRAPPER = b".pfile"
_WORD_IS_ENCRYPTED = 0x01
_EXCEL_FILE_PASS = 0x2F
_POWERPOINT_IS_ENCRYPTED = struct.pack("<I", 0xF3D1C4DF)


def protection(data: bytes) -> str | None:
    """What locks a file, in words that follow "is encrypted with". None if anyone can open it, or it is damaged."""
    if data.startswith(_PURVIEW_WRAPPER):
        return RIGHTS_MANAGEMENT
    if containers.is_compound(data):
        with suppress(Exception):  # `olefile` raises all sorts on a damaged file.
            return _of_compound_file(data)
    return _of_pdf(data) if containers.is_pdf(data) else None


def _of_compound_file(data: bytes) -> str | None:
    with containers.compound_file(data) as file:
        if file.exists("\x06DataSpaces/TransformInfo/DRMEncryptedTransform") or file.exists("\tDRMContent"):
            return RIGHTS_MANAGEMENT
        if file.exists("EncryptedPackage"):
            return PASSWORD
        word, excel, slides = (
            containers.stream_of(file, name, len(data)) for name in ("WordDocument", "Workbook", "Current User")
        )
    locked = any(flags & _WORD_IS_ENCRYPTED for flags in word[11:12]) or slides[12:16] == _POWERPOINT_IS_ENCRYPTED
    return PASSWORD if locked or _has_file_pass(excel) else None


def _has_file_pass(workbook: bytes) -> bool:
    """Whether an old workbook has the record of a password, which comes second, or third after write protection."""
    at = 0
    for _ in range(3):
        if int.from_bytes(workbook[at : at + 2], "little") == _EXCEL_FILE_PASS:
            return True
        at += 4 + int.from_bytes(workbook[at + 2 : at + 4], "little")
    return False


def _of_pdf(data: bytes) -> str | None:
    if b"/MicrosoftIRMServices" in data and _PURVIEW_PDF.search(data):
        return RIGHTS_MANAGEMENT
    if b"/Encrypt" not in data:
        return None
    from studio.documents.pdf.document import lock_of

    return {"password": PASSWORD, "other": OTHER_LOCK}.get(lock_of(data))
