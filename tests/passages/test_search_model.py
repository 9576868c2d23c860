import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from studio.errors import StudioError
from studio.passages import search_model as model
from tests.support.commands import command


def test_the_model_comes_from_a_folder_that_really_holds_it(search_model, tmp_path, monkeypatch):
    monkeypatch.setattr(model, "model_folder", lambda: tmp_path / "installed")
    (tmp_path / "sentencepiece.bpe.model").write_bytes(bytes(5_069_051))
    with pytest.raises(StudioError, match="does not hold the search model"):
        model.copy_search_model(tmp_path)
    assert model.load_encoder() is None
    model.copy_search_model(search_model)
    assert model.has_search_model()


def test_a_text_has_one_vector_whatever_is_encoded_with_it(search_model):
    encoder, text = model.load_encoder(), "Unused holiday lapses in March."
    alone, (_, among, _) = encoder.encode([text])[0], encoder.encode(["", text, "Long. \ud800" * 400])
    assert alone @ among == pytest.approx(1, abs=1e-4)


def test_the_model_is_downloaded_only_when_asked_and_only_once(search_model, example, tmp_path, monkeypatch, capsys):
    asked = []

    class Hub(SimpleHTTPRequestHandler):
        def translate_path(self, path):
            asked.append(path)
            return str(search_model / path.removeprefix(f"/{model.SOURCE}/resolve/{model.REVISION}/"))

        def log_message(self, *_):
            pass

    monkeypatch.setattr(model, "model_folder", lambda: tmp_path / "installed")
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server_port}")
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        assert (command(capsys, "find", example, "Resturlaub").out, asked) == ("No passage was found.\n", [])
        assert command(capsys, "find", example, "Resturlaub", "--download").out.startswith("annual-leave")
        model.download_search_model()
        hub.shutdown()
    assert len(asked) == 2
