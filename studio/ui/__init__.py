"""The window. The only package that imports Qt.

It sets the interpreter up for a window here, since loading the window's modules is most of the time to start.
"""

import builtins
import gc
import sys
from importlib import import_module

# Every call into Qt gives up the interpreter's lock, and by default waits 5 ms for a busy worker to return it.
sys.setswitchinterval(0.0002)
# A collection stops every thread: the young ones are kept short, and a full one, which can take 200 ms, is made rare.
gc.set_threshold(1000, 4, 6000)

# For `from __feature__ import`, which nothing here uses, PySide6 would read and keep the source of every module that
# is imported after it: https://github.com/napari/napari/issues/8584
_plain_import = builtins.__import__
import_module("PySide6.QtCore")
builtins.__import__ = _plain_import
