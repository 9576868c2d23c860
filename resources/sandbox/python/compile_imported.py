"""Runs inside Pyodide, and saves bytecode for what importing a package loads, which is far less than all of it."""

import site
import sys
from contextlib import suppress
from py_compile import PycInvalidationMode, compile

with suppress(Exception):
    __import__(sys.argv[1])
packages = site.getsitepackages()[0]
for module in list(sys.modules.values()):
    spec = getattr(module, "__spec__", None)
    if spec and spec.cached and spec.origin.startswith(packages):
        compile(spec.origin, spec.cached.replace(packages, "."), invalidation_mode=PycInvalidationMode.UNCHECKED_HASH)
