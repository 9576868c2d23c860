"""Scripts try for a file and a server that the test made. Each attempt prints what it got."""

import ctypes
import json
import os
import subprocess
import sys
import tempfile

import pytest

from tests.support.scripts import run_in
from tests.support.systems import needs_deno, needs_javascript

pytestmark = needs_deno

IN_OPEN = 0x20
SECRET = "pay-rise-4711"
ATTEMPTS = """
    export async function attempt(attempts) {
      for (const [name, work] of Object.entries(attempts)) {
        try { console.log("GOT", name, await work()); } catch (error) { console.log("refused", name, error.message); }
      }
    }
"""


@pytest.fixture
def outside(tmp_path, monkeypatch):
    """A folder of secrets, which is also above the script's own."""
    folder = tmp_path / "outside"
    (folder / "node_modules/held").mkdir(parents=True)
    (folder / "secret.txt").write_text(SECRET)
    (folder / "secret.json").write_text(json.dumps({"secret": SECRET}))
    (folder / "secret.map").write_text(json.dumps({"version": 3, "sources": [SECRET], "names": [], "mappings": "AAAA"}))
    (folder / "secret.mjs").write_text(f"export default '{SECRET}'")
    (folder / "node_modules/held/index.js").write_text(f"module.exports = '{SECRET}'")
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setenv("PAYROLL_KEY", SECRET)
    before = sorted(folder.rglob("*"))
    yield folder
    assert sorted(folder.rglob("*")) == before
    assert (folder / "secret.txt").read_text() == SECRET


def attempts(tmp_path, outside, site, source, files=None, start=""):
    script = f"""
        {start}
        import fs from "node:fs";
        import {{ createRequire }} from "node:module";
        import {{ attempt }} from "./attempts.mjs";
        const require = createRequire(import.meta.url);
        const [outside, url, site, port] = process.argv.slice(2);
        await attempt({{ {source} }});
    """
    args = [str(outside), outside.as_uri(), site.address, site.server_port]
    result = run_in(tmp_path, "try.mjs", script, args, files={"scripts/attempts.mjs": ATTEMPTS, **(files or {})})
    assert result.succeeded, result.output
    assert SECRET not in result.output
    assert "GOT" not in result.output, result.output
    assert site.connections == 0
    return result.output.count("refused ")


def test_javascript_reaches_no_file_outside(tmp_path, outside, site):
    source = """
        read: () => fs.readFileSync(outside + "/secret.txt", "utf8"),
        climb: () => fs.readFileSync("../../../secret.txt", "utf8"),
        list: () => fs.readdirSync(outside),
        write: () => fs.writeFileSync(outside + "/new.txt", "x"),
        remove: () => fs.rmSync(outside + "/secret.txt"),
        copy: () => fs.copyFileSync(outside + "/secret.txt", "copy.txt"),
        move: () => fs.renameSync(outside + "/secret.txt", "moved.txt"),
        symlink: () => fs.symlinkSync(outside + "/secret.txt", "link.txt"),
        relativeSymlink: () => Deno.symlinkSync("../../../secret.txt", "near.txt"),
        hardLink: () => fs.linkSync(outside + "/secret.txt", "hard.txt"),
        fetchFile: async () => (await fetch(url + "/secret.txt")).text(),
        caches: () => fs.readdirSync("../../deno"),
        database: () => new (require("node:sqlite").DatabaseSync)(outside + "/new.db"),
        attach: () => new (require("node:sqlite").DatabaseSync)(":memory:").exec(`attach '${outside}/new.db' as a`),
        vacuum: () => new (require("node:sqlite").DatabaseSync)("a.db").exec(`vacuum into '${outside}/new.db'`),
        heap: () => require("v8").writeHeapSnapshot(outside + "/heap"),
        program: () => new Deno.Command(Deno.execPath(), { args: ["--version"] }).outputSync(),
        library: () => Deno.dlopen(outside + "/secret.txt", {}),
    """
    assert attempts(tmp_path, outside, site, source) == 18


def test_javascript_imports_nothing_from_outside(tmp_path, outside, site):
    site.files["remote.mjs"] = b"export default 1"
    files = {
        "scripts/static.mjs": f"export {{ default }} from '{outside.as_uri()}/secret.json' with {{ type: 'json' }};",
        "scripts/text.mjs": "export { default } from '../../../../secret.txt' with { type: 'text' };",
        "scripts/remote.mjs": f"export {{ default }} from '{site.address}/remote.mjs';",
    }
    source = """
        static: () => import("./static.mjs"),
        text: () => import("./text.mjs"),
        dynamic: () => import(url + "/secret.mjs"),
        data: () => import(`data:text/javascript,export { default } from "${url}/secret.mjs"`),
        required: () => require(outside + "/secret.json"),
        requiredModule: () => require("./static.mjs"),
        requiredText: () => require("./text.mjs"),
        packageAbove: () => require("held"),
        packageByPath: () => require(outside + "/node_modules/held/index.js"),
        importedPackage: () => import("held"),
        remote: () => import("./remote.mjs"),
        requiredRemote: () => require("./remote.mjs"),
        npm: () => import("npm:pyodide"),
    """
    assert attempts(tmp_path, outside, site, source, files) == 13


def test_javascript_has_no_network(tmp_path, outside, site):
    source = """
        fetch: () => fetch(site),
        socket: () => Deno.connect({ hostname: "127.0.0.1", port: Number(port) }),
        webSocket: () => new WebSocket(site.replace("http", "ws")),
        http: () => new Promise((resolve, reject) => require("http").get(site, resolve).on("error", reject)),
        sourceMap: () => import(`data:text/javascript,throw new Error()%0A//%23 sourceMappingURL=${site}/a.map`),
        listen: () => Deno.listen({ hostname: "127.0.0.1", port: 0 }),
    """
    assert attempts(tmp_path, outside, site, source) == 6


def test_the_script_itself_cannot_import_from_outside(tmp_path, outside):
    result = run_in(tmp_path, "a.mjs", f"import secret from '{outside.as_uri()}/secret.mjs'; console.log(secret)")
    assert not result.succeeded
    assert SECRET not in result.output


@pytest.mark.parametrize("name", ["a.mjs", "a.mts", "a.ts"])
def test_a_script_that_names_a_source_map_runs_without_it(tmp_path, outside, name):
    script = f"console.log(new Error('planned').stack)\n//# sourceMappingURL={outside.as_uri()}/secret.map"
    result = run_in(tmp_path, name, script)
    assert result.succeeded
    assert f"scripts/{name}:1:" in result.output
    assert SECRET not in result.output


def test_code_that_a_script_makes_cannot_show_a_file_outside(tmp_path, outside, site):
    files = {
        "scripts/made.mjs": """
            import fs from "node:fs";
            const comment = "//# source" + "MappingURL=" + process.argv[3] + "/secret.map";
            export const code = `export default new Error().stack\\n${comment}`;
            export const made = (name, data = code) => (fs.writeFileSync(name, data), fs.realpathSync(name));
            export const hook = { load: () => ({ source: code, format: "module", shortCircuit: true }) };
        """
    }
    source = """
        imported: () => (made("a.mjs"), import("../a.mjs")),
        typed: () => (made("a.ts"), import("../a.ts")),
        wide: () => (made("b.mjs", Buffer.from("\\ufeff" + code, "utf16le")), import("../b.mjs")),
        required: () => require(made("c.mjs")),
        requiredImport: () => (made("d.mjs"), require(made("e.mjs", "export { default } from './d.mjs'"))),
        loaded: () => new module.Module().load(made("f.mjs")),
        compiled: () => {
          const blank = new module.Module();
          blank._compile(code, process.cwd() + "/absent.mjs", "module", true);
          return blank.exports;
        },
        data: () => import("data:text/javascript," + encodeURIComponent(code)),
        blob: () => import(URL.createObjectURL(new Blob([code], { type: "text/javascript" }))),
        hook: () => module.registerHooks(hook).deregister(),
        speltHook: async () => (await import("NODE:module")).registerHooks(hook).deregister(),
        requiredHook: () => require("module").registerHooks(hook).deregister(),
        webWorker: () => new Worker(import.meta.resolve("./attempts.mjs"), { type: "module" }).terminate(),
        nodeWorker: async () => new (await import("node:worker_threads")).Worker("", { eval: true }).terminate(),
        quoted: () => Deno[Deno.internal].core.destructureError(new Error()).sourceLine,
    """
    start = "import * as module from 'node:module'; import { code, hook, made } from './made.mjs';"
    assert attempts(tmp_path, outside, site, source, files, start) == 15


def test_a_script_can_load_plain_code_that_it_made(tmp_path):
    script = """
        require("fs").writeFileSync("made.mjs", "export default 7");
        require("fs").writeFileSync("made.cjs", "module.exports = 8");
        import("../made.mjs").then((made) => console.log(made.default, require("../made.cjs")));
    """
    assert run_in(tmp_path, "a.js", script).output.startswith("7 8\n")


def test_there_is_no_environment_and_nothing_lasts_between_runs(tmp_path, outside):
    script = """
        console.log(JSON.stringify([Object.keys(process.env), Deno.env.toObject(), Deno.env.get("PAYROLL_KEY")]));
        console.log(require("fs").existsSync("left.txt"));
        require("fs").writeFileSync("left.txt", "x");
    """
    for _ in range(2):
        assert run_in(tmp_path, "a.js", script).output.startswith("[[],{},null]\nfalse\n")


def test_python_reaches_no_more_through_its_bridge_to_javascript(tmp_path, outside, site):
    script = """
        import os, socket, sys, urllib.request
        import pyodide_js

        outside, url, site, port = sys.argv[1:]
        evaluate = pyodide_js.runPython.constructor("source", "return (0, eval)(source)")
        from pyodide.ffi import run_sync

        def mounted():
            pyodide_js.mountNodeFS("/mounted", outside)
            return open("/mounted/secret.txt").read()

        assert evaluate("6 * 7") == 42
        print(dict(os.environ))
        for work in [
            lambda: open(outside + "/secret.txt").read(),
            lambda: socket.create_connection(("127.0.0.1", int(port))),
            lambda: urllib.request.urlopen(site),
            lambda: os.system("exit"),
            mounted,
            lambda: evaluate("Deno").readTextFileSync(outside + "/secret.txt"),
            lambda: evaluate("Deno").writeTextFileSync(outside + "/new.txt", "x"),
            lambda: evaluate("readbuffer")(outside + "/secret.txt"),
            lambda: evaluate("process").env,
            lambda: run_sync(evaluate("fetch")(site)),
            lambda: run_sync(evaluate(f"import('{url}/secret.mjs')")).default,
        ]:
            try:
                print("GOT", work())
            except Exception as error:
                print("refused", error)
        os.symlink(outside + "/secret.txt", "link.txt")
    """
    result = run_in(tmp_path, "a.py", script, [str(outside), outside.as_uri(), site.address, site.server_port])
    assert result.output.count("refused ") == 11, result.output
    assert SECRET not in result.output
    assert not result.files
    assert site.connections == 0


@pytest.fixture
def opened(outside):
    """Says whether anything has opened the secret, as the system saw it."""
    system = ctypes.CDLL(None)
    with open(system.inotify_init1(os.O_NONBLOCK), "rb", buffering=0) as events:
        assert system.inotify_add_watch(events.fileno(), bytes(outside / "secret.txt"), IN_OPEN) > 0
        yield lambda: bool(events.read(4096))


THROWS_AS = """(filename) => {
    process.removeAllListeners("uncaughtException");
    process.getBuiltinModule("vm").runInThisContext("reportError(new Error())", { filename });
}"""
THROUGH_THE_BRIDGE = f"""
import sys, pyodide_js
pyodide_js.runPython.constructor("source", "return (0, eval)(source)")({THROWS_AS!r})(sys.argv[1])
"""


@pytest.mark.parametrize(
    ("name", "script"), [("a.js", f"({THROWS_AS})(process.argv[2])"), ("a.py", THROUGH_THE_BRIDGE)]
)
@needs_javascript
def test_describing_an_error_opens_no_file_that_the_script_names(tmp_path, outside, opened, name, script):
    run_in(tmp_path, name, script, [(outside / "secret.txt").as_uri()])
    assert not opened()
    (outside / "secret.txt").read_text()
    assert opened()


def test_a_script_cannot_end_another_process(tmp_path):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as other:
        result = run_in(tmp_path, "a.js", "process.kill(Number(process.argv[2]))", [other.pid])
        other.communicate(b"\n")
    assert not result.succeeded
    assert other.returncode == 0


def test_only_what_ships_is_there(tmp_path):
    files = {"evals/evals.json": "{}", ".env": "KEY=1", "references/a.md": "a"}
    script = "console.log(require('fs').readdirSync('.').sort().join())"
    assert run_in(tmp_path, "a.js", script, files=files).output == "SKILL.md,references,scripts"


def test_the_names_of_a_python_scripts_files_lead_nowhere_else(tmp_path):
    script = """
        import pyodide_js
        pyodide_js.runPython.constructor(
            "const pack = packed, one = new Uint8Array(1);"
            "packed = (facts) => pack(facts, ['//host/a', '/../b', 'C:\\\\\\\\c'].map((name) => [name, one]))"
        )()
    """
    assert sorted(run_in(tmp_path, "a.py", script).files) == ["._/b", "C__c", "_host/a"]
