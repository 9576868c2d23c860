"""Turns texts into vectors that are close where the texts mean the same, in one language or across two.

The model is a six-layer XLM-RoBERTa, run with NumPy from its publisher's own weights. ONNX Runtime would be quicker,
but its builds report their use to Microsoft unless told not to, and it would add 70 MB to the app.
"""

import json
import os
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sentencepiece import SentencePieceProcessor
from threadpoolctl import threadpool_limits

from studio.documents.text import whole_characters
from studio.progress import Progress, silently

Vectors = NDArray[np.float32]

WIDTH = 384
_LAYERS, _HEADS = 6, 12
_START, _END, _UNKNOWN, _FIRST_POSITION = 0, 2, 3, 2
_MOST_TOKENS, _BATCH_TOKENS = 512, 512
_WORD_TABLE = "embeddings.word_embeddings.weight"


class Encoder:
    """The search model, loaded. Several threads may use it at once."""

    def __init__(self, weights: Path, vocabulary: Path) -> None:
        self._pieces = SentencePieceProcessor(model_proto=vocabulary.read_bytes())
        tensors = dict(_tensors(weights))
        self._word_table = tensors.pop(_WORD_TABLE)  # Nine tenths of the file, of which a text needs a few rows.
        self._weights = {name: _widened(tensor) for name, tensor in tensors.items()}
        threadpool_limits(max((os.cpu_count() or 1) // 2, 1), "blas")  # The window needs a core too.

    def encode(self, texts: Sequence[str], progress: Progress = silently, most_tokens: int = _MOST_TOKENS) -> Vectors:
        """A row of length 1 for each text, so that the product of two rows is their similarity.

        The time goes by the number of tokens, of which a word makes one or two. Those past `most_tokens` are not read.
        """
        vectors = np.empty((len(texts), WIDTH), np.float32)
        batch: list[list[int]] = []
        for done, text in enumerate(texts, 1):
            pieces = self._pieces.encode(whole_characters(text))[: min(most_tokens, _MOST_TOKENS) - 2]
            batch.append([_START, *(piece + 1 if piece else _UNKNOWN for piece in pieces), _END])
            if done == len(texts) or sum(map(len, batch)) >= _BATCH_TOKENS:
                progress("Reading for meaning", done - len(batch), len(texts))
                vectors[done - len(batch) : done] = self._encoded(batch)
                batch = []
        return vectors

    def _encoded(self, texts: list[list[int]]) -> Vectors:
        """The texts' tokens go through the layers as one matrix. Only attention takes each text by itself."""
        bounds = list(accumulate(map(len, texts), initial=0))
        positions = np.concatenate([np.arange(len(tokens)) for tokens in texts]) + _FIRST_POSITION
        state = _widened(self._word_table[np.concatenate(texts)])
        state += self._weights["embeddings.position_embeddings.weight"][positions]
        state = self._normed("embeddings", state + self._weights["embeddings.token_type_embeddings.weight"][0])
        for number in range(_LAYERS):
            layer = f"encoder.layer.{number}"
            parts = [self._dense(f"{layer}.attention.self.{part}", state) for part in ("query", "key", "value")]
            mixed = np.concatenate([_attended(*(part[a:b] for part in parts)) for a, b in pairwise(bounds)])
            if number == _LAYERS - 1:  # A text's vector is that of its first token.
                state, mixed = state[bounds[:-1]], mixed[bounds[:-1]]
            state = self._added(f"{layer}.attention.output", state, mixed)
            state = self._added(f"{layer}.output", state, _gelu(self._dense(f"{layer}.intermediate.dense", state)))
        return np.asarray(state / np.linalg.norm(state, axis=1, keepdims=True))

    def _dense(self, name: str, state: Vectors) -> Vectors:
        return state @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _added(self, name: str, state: Vectors, change: Vectors) -> Vectors:
        return self._normed(name, state + self._dense(f"{name}.dense", change))

    def _normed(self, name: str, state: Vectors) -> Vectors:
        state -= state.mean(axis=1, keepdims=True)
        state /= np.sqrt((state * state).mean(axis=1, keepdims=True) + 1e-12)
        state *= self._weights[f"{name}.LayerNorm.weight"]
        state += self._weights[f"{name}.LayerNorm.bias"]
        return state


def _attended(*parts: Vectors) -> Vectors:
    query, key, value = (part.reshape(len(part), _HEADS, -1).swapaxes(0, 1) for part in parts)
    shares = (query * (WIDTH // _HEADS) ** -0.5) @ key.swapaxes(1, 2)
    shares -= shares.max(axis=2, keepdims=True)
    np.exp(shares, out=shares)
    return np.asarray(shares @ value / shares.sum(axis=2, keepdims=True)).swapaxes(0, 1).reshape(-1, WIDTH)


def _gelu(state: Vectors) -> Vectors:
    """In its usual form with tanh, since NumPy has no error function."""
    return np.asarray(0.5 * state * (1 + np.tanh(state * (0.7978846 + 0.03567741 * state * state))), np.float32)


def _tensors(file: Path) -> Iterator[tuple[str, NDArray[np.uint16]]]:
    """The bfloat16 tensors of a safetensors file, mapped and not read. That library cannot give them to NumPy."""
    data = np.memmap(file, np.uint8, "r")
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    for name, entry in json.loads(data[8:start].tobytes()).items():
        if name != "__metadata__":
            first, last = entry["data_offsets"]
            yield name, np.asarray(data[start + first : start + last]).view("<u2").reshape(entry["shape"])


def _widened(tensor: NDArray[np.uint16]) -> Vectors:
    """A bfloat16 is the upper half of a float32."""
    return (tensor.astype(np.uint32) << 16).view(np.float32)
