"""Runs inside Pyodide, and makes it treat a script as `python SCRIPT ARGUMENTS` would."""

import atexit
import errno
import gc
import importlib
import os
import random
import sys
import traceback
import types
from collections.abc import Awaitable, Callable
from contextlib import suppress

from pyodide.ffi import run_sync


def run(
    home: str,
    script: str,
    arguments: list[str],
    report_lack: Callable[[str], None],
    finish: Callable[[int], Awaitable[None]],
) -> None:
    path = f"{home}/{script}"
    _start_afresh(home, os.path.dirname(path))
    sys.argv = [script, *arguments]
    os._exit = lambda status: run_sync(finish(status))
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    main.__file__ = path
    status = 0
    try:
        with open(path, "rb") as source:
            code = compile(source.read(), path, "exec", dont_inherit=True)
        exec(code, vars(main))
    except SystemExit as leaving:
        status = _status_of(leaving)
        if status and (lack := _lack_behind(leaving)):
            report_lack(lack)
    except BaseException as error:
        status = 1
        traceback.print_exception(error.with_traceback(error.__traceback__.tb_next))
        if lack := _lack_behind(error):
            report_lack(lack)
    _shut_down(main)
    run_sync(finish(status))


def _start_afresh(home: str, folder: str) -> None:
    """Undo what the saved interpreter holds that a new one would not."""
    random.seed()
    importlib.invalidate_caches()
    for name in ("_", "LOGNAME", "PWD", "PYTHONINSPECT"):
        os.environ.pop(name, None)
    os.environ.update(HOME=home, USER="user", LANG="C.UTF-8", MPLBACKEND="Agg", MPLCONFIGDIR="/home/pyodide")
    os.chdir(home)
    sys.dont_write_bytecode = True
    sys.path[:] = [folder, *filter(None, sys.path)]
    siblings = {name.removesuffix(".py") for name in os.listdir(folder) if name.endswith(".py")}
    for name in siblings - {"os", "sys", "io", "abc", "codecs", "site", "stat", "time"}:  # These always load first.
        sys.modules.pop(name, None)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(line_buffering=True)
    os.system = _no_programs
    sys.addaudithook(_refuse_network)


def _no_programs(command: str) -> int:
    raise OSError(errno.ENOTSUP, "emscripten does not support processes.")


def _refuse_network(event: str, _details: object) -> None:
    """The engine has no network. Emscripten's pretend sockets would hang or fail obscurely."""
    if event in ("socket.connect", "socket.bind", "socket.sendto", "socket.getaddrinfo", "urllib.Request"):
        raise OSError(errno.ENETUNREACH, "Network is unreachable")


def _status_of(leaving: SystemExit) -> int:
    if leaving.code is None or isinstance(leaving.code, int):
        return (leaving.code or 0) % 256
    print(leaving.code, file=sys.stderr)
    return 1


def _lack_behind(error: BaseException | None) -> str | None:
    while error:
        if isinstance(error, ModuleNotFoundError) and error.name and error.name.split(".")[0] not in sys.modules:
            return "programs" if error.name == "_multiprocessing" else f"package {error.name}"
        if isinstance(error, MemoryError):
            return "memory"
        if isinstance(error, OSError) and error.errno == errno.ENETUNREACH:
            return "network"
        if isinstance(error, OSError) and "does not support processes" in str(error):
            return "programs"
        if isinstance(error, RuntimeError) and "can't start new thread" in str(error):
            return "threads"
        error = error.__context__
    return None


def _shut_down(main: types.ModuleType) -> None:
    """Files that a script never closed are written out, as they are when Python exits."""
    atexit._run_exitfuncs()
    for stream in (sys.stdout, sys.stderr):
        with suppress(ValueError, AttributeError):
            stream.flush()
    for name in reversed(list(vars(main))):
        vars(main)[name] = None
    gc.collect()
