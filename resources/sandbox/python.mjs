// Runs a Python script in Pyodide, on a copy of the files in memory, and then writes the files back.
import process from "node:process";
import { copyIn, copyOut, loadBuilds, readResource, startPython } from "./interpreter.mjs";
import { seal } from "./seal.mjs";
import { print, reportLack, reportStart } from "./streams.mjs";

// Python's files may have names that Windows refuses or reads as a path.
const portable = (name) => name.replace(/[<>:"\\|?*\x00-\x1f]|[. ]$/g, "_");

export async function run(job) {
  const python = await startPython(job);
  python.setStdin({ stdin: () => null });
  python.setStdout({ write: print });
  python.setStderr({ write: print });
  await loadBuilds(python, job);
  for (const folder of job.bytecode) copyIn(python.FS, folder, python._api.sitePackages);

  const home = `/skills/${job.name}`;
  copyIn(python.FS, job.folder, home);

  function lend(name) {
    if (Object.hasOwn(job.libraries, name)) copyIn(python.FS, job.libraries[name], python._api.sitePackages);
    return Object.hasOwn(job.libraries, name);
  }

  function finish(status) {
    python.FS.ignorePermissions = true;
    for (const [from, to] of [[home, job.folder], ["/tmp", job.temporary]]) {
      if (python.FS.analyzePath(from).exists) copyOut(python.FS, from, to, portable);
    }
    process.exit(status);
  }

  const globals = python.toPy({});
  python.runPython(readResource("as_main.py"), { globals, filename: "<sandbox>" });
  seal();
  reportStart();
  try {
    await globals.get("run").callPromising(home, job.script, python.toPy(job.arguments), lend, reportLack, finish);
  } catch (error) {
    print(`Python stopped: ${error.message}\n`);
    process.exit(1);
  }
}
