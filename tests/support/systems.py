"""What a test may need that some systems do not give."""

import ctypes
import os
import shutil
import sys

import pytest

from studio.agent.sandbox import landlock

ON_WINDOWS = os.name == "nt"
UNDER_WINE = ON_WINDOWS and hasattr(ctypes.windll.ntdll, "wine_get_version")


def not_under_wine(reason):
    return pytest.mark.skipif(UNDER_WINE, reason=reason)


needs_deno = not_under_wine("Deno, which fetches Python, crashes as it starts under Wine")
needs_javascript = pytest.mark.skipif(not landlock.version(), reason="Deno cannot be confined on this system")
needs_git = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
needs_links = pytest.mark.skipif(ON_WINDOWS, reason="Making links needs a privilege")
needs_case = pytest.mark.skipif(sys.platform != "linux", reason="The disk takes a.md and A.md for one file")
