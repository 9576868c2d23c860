import asyncio
import io
import tempfile

import openpyxl
import pypdf
import pytest

from studio.agent.sandbox import deno, landlock
from studio.agent.sandbox.runner import run_script, why_not_runnable
from studio.package import Package
from studio.skill.reader import read_skill
from studio.targets import load_target
from tests.support.scripts import package_with, run_in
from tests.support.systems import needs_deno, needs_javascript

pytestmark = needs_deno

CANNOT = "This script cannot be tried here. "
AWKWARD = ["two words", "--eval", "", "Zoë 😀", "a\"b'c\\", "$(x) %PATH%"]


def test_the_example_takes_named_values(example):
    package = Package(read_skill(example / "annual-leave"), load_target("agent-builder"))
    result = asyncio.run(run_script(package, "scripts/pro_rata.py", {"days": 25, "per_week": 3}, {}))
    assert (result.output, result.files, result.succeeded) == ("15 days a year", {}, True)


def test_python_behaves_as_under_python(tmp_path):
    script = f"""
        import asyncio, atexit, pickle, sqlite3, sys
        from dataclasses import dataclass
        from pathlib import Path
        import calendar, helper
        from lib.rates import RATE

        @dataclass
        class Claim:
            total: int

        async def later():
            await asyncio.sleep(0.01)
            return "awaited"

        assert __name__ == "__main__" and sys.argv == ["scripts/a.py", *{AWKWARD!r}]
        assert sys.stdin.read() == ""
        atexit.register(print, "last", end="")
        print(helper.NAME, calendar.OWN, RATE, pickle.loads(pickle.dumps(Claim(1))), asyncio.run(later()))
        print((Path(__file__).parent.parent / "references/a.md").read_text(), file=sys.stderr)
        never_closed = open("out.txt", "w")
        never_closed.write(open("claim.csv").read())
        Path("/tmp/report?.txt").write_text("report")
        Path("references/a.md").write_text("changed")
        sys.exit(3)
    """
    files = {
        "scripts/helper.py": "NAME = 'helper'",
        "scripts/calendar.py": "OWN = 'own'",
        "scripts/lib/rates.py": "RATE = 0.45",
        "references/a.md": "£45".encode("utf-16"),
    }
    result = run_in(tmp_path, "a.py", script, AWKWARD, {"claim.csv": b"1,2"}, files)
    assert result.output.startswith(
        "helper own 0.45 Claim(total=1) awaited\n£45\nlast\n\nThe script failed with exit status 3."
    )
    assert result.files == {"out.txt": b"1,2", "references/a.md": b"changed", "tmp/report_.txt": b"report"}
    assert (tmp_path / "leave/references/a.md").read_bytes() == files["references/a.md"]


def test_each_python_run_has_its_own_random_numbers_and_the_present_time(tmp_path):
    script = "import random, time; print(random.random(), time.time())"
    first, second = (run_in(tmp_path, "a.py", script).output.split() for _ in range(2))
    assert first[0] != second[0]
    assert float(first[1]) < float(second[1])


@pytest.mark.parametrize(
    ("name", "script", "start", "status"),
    [
        ("a.py", "1 / 0", 'Traceback (most recent call last):\n  File "/skills/leave/scripts/a.py", line 1', 1),
        ("a.py", "print 'a'", '  File "/skills/leave/scripts/a.py", line 1', 1),
        ("a.py", "raise SystemExit('No such grade')", "No such grade", 1),
        ("a.js", "process.exitCode = 4; setTimeout(() => console.error('late'), 10)", "late", 4),
        ("a.js", "process.stdout.write('early'); process.exit(5); console.log('never')", "early\n\nThe", 5),
        ("a.js", "setTimeout(() => { throw new Error('timer') })", "Error: timer\n    at ", 1),
        ("a.mjs", "Promise.reject(new Error('promise'))", "Error: promise", 1),
        ("a.mjs", "let a = = 1", "SyntaxError", 1),
    ],
)
def test_a_failure_shows_its_cause_and_status(tmp_path, name, script, start, status):
    result = run_in(tmp_path, name, script)
    assert result.output.startswith(start)
    assert result.output.endswith(f"The script failed with exit status {status}.")
    assert not result.succeeded


COMMON = "const fs = require('fs'), { n } = require('./old'), main = require.main === module, here = __dirname;"
MODERN = "import fs from 'fs'; import { n } from './new.mjs'; const { main, dirname: here } = import.meta; await 0;"
TS_NODE = "import fs from 'fs'; import { n } from './typed'; const main = require.main === module, here = __dirname;"
TYPED = "import * as fs from 'fs'; import { n } from './typed'; enum A { B }; const main: boolean = import.meta.main;"


@pytest.mark.parametrize(
    ("name", "start"),
    [
        *((name, COMMON) for name in ("a.js", "a.cjs", "a.ts")),
        *((name, MODERN) for name in ("a.js", "a.mjs", "a.mts")),
        ("a.ts", TS_NODE),
        ("a.ts", TYPED + "const here = import.meta.dirname;"),
    ],
)
def test_javascript_behaves_as_under_node(tmp_path, name, start):
    script = f"""#!/usr/bin/env node\n{start}
        console.log(n, main, fs.readFileSync(here + "/../references/a.md", "utf8"));
        fs.writeFileSync("out.txt", process.argv.slice(2).join("|"));
    """
    files = {"old.js": "exports.n = 7", "new.mjs": "export const n = 7", "typed.ts": "export const n: number = 7"}
    files = {f"scripts/{path}": text for path, text in files.items()} | {"references/a.md": "£45"}
    result = run_in(tmp_path, name, script, AWKWARD, files=files)
    assert result.output.startswith("7 true £45\n")
    assert result.files == {"out.txt": "|".join(AWKWARD).encode()}
    assert result.succeeded


def test_parts_of_node_that_are_imported_by_name_see_the_same_run(tmp_path):
    script = """
        import { writeFileSync } from "node:fs";
        import { tmpdir } from "node:os";
        import { argv, stderr, stdout } from "node:process";
        import { parseArgs } from "node:util";
        import { isMainThread } from "node:worker_threads";
        stderr.write(argv.slice(2) + " ");
        stdout.write(parseArgs({ options: { days: { type: "string" } } }).values.days + " " + isMainThread);
        writeFileSync(tmpdir() + "/a.txt", "a");
    """
    result = run_in(tmp_path, "a.mjs", script, {"days": 25})
    assert result.output.startswith("--days,25 25 true\n")
    assert result.files == {"tmp/a.txt": b"a"}


def test_workbooks_and_pdfs_are_read_and_made(tmp_path):
    script = """
        import openpyxl, pypdf, xlsxwriter
        with xlsxwriter.Workbook("first.xlsx") as book:
            book.add_worksheet().write("A1", "Zoë")
        book = openpyxl.load_workbook("first.xlsx")
        book.active["B1"] = 25
        book.save("second.xlsx")
        writer = pypdf.PdfWriter()
        writer.add_blank_page(200, 300)
        writer.write("page.pdf")
        print(len(pypdf.PdfReader("page.pdf").pages))
    """
    result = run_in(tmp_path, "a.py", script)
    assert result.output.startswith("1\n\nFiles made or changed, which the user can save: first.xlsx")
    assert list(openpyxl.load_workbook(io.BytesIO(result.files["second.xlsx"])).active.values) == [("Zoë", 25)]
    assert pypdf.PdfReader(io.BytesIO(result.files["page.pdf"])).pages[0].mediabox.height == 300


def test_libraries_are_found_despite_newer_syntax_and_a_namesake(tmp_path):
    script = "import os, xlsxwriter as x\ntype Days = int\nprint(f'{x.Workbook.__name__ + '!'}')"
    assert run_in(tmp_path, "a.py", script, files={"scripts/checks/xlsxwriter.py": ""}).output == "Workbook!"


def test_an_attachment_replaces_nothing_and_stays_inside(tmp_path):
    script = (
        "console.log(['attached/SKILL.md', 'attached/scripts', 'up'].map(n => require('fs').readFileSync(n)).join())"
    )
    result = run_in(tmp_path, "a.js", script, attachments={"SKILL.md": b"1", "scripts": b"2", "..\\../up": b"3"})
    assert result.output.startswith("1,2,3\n\nThe attached file SKILL.md is at attached/SKILL.md.")
    assert not result.files


def test_a_later_script_sees_data_that_an_earlier_one_changed_but_not_code(tmp_path):
    earlier = {"assets/ledger.csv": b"new", "scripts/a.js": b"console.log('swapped')"}
    script = "console.log(require('fs').readFileSync('assets/ledger.csv', 'utf8'))"
    assert run_in(tmp_path, "a.js", script, None, earlier, {"assets/ledger.csv": "old"}).output.startswith("new\n")


def test_a_home_folder_with_a_comma_and_accents_works_and_is_not_shown(tmp_path, monkeypatch):
    (home := tmp_path / "Müller, Zoë #1").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(home))
    output = run_in(tmp_path, "a.mjs", "console.log(process.cwd(), import.meta.url)").output
    assert output.replace("\\", "/") == "/skills/leave /skills/leave/scripts/a.mjs"


@pytest.mark.parametrize(
    ("name", "script", "reason"),
    [
        ("a.sh", "echo hello", "It is a shell script"),
        ("a.py", "import win32com.client", "It needs win32com, which"),
        ("a.py", "try:\n    import ocrmypdf\nexcept ImportError:\n    raise SystemExit(1)", "It needs ocrmypdf, which"),
        ("a.py", "import subprocess; subprocess.run(['pandoc'])", "It starts another program"),
        ("a.py", "import threading; threading.Thread().start()", "It starts a thread"),
        ("a.py", "import sys, urllib.request as r; r.urlopen(sys.argv[1])", "It uses the network"),
        ("a.js", "new (require('worker_threads').Worker)(__filename)", "It starts a thread"),
        ("a.mjs", "await import('data:text/javascript,')", "It makes up code as it runs"),
        ("a.js", "require('sharp')", "It needs sharp, which"),
        ("a.mjs", "import sharp from 'sharp'", "It needs sharp, which"),
        ("a.js", "require('child_process').execSync('exit')", "It starts another program"),
        ("a.mjs", "import { execSync } from 'child_process'; execSync('exit')", "It starts another program"),
        ("a.js", "require('fs').writeFileSync('../../outside.txt', '')", "It uses a file outside the skill"),
        ("a.js", "fetch(process.argv[2])", "It uses the network"),
    ],
)
def test_what_cannot_be_tried_says_so(tmp_path, site, name, script, reason):
    result = run_in(tmp_path, name, script, [site.address])
    assert CANNOT + reason in result.output
    assert not result.succeeded


@needs_javascript
def test_the_reason_is_known_before_running(tmp_path):
    files = {"scripts/a.js": "", "scripts/b.rb": "", "evals/c.py": ""}
    package = package_with(tmp_path, files)
    assert why_not_runnable(package, "scripts/a.js") is None
    assert "only Python, JavaScript and TypeScript" in why_not_runnable(package, "scripts/b.rb")
    assert "not among the files" in why_not_runnable(package, "evals/c.py")
    assert "not among the files" in why_not_runnable(package, "../leave/scripts/a.js")
    assert "never run scripts" in why_not_runnable(package_with(tmp_path, files, "mcp"), "scripts/a.js")


def test_without_deno_no_javascript_runs(tmp_path, monkeypatch):
    monkeypatch.setattr(deno, "find_deno_bin", lambda: str(tmp_path / "deno"))
    assert run_in(tmp_path, "a.js", "console.log(1)").output.startswith(CANNOT)


def test_where_deno_cannot_be_confined_only_python_runs(tmp_path, monkeypatch):
    monkeypatch.setattr(landlock, "version", lambda: 0)
    package = package_with(tmp_path, {"a.js": "console.log(1)", "b.py": "print(2)"})
    refused, ran = (asyncio.run(run_script(package, name, None, {})) for name in ("a.js", "b.py"))
    assert refused.output == why_not_runnable(package, "a.js")
    assert refused.output.startswith(CANNOT + "It is written in JavaScript")
    assert ran.output == "2"


def test_python_can_leave_at_once_and_keeps_what_it_wrote(tmp_path):
    script = "import os, pathlib, secrets; pathlib.Path('a').write_text(secrets.token_hex(8)); os._exit(0); print(1)"
    result = run_in(tmp_path, "a.py", script)
    assert result.output.startswith("Files made or changed")
    assert len(result.files["a"]) == 16
