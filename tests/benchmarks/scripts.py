"""How long scripts take in the sandbox, from the call to the result: python -m tests.benchmarks.scripts"""

import asyncio
import os
import statistics
import tempfile
import time
from pathlib import Path

from studio.agent.sandbox.runner import run_script
from tests.support.scripts import package_with
from tests.support.skills import noise

WORKBOOK = """
    import openpyxl
    book = openpyxl.Workbook()
    for row in range({rows}):
        book.active.append(list(range(10)))
    book.save("out.xlsx")
"""
MANY_FILES = {f"assets/{number}.png": noise(140_000, number) for number in range(350)}
CASES = {
    "JavaScript": ("a.js", "console.log(1)", {}),
    "TypeScript": ("a.ts", "const a: number = 1; console.log(a)", {}),
    "Python with argparse, csv and json": ("a.py", "import argparse, csv, json; print(1)", {}),
    "Python, workbook of 10 rows": ("a.py", WORKBOOK.format(rows=10), {}),
    "Python, workbook of 10,000 rows": ("a.py", WORKBOOK.format(rows=10_000), {}),
    "Python, skill of 350 files and 49 MB": ("a.py", "print(1)", MANY_FILES),
}


def seconds(folder, name, source, files):
    package = package_with(folder, {name: source, **files})
    start = time.perf_counter()
    result = asyncio.run(run_script(package, name, None, {}))
    assert result.succeeded, result.output
    return time.perf_counter() - start


def main():
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SKILL_STUDIO_CACHE"] = scratch
        for number, (title, case) in enumerate(CASES.items()):
            first, *later = (seconds(Path(scratch, str(number)), *case) for _ in range(6))
            print(f"{title:40} first {first:5.2f} s, then {statistics.median(later):5.2f} s")


if __name__ == "__main__":
    main()
