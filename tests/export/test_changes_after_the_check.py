"""Only what was checked is handed on."""

import os

import pytest

from studio.agent.models import Endpoint
from studio.agent.setup import Setup, hold_back_if_private
from studio.errors import StudioError
from studio.export import prepare_handover, write_export
from studio.export.code import LANGUAGES, plan_code
from studio.export.install import plan_install, write_install
from studio.export.mcp.catalogue import Catalogue
from studio.export.mcp.disk_cache import SkillsOnDisk
from studio.package.content import shipped_content
from studio.skill.workspace import open_workspace
from tests.support.skills import tree, write_skill

CLEAN, CARD = b"Pay by card: ask the help desk..\n", b"Pay by card: 4539 1488 0343 6467\n"
URI = "skill://leave/pay.md"


def saved_again(root):
    (root / "leave/pay.md").write_bytes(b"New. " + CARD)


def with_same_size_and_time(root):
    status = (path := root / "leave/pay.md").stat()
    path.write_bytes(CARD)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert path.stat().st_size == status.st_size


def left_out(root):
    (root / "skill-studio.yaml").write_text("skills: {leave: {left_out: [pay.md]}}")


def folders(export, out):
    plan = export.plan(out)
    return lambda: write_export(export, plan)


def code(export, out):
    plan = plan_code(export, LANGUAGES["python"], out)
    return lambda: write_export(export, plan)


def install(export, out):
    plan = plan_install(export, out)
    return lambda: write_install(plan)


@pytest.fixture
def root(tmp_path):
    return write_skill(tmp_path / "hr", files={"pay.md": CLEAN}).parent


@pytest.mark.parametrize("change", [saved_again, with_same_size_and_time, left_out])
@pytest.mark.parametrize("plan", [folders, code, install])
def test_nothing_is_written_and_the_next_check_sees_the_change(root, tmp_path, plan, change):
    export = prepare_handover(open_workspace(root))
    assert not export.report.blocking()
    change(root)
    with pytest.raises(StudioError, match="since it was checked"):
        plan(export, tmp_path / "out")()
    assert not tree(tmp_path / "out")
    again = prepare_handover(open_workspace(root))
    assert again.report.blocking() or not again.packages[0].companions


def test_a_change_to_the_agent_s_details_is_not_missed(root, tmp_path):
    write = folders(prepare_handover(open_workspace(root)), tmp_path / "out")
    (root / "skill-studio.yaml").write_text("agent: {name: People}")
    with pytest.raises(StudioError, match=r"skill-studio\.yaml has changed"):
        write()


@pytest.mark.parametrize("change", [saved_again, with_same_size_and_time, left_out])
def test_the_server_checks_again(root, change):
    on_disk = SkillsOnDisk(root)
    catalogue = Catalogue(on_disk.current, still_stands=on_disk.still_stands)
    assert catalogue.read(URI) == CLEAN
    change(root)
    assert catalogue.read(URI) is None
    (root / "skill-studio.yaml").unlink(missing_ok=True)
    (root / "leave/pay.md").write_bytes(b"Ask.")
    assert catalogue.read(URI) == b"Ask."


@pytest.mark.parametrize("change", [saved_again, with_same_size_and_time, left_out])
def test_a_hosted_model_gets_nothing_unchecked(root, change):
    export = prepare_handover(open_workspace(root))
    setup = Setup(export.packages, export.target, Endpoint("any", "https://models.example.com/v1"))
    hold_back_if_private(setup)
    change(root)
    with pytest.raises(StudioError, match="changed"):  # noqa: PT012
        hold_back_if_private(setup)
        shipped_content(export.packages[0].companions[0])
