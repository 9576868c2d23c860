import base64
import io
import json
import socket
import tarfile
import threading
import zipfile
from contextlib import contextmanager

import pytest
import uvicorn
from mcp import MCPError, types
from mcp.extensions.skills.server import Skills
from mcp.server import MCPServer, Server

from studio.errors import StudioError
from studio.export.mcp.entries import digest_of
from studio.importer.mcp import connection, download, import_from_server, list_server_skills
from studio.progress import Cancelled
from studio.skill.lifecycle import renamed
from studio.skill.saving import save_skill
from tests.support.exports import export_to
from tests.support.mcp import shared_over_http
from tests.support.skills import findings, skill_text, tree, write_skill

SKILL = skill_text(body="Read [the table](references/a%20b.md).\n").encode()


@contextmanager
def running(server):
    """Someone else's server, with the SDK's defaults."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        web = uvicorn.Server(uvicorn.Config(server.streamable_http_app(), log_config=None, ws="none"))
        thread = threading.Thread(target=web.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        finally:
            web.should_exit = True
            thread.join()


def offering(resources, index=None, **entry):
    """A server with an index and nothing else: it does not even list its files."""
    index = index or json.dumps({"skills": [{"name": "leave", "description": "d", **entry}]})
    resources = {"skill://index.json": index.encode(), **resources}

    async def read(context, params):
        if params.uri not in resources:
            raise MCPError(code=types.INVALID_PARAMS, message="Unknown")
        blob = base64.b64encode(resources[params.uri]).decode()
        return types.ReadResourceResult(contents=[types.BlobResourceContents(uri=params.uri, blob=blob)])

    return running(Server("other", on_read_resource=read))


def offering_archive(data, digest=None):
    return offering(
        {"skill://leave.bin": data}, type="archive", url="skill://leave.bin", digest=digest or digest_of(data)
    )


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for path, data in files.items():
            archive.writestr(path, data)
    return buffer.getvalue()


def tarred(files):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        for path, data in files.items():
            member = tarfile.TarInfo(path)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


def skill_files(folder):
    return {path: data for path, data in tree(folder).items() if "/" in path}


@pytest.mark.parametrize("archives", [False, True])
def test_serve_then_import_gives_identical_files(example, tmp_path, archives):
    files = {"assets/all.bin": bytes(range(256)), "references/Été 50% #1.csv": "a;b\r\n1;2\r\n", "empty.txt": ""}
    write_skill(example, "awkward", files=files)
    write_skill(example, "index-only", more="metadata:\n  version: 1.10\n", files={"unmentioned.md": "x"})
    with shared_over_http(example, archives) as address:
        imported = import_from_server(address, tmp_path / "in")
    shipped = {path: data for path, data in skill_files(example).items() if "/evals/" not in path}
    assert skill_files(tmp_path / "in") == shipped
    assert len(imported.skills) == 5


def test_the_finance_skills_come_back_identical(finance, tmp_path):
    with shared_over_http(finance) as address:
        assert import_from_server(address, tmp_path / "in").notes == ()
    assert tree(tmp_path / "in") == skill_files(finance)


def test_listing_then_choosing(example, tmp_path):
    with shared_over_http(example) as address:
        offered = list_server_skills(address)
        import_from_server(address, tmp_path / "in", ["parental-leave"])
        with pytest.raises(StudioError, match=r"no skill called pay\. It has annual-leave"):
            import_from_server(address, tmp_path / "in", ["pay"])
    assert [skill.name for skill in offered] == ["annual-leave", "parental-leave", "travel-expenses"]
    assert list(tree(tmp_path / "in")) == ["parental-leave/SKILL.md"]


def test_from_the_sdks_own_server_which_has_no_index(tmp_path):
    write_skill(tmp_path / "theirs", files={"references/long.md": "A line.\n" * 200_000})
    with running(MCPServer("theirs", extensions=[Skills(tmp_path / "theirs")])) as address:
        import_from_server(address, tmp_path / "in")
    assert tree(tmp_path / "in") == tree(tmp_path / "theirs")


def test_files_that_are_only_mentioned_are_found(tmp_path):
    files = {
        "SKILL.md": SKILL,
        "references/a%20b.md": b"See `c.csv`, `gone.md` and `../../x.md`.",
        "references/c.csv": b"1",
    }
    resources = {f"skill://leave/{path}": data for path, data in files.items()}
    with offering(resources, type="skill-md", url="skill://leave/SKILL.md") as address:
        notes = import_from_server(address, tmp_path).notes
    assert sorted(tree(tmp_path / "leave")) == ["SKILL.md", "references/a b.md", "references/c.csv"]
    assert [note.kind for note in notes] == ["unchecked"]


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_archives_of_either_kind_stay_inside_the_skill(tmp_path, pack):
    with offering_archive(pack({"leave/SKILL.md": SKILL, "leave/a.md": b"a", "../out.md": b"x"})) as address:
        notes = import_from_server(address, tmp_path / "in").notes
    assert tree(tmp_path) == {"in/leave/SKILL.md": SKILL, "in/leave/a.md": b"a"}
    assert "leads outside" in notes[0].message


@pytest.mark.parametrize(
    ("server", "message"),
    [
        (lambda: offering_archive(zipped({"SKILL.md": SKILL}), digest_of(b"other")), "does not match"),
        (lambda: offering({"s://l": SKILL}, type="skill-md", url="s://l", digest=digest_of(b"")), "does not match"),
        (lambda: offering({}, type="skill-md", url="skill://leave/SKILL.md"), "did not send it"),
        (lambda: offering_archive(b"not an archive"), "not a zip or tar"),
        (lambda: offering_archive(zipped(dict.fromkeys(map(str, range(10_001)), b""))), "10,000"),
        (lambda: offering({}, index="[1"), "list of skills is damaged"),
        (lambda: running(MCPServer("no skills")), "offers no skills"),
    ],
)
def test_a_bad_answer_writes_nothing(tmp_path, server, message):
    with server() as address, pytest.raises(StudioError, match=message):
        import_from_server(address, tmp_path)
    assert tree(tmp_path) == {}


@pytest.mark.parametrize(("module", "limit"), [(connection, "LARGEST_ANSWER"), (download, "LARGEST_UNPACKED")])
def test_the_size_limit_holds_for_loose_files(tmp_path, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 5000)
    resources = {"skill://leave/SKILL.md": SKILL, "skill://leave/references/a%20b.md": b"x" * 6000}
    server = offering(resources, type="skill-md", url="skill://leave/SKILL.md")
    with server as address, pytest.raises(StudioError, match="which is the limit"):
        import_from_server(address, tmp_path)


def test_a_script_holds_back_export_until_it_is_accepted(tmp_path):
    write_skill(tmp_path / "theirs", files={"scripts/sum.py": "print(1)\n", "references/a.md": "a"})
    into = tmp_path / "in"
    with shared_over_http(tmp_path / "theirs") as address:
        imported = import_from_server(address, into)
    assert [note.kind for note in imported.notes] == ["script"]

    [skill] = imported.skills
    moved = renamed(skill, "holiday").with_files({"scripts/sum.py": None, "scripts/add.py": b"print(1)\n"})
    skill = save_skill(skill, moved.with_files({"scripts/mine.py": b"print(2)\n"}), into).on_disk
    [finding] = [finding for finding in findings(skill.folder) if finding.severity == "review"]
    assert (finding.rule, finding.file) == ("server-script", "scripts/add.py")
    with pytest.raises(StudioError, match="came from an MCP server"):
        export_to(into, tmp_path / "out")

    save_skill(skill, skill.with_dismissed(finding.key), into)
    export_to(into, tmp_path / "out", "spec")
    assert tree(tmp_path / "out/holiday") == tree(into / "holiday")


def test_a_token_comes_from_an_argument_or_the_environment(example, monkeypatch):
    token = "a-token-for-this-test"
    monkeypatch.setenv("SKILL_STUDIO_SERVE_TOKEN", token)
    with shared_over_http(example, token=token) as address:
        with pytest.raises(StudioError, match="needs a token"):
            list_server_skills(address)
        with pytest.raises(StudioError, match="refused the token"):
            list_server_skills(address, "wrong")
        monkeypatch.setenv(connection.TOKEN_VARIABLE, token)
        assert len(list_server_skills(address)) == 3


def test_wrong_addresses_are_explained_without_their_secrets(example):
    with pytest.raises(StudioError, match="starts with https"):
        list_server_skills("skills")
    with shared_over_http(example) as address, pytest.raises(StudioError, match="most end in /mcp") as refusal:
        list_server_skills(address.replace("/mcp", "/other?key=secret"))
    assert "secret" not in str(refusal.value)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(StudioError, match="Could not reach"):
            list_server_skills(f"http://127.0.0.1:{closed.getsockname()[1]}/mcp")


def test_waiting_for_a_silent_server_can_be_cancelled():
    def cancel(doing, done, total):
        raise Cancelled

    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(Cancelled):
        list_server_skills(f"http://127.0.0.1:{silent.getsockname()[1]}/mcp", progress=cancel)
