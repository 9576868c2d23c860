import pytest

from studio.errors import StudioError
from studio.passages import search_model as model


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
