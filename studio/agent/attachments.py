"""Files that go with a message. Scripts can open all of them; the model is shown those that it could read."""

from dataclasses import dataclass, field
from pathlib import Path, PurePath

from studio.documents.text import decode, estimated_tokens
from studio.errors import StudioError, explained
from studio.package.content import PLAIN_TEXT_TYPES
from studio.targets import Target
from studio.wording import file_size, over_by

LARGEST_ATTACHMENT = 50_000_000
_READ_AS_THEY_ARE = {*PLAIN_TEXT_TYPES, "html", "htm"}


@dataclass(frozen=True)
class Attachment:
    name: str
    data: bytes = field(repr=False)


def read_attachment(path: Path) -> Attachment:
    with explained(f"attach {path.name}"):
        size = path.stat().st_size
        if not path.is_file():
            raise StudioError(f"{path.name} is not a file. Attach files one by one.")
        if size > LARGEST_ATTACHMENT:
            raise StudioError(
                f"{path.name} is {over_by(size, LARGEST_ATTACHMENT)}, and the limit for an attachment is"
                f" {file_size(LARGEST_ATTACHMENT)}. Attach a smaller file."
            )
        return Attachment(path.name, path.read_bytes())


def document_text(name: str, data: bytes, target: Target) -> str | None:
    """The text of an Office file or PDF, if the target's agent can read those."""
    if target.provider_defaults or PurePath(name).suffix[1:].lower() in _READ_AS_THEY_ARE:
        return None
    from studio.documents.converter import as_text

    return as_text(name, data)


def attachment_prompt(attachment: Attachment, target: Target, most_tokens: int) -> tuple[str, str | None]:
    """What the model is told about an attachment, and a note for the author if that leaves out the content."""
    name, data = attachment.name, attachment.data
    text = document_text(name, data, target)
    if text is None and PurePath(name).suffix.lower() != ".pdf":  # Some PDFs are all ASCII.
        text = decode(data) if data else ""
    if text is not None and estimated_tokens(text) <= most_tokens:
        return f"The attached file {name}:\n{text}", None
    why = "cannot be read as text" if text is None else "is too long to show"
    return (
        f"The attached file {name} {why}. A script can open it by that name.",
        f"{name} {why}, so the model was told only its name. Scripts can still open it.",
    )
