"""The engine that runs models on this computer: llama.cpp's server, in a child process that never outlives the app.

It listens on loopback only, behind a random key.
"""

import asyncio
import multiprocessing
import os
import secrets
import signal
import threading
import time
from contextlib import suppress
from importlib.util import find_spec
from multiprocessing.connection import Connection
from pathlib import Path

import psutil

from studio.errors import StudioError, explained

CONTEXT_TOKENS = 16_384
_TOKENS_BETWEEN_CHECKS = 64  # A stopped request is noticed only between batches, and larger ones are no quicker.
_PROMPT_CACHE_MIB = 512
_STALLED_SECONDS = 60


class Engine:
    def __init__(self, file: Path) -> None:
        if not find_spec("xllamacpp"):
            raise StudioError("Models cannot run on this kind of computer. Choose a model at an address instead.")
        with explained(f"open {file}"), file.open("rb") as opened:
            if opened.read(4) != b"GGUF":
                raise StudioError(f"{file.name} is not a model that can run here. Choose a file of type .gguf.")
        self.file, self.key, self._address = file, secrets.token_urlsafe(32), ""
        # Spawning works in a frozen program too, and keeps the key off the command line.
        spawning = multiprocessing.get_context("spawn")
        self._from_child, to_parent = spawning.Pipe(duplex=False)
        self.process = spawning.Process(target=_serve, args=(str(file), self.key, to_parent), daemon=True)
        with explained("start the model"), to_parent:
            self.process.start()

    async def address(self) -> str:
        """The server's address, once the model has loaded. Cancelling the wait leaves it loading."""
        last_memory, changed = None, time.monotonic()
        try:
            while not self._address:
                if self._from_child.poll():
                    self._address = self._from_child.recv()
                elif (memory := psutil.Process(self.process.pid).memory_info()) != last_memory:
                    last_memory, changed = memory, time.monotonic()
                elif time.monotonic() - changed > _STALLED_SECONDS:
                    raise TimeoutError  # On Windows, llama.cpp can hang after it fails to load a model.
                await asyncio.sleep(0 if self._address else 0.02)
        except (EOFError, OSError, psutil.Error) as error:
            self.stop()
            raise StudioError(
                f"{self.file.name} could not be started. The file may be damaged, or the computer short of memory."
                " Close other programs and try again, or choose another model."
            ) from error
        return self._address

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self._from_child.close()


# A model takes gigabytes, so the whole app shares one.
_running: Engine | None = None
_changing = threading.RLock()


def engine_for(file: Path) -> Engine:
    global _running
    with _changing:
        if not (_running and _running.file == file and _running.process.is_alive()):
            stop_engine()
            _running = Engine(file)
        return _running


def stop_engine() -> None:
    """Stops the engine to give its memory back. The next message starts it again."""
    global _running
    with _changing:
        if _running:
            _running.stop()
        _running = None


def _serve(file: str, key: str, to_parent: Connection) -> None:
    watcher = threading.Thread(target=_end_with_parent, daemon=True)
    watcher.start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent to handle.
    for stream in (1, 2):
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    # Threads that spin while they wait are many times slower as soon as another program wants a core.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

    import xllamacpp  # type: ignore[import-untyped]

    settings = xllamacpp.CommonParams()
    settings.model.path = file
    # The weights are copied into a layout for this processor, so a mapped file would hold them a second time.
    settings.load_mode = xllamacpp.llama_load_mode.LLAMA_LOAD_MODE_NONE
    settings.hostnames, settings.port, settings.api_keys = ["127.0.0.1"], 0, [key]
    settings.ui = settings.endpoint_slots = settings.cors_credentials = False
    settings.cors_origins = "localhost"
    settings.n_ctx, settings.ctx_shift = CONTEXT_TOKENS, False  # Shifting would drop the start of a prompt unsaid.
    settings.n_batch = settings.n_ubatch = _TOKENS_BETWEEN_CHECKS
    settings.cache_ram_mib = _PROMPT_CACHE_MIB
    settings.slot_prompt_similarity = 0.9  # By default, a shared opening stops it looking for a better cached prompt.
    settings.enable_reasoning, settings.default_template_kwargs = 0, {"enable_thinking": "false"}
    server = xllamacpp.Server(settings)
    to_parent.send(server.listening_address)
    watcher.join()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
    psutil.Process().kill()  # On Windows an exit runs llama.cpp's clean-up, which can hang.
