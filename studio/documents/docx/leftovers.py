"""What a Word file stores beside its pages: data that was brought from elsewhere, and text that is not in use."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from studio.documents.office.containers import OfficeParts, local_name
from studio.documents.office.relations import Element, W, related, relations, tree
from studio.documents.office.text import all_text

_BOOKKEEPING = re.compile(
    r"schemas\.(?:microsoft\.com|openxmlformats\.org)|purl\.oclc\.org|w3\.org/2001/XMLSchema|customooxmlschemas\.google"
    r"|schemas\.grammarly|boldonjames|titus|imanage|wps\.cn"
)
"""The namespaces in which Office, SharePoint and common add-ins keep their own settings and labels."""
_WORD = re.compile(r"[^\W_]+")
_CODE = re.compile(
    r"true|false|\{?[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\}?|[\d-]{10}T.*|[\w+/=]{40,}|\w+://\S+|.", re.I
)


class Leftover(NamedTuple):
    what: str
    """Such as `building blocks`."""
    text: str
    is_telling: bool = True
    """False for what ordinary files have. It is still searched for secrets."""


def leftovers(parts: OfficeParts, main: str, settings: Element) -> Iterator[Leftover]:
    """Mail-merge settings, document variables, custom XML and building blocks."""
    for merge in settings.iterchildren(f"{W}mailMerge"):
        links = relations(parts, related(parts, main, "settings")).values()
        texts = [link.target for link in links if link.kind == "mailMergeSource"]
        texts += [
            value for tag in ("connectString", "query", "udl") for e in merge.iter(W + tag) for value in e.values()
        ]
        for link in links:
            if link.kind == "recipientData":
                texts += _values(tree(parts, link.target))
        yield Leftover("details of a mail merge’s list", "\n".join(texts))
    variables = (f"{entry.get(f'{W}name')}: {entry.get(f'{W}val')}" for entry in settings.iter(f"{W}docVar"))
    yield Leftover("document variables", "\n".join(variables), is_telling=False)
    for link in relations(parts, main).values():
        if link.kind == "customXml":
            root = tree(parts, link.target)
            is_data = not _BOOKKEEPING.search(str(root.tag))
            yield Leftover("data (custom XML)", "\n".join(_values(root, attributes=is_data)), is_data)
        elif link.kind == "glossaryDocument":
            blocks = tree(parts, link.target).iter(f"{W}docPart")
            texts = [all_text(block) for block in blocks if block.find(f".//{W}gallery[@{W}val='placeholder']") is None]
            yield Leftover("building blocks", "\n".join(texts))


def adds_to(shown: set[str], text: str) -> bool:
    """Whether a text has any word that is not among those shown, since data is often bound to a place on the page."""
    return not words_of("\n".join(line.partition(": ")[2] or line for line in text.splitlines())) <= shown


def words_of(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))


def _values(root: Element, attributes: bool = True) -> Iterator[str]:
    """Each value in some XML under its name, but for flags, dates and ids."""
    for element in root.iter("{*}*"):
        for name, value in [(local_name(element), element.text or ""), *(element.items() if attributes else ())]:
            if (value := " ".join(value.split())) and not _CODE.fullmatch(value):
                yield f"{str(name).rpartition('}')[2]}: {value}"
