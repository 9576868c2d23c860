import asyncio
import hashlib
import io
import json
import shutil
import zipfile

import pytest

from studio.agent.sandbox import pyodide
from studio.agent.sandbox.runner import download_notice, run_script
from studio.progress import Cancelled, silently
from tests.support.commands import command
from tests.support.model_server import run
from tests.support.scripts import package_with, run_in
from tests.support.systems import needs_deno

pytestmark = needs_deno


def section(number, content):
    return bytes([number, len(content)]) + content


# A WebAssembly shared library whose one function, answer(), returns 42.
COMPILED = b"\0asm\1\0\0\0" + b"".join(
    [
        section(0, b"\x08dylink.0" + section(1, bytes(4))),
        section(1, b"\1\x60\0\1\x7f"),
        section(3, b"\1\0"),
        section(7, b"\1\6answer\0\0"),
        section(10, b"\1\4\0\x41\x2a\x0b"),
    ]
)
CALLS_IT = "import ctypes, units; VALUE = f'{ctypes.CDLL(__path__[0] + \"/core.so\").answer()} {units.NAME}'"


def wheel(name, files):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for path, content in {**files, f"{name}-1.dist-info/METADATA": f"Name: {name}\nVersion: 1\n"}.items():
            archive.writestr(path, content)
    return data.getvalue()


@pytest.fixture
def builds(tmp_path, monkeypatch, site):
    """A copy of the runtime whose list of builds has two more, which the site serves."""
    pyodide.make_ready(silently)
    originals = [pyodide.pyodide_folder(), pyodide.snapshot_folder()]
    monkeypatch.setenv("SKILL_STUDIO_CACHE", str(tmp_path / "cache, Zoë"))
    for folder in originals:
        shutil.copytree(folder, pyodide.cache_folder() / folder.name)
    lock = pyodide.lock()
    for name, files, depends in [
        ("sums", {"sums/__init__.py": CALLS_IT, "sums/core.so": COMPILED}, ["units"]),
        ("units", {"units.py": "NAME = 'days'"}, []),
    ]:
        file_name = f"{name}-1-py3-none-any.whl"
        site.files[file_name] = wheel(name, files)
        own = {"name": name, "file_name": file_name, "imports": [name], "depends": depends}
        own["sha256"] = hashlib.sha256(site.files[file_name]).hexdigest()
        lock["packages"][name] = lock["packages"]["pillow"] | own
    (pyodide.pyodide_folder() / "pyodide-lock.json").write_text(json.dumps(lock))


def test_a_compiled_package_is_fetched_once_with_what_it_depends_on(tmp_path, site, builds):
    files = {"scripts/a.py": "import helper", "scripts/helper.py": "import sums; print(sums.VALUE)"}
    package = package_with(tmp_path, files)
    assert "first download sums." in download_notice(package, "scripts/a.py")
    assert site.connections == 0
    heard = []
    for _ in range(2):
        result = asyncio.run(run_script(package, "scripts/a.py", None, {}, lambda *step: heard.append(step)))
        assert result.output == "42 days"
    size = len(site.files["sums-1-py3-none-any.whl"])
    assert ("Downloading sums", size, size) in heard
    assert site.connections == 2
    assert download_notice(package, "scripts/a.py") is None


def test_an_altered_download_is_not_kept(tmp_path, site, builds):
    site.files["units-1-py3-none-any.whl"] = wheel("units", {"units.py": "NAME = 'altered'"})
    assert "damaged or altered" in run_in(tmp_path, "a.py", "import units").output
    assert not list(pyodide.cache_folder().rglob("*.whl"))


def test_a_failed_download_stops_only_a_script_that_cannot_do_without(tmp_path):
    assert "numpy, which could not be downloaded" in run_in(tmp_path, "a.py", "import numpy").output
    optional = "try:\n    import numpy\nexcept ImportError:\n    print('without')"
    assert run_in(tmp_path, "a.py", optional).output == "without"


def test_a_download_can_be_cancelled(tmp_path, builds):
    def stop(doing, done, total):
        if done:
            raise Cancelled

    with pytest.raises(Cancelled):
        run_in(tmp_path, "a.py", "import units", progress=stop)
    assert not list(pyodide.cache_folder().rglob("*.whl"))


def test_a_damaged_runtime_is_not_blamed_on_the_script(tmp_path, builds):
    (pyodide.snapshot_folder() / "memory").write_bytes(bytes(100))
    assert "did not start" in run_in(tmp_path, "a.py", "print(1)").output


def test_the_first_python_script_says_what_it_will_download(tmp_path, monkeypatch):
    monkeypatch.setenv("SKILL_STUDIO_CACHE", str(tmp_path / "cache"))
    package = package_with(tmp_path, {"a.py": "import csv, openpyxl, pandas", "b.js": ""})
    assert "download Python (about 14 MB) and pandas (about 12 MB)." in download_notice(package, "a.py")
    assert download_notice(package, "b.js") is None


def test_the_command_line_says_what_it_downloads(capsys, tmp_path, server):
    folder = package_with(tmp_path, {"scripts/a.py": "import pandas"}).skill.folder
    server.script(run("leave", "scripts/a.py"), "It failed.")
    ran = command(
        capsys, "chat", folder, "--message", "Go", "--allow-scripts", "--model", "m", "--base-url", server.url
    )
    assert "pandas (about 12 MB)" in ran.err


def test_python_that_cannot_be_fetched_leaves_nothing(tmp_path, monkeypatch, site):
    monkeypatch.setenv("SKILL_STUDIO_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("NPM_CONFIG_REGISTRY", site.address)
    assert "Could not download Python" in run_in(tmp_path, "a.py", "print(1)").output
    assert site.connections
    assert not list(pyodide.cache_folder().iterdir())
