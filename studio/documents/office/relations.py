"""The parts of an Office file, and how they refer to each other."""

import posixpath
from typing import NamedTuple
from urllib.parse import unquote

from lxml import etree

from studio.documents.office.containers import OfficeParts
from studio.documents.zips import RefusedError

Element = etree._Element
LARGEST_TREE = 60_000_000
ON = ("1", "true")

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
_STRICT = {
    b"http://purl.oclc.org/ooxml/wordprocessingml/main": W[1:-1].encode(),
    b"http://purl.oclc.org/ooxml/officeDocument/relationships": R[1:-1].encode(),
}


class Relation(NamedTuple):
    kind: str
    target: str
    """A part's name, or an address outside the file."""


def relations(parts: OfficeParts, part: str = "") -> dict[str, Relation]:
    folder, name = posixpath.split(part)
    found = {}
    for entry in parts.elements(posixpath.join(folder, "_rels", f"{name}.rels"), "Relationship"):
        target = entry.get("Target", "")
        if entry.get("TargetMode") != "External":
            target = posixpath.normpath(posixpath.join("/", folder, unquote(target))).lstrip("/")
        found[entry.get("Id", "")] = Relation(posixpath.basename(entry.get("Type", "")), target)
    return found


def related(parts: OfficeParts, part: str, kind: str) -> str:
    """The name of the first related part of that kind, or an empty one."""
    return next((found.target for found in relations(parts, part).values() if found.kind == kind), "")


def listed_in(parts: OfficeParts, part: str, tag: str) -> dict[str, dict[str, str]]:
    """The parts that the `tag` elements of `part` point to, in order, each with its element's attributes."""
    links = relations(parts, part)
    return {
        links[value].target: dict(element.items())
        for element in parts.elements(part, tag)
        for key, value in element.items()
        if key.endswith("}id") and value in links
    }


def tree(parts: OfficeParts, name: str) -> Element:
    """An empty element if there is no such part."""
    if name not in parts.names:
        return etree.Element("missing")
    xml = parts.read(name)
    if len(xml) > LARGEST_TREE:
        raise RefusedError("holds more than 60 MB of text, which is the limit. Split it into smaller files")
    for strict, usual in _STRICT.items():
        xml = xml.replace(b'"%s"' % strict, b'"%s"' % usual)
    return etree.fromstring(xml, etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True))
