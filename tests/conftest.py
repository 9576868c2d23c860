import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from studio.resources import RESOURCES
from tests.support.model_server import ModelServer

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"  # Never the developer's own keyring.

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """History, preferences and the trash go to a folder of the test's own."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("SKILL_STUDIO_DATA", str(home / "data"))
    monkeypatch.setenv("XDG_DATA_HOME", str(home))
    monkeypatch.delenv("SKILL_STUDIO_API_KEY", raising=False)
    return home


def _folder_named_by(variable):
    if not os.environ.get(variable):
        pytest.skip(f"{variable} is not set")
    return Path(os.environ[variable]).resolve()


@pytest.fixture(scope="session")
def shared():
    return _folder_named_by("SKILL_STUDIO_SHARED")


@pytest.fixture(scope="session")
def schemas():
    return _folder_named_by("SKILL_STUDIO_SCHEMAS")


@pytest.fixture
def search_model(private_home, monkeypatch):
    """The real search model, as if it had been downloaded. It is loaded once for all tests."""
    folder = _folder_named_by("SKILL_STUDIO_SEARCH_MODEL")
    monkeypatch.setattr("studio.passages.search_model.model_folder", lambda: folder)
    return folder


@pytest.fixture
def finance(shared):
    return shared / "corpus/knowledge-work-plugins/finance"


@pytest.fixture
def example(tmp_path):
    return shutil.copytree(RESOURCES / "example", tmp_path / "people")


@pytest.fixture
def server():
    with ModelServer() as running:
        yield running
