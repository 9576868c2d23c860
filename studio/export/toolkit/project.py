"""A Microsoft 365 Agents Toolkit project: a new one, or the skills put into one that exists."""

import hashlib
import json
import posixpath
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from studio.errors import StudioError, explained
from studio.export.plan import Archive, Content, ExportPlan, Folder, entries_of, files_under, skill_folders
from studio.export.toolkit import manifests
from studio.package import Package
from studio.package.app import AGENT_MANIFEST, COLOUR_ICON, MANIFEST, App, combined_size
from studio.resources import RESOURCES
from studio.skill.export_record import EXPORT_RECORD, ExportRecord, read_export_record
from studio.skill.reader import litter_reason
from studio.targets import Limits
from studio.wording import file_size, over_by

APP_FOLDER, APP_ZIP = "appPackage", "appPackage.zip"

_SKILLS = f"{APP_FOLDER}/skills"
_FILLED_IN_BY_TOOLKIT = re.compile(rb"\$\{\{ *\w+ *\}\}|\$\[ *[a-zA-Z]+\(")
_FROM_THE_FORM = {
    MANIFEST: ("version", "developer", "name", "description"),
    AGENT_MANIFEST: ("name", "description", "instructions", "conversation_starters"),
}


def is_toolkit_project(folder: Path) -> bool:
    return (folder / APP_FOLDER / MANIFEST).is_file()


def plan_toolkit(app: App, limits: Limits, destination: Path, from_elsewhere: Collection[str]) -> ExportPlan:
    """Skills named in `from_elsewhere` stay in the project, though an earlier export put them there."""
    inside = (folder.parent for folder in (destination, *destination.parents) if folder.name == APP_FOLDER)
    if whole := next(filter(is_toolkit_project, inside), None):
        raise StudioError(f"{destination.name} is part of a Toolkit project. Choose the project itself: {whole}")
    earlier = read_export_record(destination)
    if is_toolkit_project(destination):
        staying = {f"{_SKILLS}/{name}" for name in from_elsewhere} - _folders_of(app).keys()
        return _plan_update(app, limits, destination, earlier, [path for path in earlier.folders if path in staying])
    own = app.own_files()
    project = {f"{APP_FOLDER}/{path}": data for path, data in own.items()} | _project_files(app)
    if in_the_way := next((path for path in project if (destination / path).exists()), None):
        raise StudioError(f"{destination} holds {in_the_way} but no {APP_FOLDER}/{MANIFEST}. Choose another folder.")
    folders = _folders_of(app)
    record = ExportRecord(tuple(folders), _form_values(app))
    archive = Archive({**own, **_skill_entries(app)}, limits.app_bytes)
    skills = skill_folders(destination, folders, earlier.folders)
    return ExportPlan(destination, {**project, **skills, APP_ZIP: archive, EXPORT_RECORD: record.to_bytes()})


def _project_files(app: App) -> dict[str, bytes]:
    steps = (RESOURCES / "toolkit" / "m365agents.yml").read_text(encoding="utf-8")
    name = json.dumps(app.manifest()["name"]["short"], ensure_ascii=False)  # A JSON string is a YAML string too.
    return {
        "m365agents.yml": steps.replace("AGENT_NAME", name).encode(),
        "env/.env.dev": f"TEAMSFX_ENV=dev\nAGENT_SCOPE=shared\nTEAMS_APP_ID={app.agent.id}\n".encode(),
    }


def _folders_of(app: App) -> dict[str, Package]:
    return {f"{_SKILLS}/{package.name}": package for package in app.packages}


def _skill_entries(app: App) -> dict[str, Content]:
    return {path: file for package in app.packages for path, file in entries_of(package, package.prefix).items()}


def _form_values(app: App) -> dict[str, Any]:
    written = {MANIFEST: app.manifest(), AGENT_MANIFEST: app.agent_manifest()}
    values = {name: {key: written[name].get(key) for key in keys} for name, keys in _FROM_THE_FORM.items()}
    return values | {COLOUR_ICON: hashlib.sha256(app.own_files()[COLOUR_ICON]).hexdigest()}


def _plan_update(app: App, limits: Limits, destination: Path, earlier: ExportRecord, staying: list[str]) -> ExportPlan:
    """Skills are added or replaced. In a project of ours, details that the author has since changed follow too."""
    earlier = replace(earlier, folders=tuple(path for path in earlier.folders if path not in staying))
    app_folder = destination / APP_FOLDER
    manifest = manifests.read_json(app_folder / MANIFEST)
    agent_path = manifests.agent_path(manifest, destination)
    agent = manifests.read_json(app_folder / agent_path)
    folders = _folders_of(app)
    skills = skill_folders(destination, folders, earlier.folders)
    manifests.list_skills(agent, _within_app(folders), _within_app(earlier.folders), limits)
    manifests.raise_version(agent)

    changed: dict[str, bytes] = {}
    now = _form_values(app) if earlier.agent and not staying else {}  # Else they are another workspace's.
    for name, document in ((MANIFEST, manifest), (AGENT_MANIFEST, agent)) if now else ():
        manifests.follow_form(document, earlier.agent.get(name), now[name])
    if now and now[COLOUR_ICON] != earlier.agent.get(COLOUR_ICON):
        changed[COLOUR_ICON] = app.own_files()[COLOUR_ICON]
    for path, document in ((MANIFEST, manifest), (agent_path, agent)):
        if document != manifests.read_json(app_folder / path):
            changed[path] = manifests.in_the_style_of(document, (app_folder / path).read_bytes())

    rest = _other_files(destination, skills) | changed
    archive, notes = _updated_archive(app, rest, agent, limits)
    outputs = {f"{APP_FOLDER}/{path}": data for path, data in changed.items()}
    stale_zip = {APP_ZIP: None} if earlier.folders or staying else {}
    record = ExportRecord((*staying, *folders), now or earlier.agent).to_bytes()
    return ExportPlan(
        destination,
        {**outputs, **skills, **({APP_ZIP: archive} if archive else stale_zip), EXPORT_RECORD: record},
        notes,
    )


def _within_app(paths: Iterable[str]) -> list[str]:
    return [path.removeprefix(f"{APP_FOLDER}/") for path in paths if path.startswith(f"{APP_FOLDER}/")]


def _other_files(project: Path, replaced: Mapping[str, Folder | None]) -> dict[str, bytes]:
    """What else the app package holds."""
    skipped = tuple(f"{path}/" for path in (*replaced, f"{APP_FOLDER}/build"))
    paths = [path for path in sorted(files_under(project, APP_FOLDER)) if not path.startswith(skipped)]
    wanted = [p for p in paths if not any(map(litter_reason, p.split("/"))) and not (project / p).is_symlink()]
    with explained(f"read {project}"):
        return {path.removeprefix(f"{APP_FOLDER}/"): (project / path).read_bytes() for path in wanted}


def _updated_archive(
    app: App, rest: dict[str, bytes], agent: dict[str, Any], limits: Limits
) -> tuple[Archive | None, list[str]]:
    listed = tuple(posixpath.normpath(entry["folder"]) + "/" for entry in agent["agent_skills"])
    rest = {path: data for path, data in rest.items() if path.startswith(listed) or not path.startswith("skills/")}
    files = sum(path.startswith(listed) for path in rest) + sum(len(package.files) for package in app.packages)
    if limits.agent_files and files > limits.agent_files:
        raise StudioError(
            f"With the project’s other skills there would be {files:,} files. An agent takes {limits.agent_files}."
        )
    if not any(_FILLED_IN_BY_TOOLKIT.search(data) for path, data in rest.items() if not path.startswith(listed)):
        order = list(app.own_files())  # As in a new project, so that exporting twice gives the same bytes.
        first = {path: rest[path] for path in order if path in rest}
        return Archive({**first, **rest, **_skill_entries(app)}, limits.app_bytes), []
    size = combined_size(rest, app.packages)
    if limits.app_bytes and size > limits.app_bytes:
        limit = file_size(limits.app_bytes)
        raise StudioError(
            f"With the project’s other files the app would be {over_by(size, limits.app_bytes)}. The limit is {limit}."
        )
    return None, ["This project has values that only the Toolkit can fill in, so build its zip with “atk package”."]
