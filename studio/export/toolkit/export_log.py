"""Which skill each folder in a Toolkit project was exported from.

Kept on this computer and not in the project, which goes to other people and should be the same wherever it is made.
"""

from collections.abc import Collection, Mapping
from pathlib import Path

from studio.skill.workspace import is_skill_folder
from studio.store.folders import data_folder
from studio.store.preferences import Preferences


def _store() -> Preferences:
    return Preferences(data_folder() / "exports.json")


def remember_sources(project: Path, sources: Mapping[str, Path]) -> None:
    known = _store().get(str(project), dict[str, str]())
    _store().set(**{str(project): known | {name: str(folder) for name, folder in sources.items()}})


def exported_from_elsewhere(project: Path, these: Collection[Path]) -> set[str]:
    """Skills that are not among `these` but still exist, so were neither renamed, unticked nor deleted."""
    known = _store().get(str(project), dict[str, str]())
    return {name for name, folder in known.items() if Path(folder) not in these and is_skill_folder(Path(folder))}
