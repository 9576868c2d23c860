"""The people and folders that an Office file names outside its pages, and the file's parts without them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote

from lxml import etree

from studio.documents.model.names import FOLDER, PERSON_PROPERTY, STAND_IN, is_somebody
from studio.documents.office.containers import OfficeParts, local_name
from studio.documents.office.relations import LARGEST_TREE, Element, relations

_PERSON_ATTRIBUTES = ("author", "userName", "refreshedBy")
_PERSON_ATTRIBUTE_OF = {
    "person": "displayName",
    "scenario": "user",
    **dict.fromkeys(("cmAuthor", "author", "chgData", "userInfo"), "name"),
}
"""In Excel's and PowerPoint's lists of who commented, edited or shared."""
_ACCOUNTS = {"initials": "A", "userId": STAND_IN, "providerId": "None", "userProvider": "None"}
"""What goes with a name, and what Office writes for someone who is not signed in."""
_PERSON_ELEMENTS = {"author": "{*}authors", "DisplayName": "{*}UserInfo"}
"""Each with the element that it is in."""
_SIGNS = (
    *(b"author=", b"<author", b":author ", b"cmAuthor ", b"userName=", b"userId=", b"userInfo ", b"refreshedBy="),
    *(b"<person ", b":person ", b"UserInfo>", b"absPath", b'="file:', b":\\", b'="\\\\', b'="/Users/'),
)
"""Only a part that has one of these is parsed."""
_CELLS = re.compile(r"/(?:worksheets/[^/]*|sharedStrings|pivotCacheRecords\d*)\.xml$")
_DESCRIBED = ("docPr", "cNvPr", "imagedata", "shape")
"""Older versions describe a picture by the path that it came from."""
_HOME = re.compile(r"[\\/](?:Users|home|Documents and Settings)[\\/]", re.IGNORECASE)


class _Mention(NamedTuple):
    element: Element
    attribute: str
    """Empty for the element's text."""
    rest: str | None = None
    """What stays when it goes. None where Office needs a name."""

    @property
    def value(self) -> str:
        return (self.element.get(self.attribute) if self.attribute else self.element.text) or ""

    def replace(self, value: str) -> None:
        if self.attribute:
            self.element.set(self.attribute, value)
        else:
            self.element.text = value


def names_in(parts: OfficeParts) -> Iterator[str]:
    for _, _, mentions in _parts_with_names(parts):
        yield from (unquote(mention.value) for mention in mentions)


def parts_without_names(parts: OfficeParts) -> dict[str, bytes]:
    """The parts that change. Reviewers stay apart, as Author, Author 2 and so on."""
    changed, stand_ins = {}, dict[str, str]()
    for name, root, mentions in _parts_with_names(parts):
        for mention in mentions:
            if mention.rest is not None:
                mention.replace(mention.rest)
                continue
            number = f" {len(stand_ins) + 1}" if stand_ins else ""
            mention.replace(stand_in := stand_ins.setdefault(mention.value, STAND_IN + number))
            for element in (mention.element, *mention.element.iter("{*}presenceInfo")):
                for key in element.keys():  # noqa: SIM118
                    if (local := str(key).rpartition("}")[2]) in _ACCOUNTS:
                        element.set(key, stand_in if local == "userId" else _ACCOUNTS[local])
        for path in list(root.iter("{*}absPath")):
            holder = next(path.iterancestors("{*}AlternateContent"), path)
            if (parent := holder.getparent()) is not None:
                parent.remove(holder)
        changed[name] = etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True)
    return changed


def _parts_with_names(parts: OfficeParts) -> Iterator[tuple[str, Element, list[_Mention]]]:
    properties = {link.target for link in relations(parts).values() if link.kind.lower().endswith("properties")}
    for name in sorted(parts.names, key=lambda name: name not in properties):
        if not name.endswith((".xml", ".rels")) or parts.size_of(name) > LARGEST_TREE:
            continue
        xml = parts.read_again(name)
        if name in properties:
            find = _in_properties
        elif name.endswith(".rels"):
            find = _in_links
        elif any(sign in xml for sign in ((b"scenarios>",) if _CELLS.search(name) else _SIGNS)):
            find = _in_content
        else:
            continue
        with suppress(etree.XMLSyntaxError):  # The review says so if a part that matters is damaged.
            root = etree.fromstring(xml, etree.XMLParser(resolve_entities=False))
            if mentions := [mention for mention in find(root) if is_somebody(mention.value)]:
                yield name, root, mentions


def _in_properties(root: Element) -> Iterator[_Mention]:
    for entry in root.iterchildren("{*}*"):
        mention = _Mention(entry[0] if entry.get("name") and len(entry) else entry, "", "")
        if PERSON_PROPERTY.fullmatch(entry.get("name") or local_name(entry)) or FOLDER.match(mention.value):
            yield mention


def _in_links(root: Element) -> Iterator[_Mention]:
    """Templates, linked pictures and workbooks. A hyperlink is part of the text, unless only one person can use it."""
    for link in root.iterchildren("{*}Relationship"):
        target = link.get("Target", "")
        is_text = link.get("Type", "").endswith("/hyperlink") and not (_HOME.search(target) and target[:4] != "http")
        if link.get("TargetMode") == "External" and FOLDER.match(target) and not is_text:
            yield _Mention(link, "Target", _last_part(target))


def _in_content(root: Element) -> Iterator[_Mention]:
    for element in root.iter("{*}*"):
        tag = local_name(element)
        if tag == "absPath":
            yield _Mention(element, "url", "")
        elif tag in _PERSON_ELEMENTS and next(element.iterancestors(_PERSON_ELEMENTS[tag]), None) is not None:
            yield _Mention(element, "")
        for key, value in element.items():
            local = str(key).rpartition("}")[2]
            if local in _PERSON_ATTRIBUTES or local == _PERSON_ATTRIBUTE_OF.get(tag):
                yield _Mention(element, str(key))
            elif tag in _DESCRIBED and FOLDER.match(str(value)):
                yield _Mention(element, str(key), _last_part(str(value)))


def _last_part(path: str) -> str:
    return re.split(r"[\\/:]", path.rstrip("\\/"))[-1]
