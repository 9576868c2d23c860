"""Packages written to a temporary folder, where the real `SkillsProvider` finds them as it would after an export."""

import shutil
import tempfile
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from agent_framework import SkillScriptRunner, SkillsProvider

from studio.errors import explained
from studio.package import Package
from studio.package.content import shipped_content
from studio.skill.model import SkillFile
from studio.store.temporary import own_prefix, remove_what_crashes_left
from studio.targets import Target


class Stage:
    """Only files that changed are written again. Use one stage from one thread at a time."""

    def __init__(self) -> None:
        remove_what_crashes_left()
        self.root = Path(tempfile.mkdtemp(prefix=own_prefix())).resolve()
        self.close = weakref.finalize(self, shutil.rmtree, self.root, ignore_errors=True)
        self._slots: dict[Path, int] = {}
        self._written: dict[Path, SkillFile] = {}

    def folder_of(self, package: Package) -> Path:
        """Each skill has a slot of its own, because two may share a name."""
        return self.root / str(self._slots.setdefault(package.skill.folder, len(self._slots))) / package.name

    def update(self, packages: Sequence[Package]) -> None:
        wanted = {self.folder_of(package) / file.path: file for package in packages for file in package.files}
        with explained("prepare the skills for the agent"):
            for path in self._written.keys() - wanted.keys():
                path.unlink(missing_ok=True)
                del self._written[path]
            for path, file in wanted.items():
                if self._written.get(path) != file:
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_bytes(shipped_content(file))
                    self._written[path] = file

    def provider(
        self, packages: Sequence[Package], target: Target, runner: SkillScriptRunner | None = None
    ) -> SkillsProvider:
        self.update(packages)
        folders = [self.folder_of(package) for package in packages]
        return SkillsProvider.from_paths(folders, script_runner=runner, **_visibility(packages, target))


def _visibility(packages: Sequence[Package], target: Target) -> dict[str, Any]:
    """What the target's agent can see. One that can run code sees every type that it takes, at any allowed depth."""
    if target.provider_defaults:
        return {}
    files = [file for package in packages for file in package.companions]
    resources = target.resource_types or {file.suffix for file in files} - set(target.script_types)
    deepest = target.limits.depth or max((file.path.count("/") for file in files), default=0)
    return {
        "resource_extensions": tuple(f".{suffix}" if suffix else "" for suffix in resources),
        "script_extensions": tuple(f".{suffix}" for suffix in target.script_types),
        "search_depth": deepest + 1,  # The provider counts the skill's own folder.
    }
