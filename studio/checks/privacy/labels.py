"""The sensitivity labels that would ship. They are listed for the author, and are never a finding."""

from studio.documents.sensitivity_labels import sensitivity_label
from studio.package import Package
from studio.package.content import PLAIN_TEXT_TYPES, once_per_version
from studio.skill.model import SkillFile


def sensitivity_labels(package: Package) -> dict[str, str]:
    """By path, for the files that have one."""
    return {file.path: label for file in package.companions if (label := _label_of(file))}


@once_per_version
def _label_of(file: SkillFile) -> str | None:
    return None if file.suffix in PLAIN_TEXT_TYPES else sensitivity_label(file.read())
