"""Runs inside Pyodide, and adds bytecode to a library, so that later runs need not compile it again."""

import sys
from compileall import compile_dir
from py_compile import PycInvalidationMode

compile_dir(sys.argv[1], quiet=2, invalidation_mode=PycInvalidationMode.UNCHECKED_HASH)
