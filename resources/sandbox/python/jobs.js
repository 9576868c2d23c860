// The two things that Pyodide is started for. Each gives what `packed` in shell.js makes.

/** V8 alone loads no modules, so each of Pyodide's two becomes a function that returns its export. */
function exportOf(path, exported) {
  return new Function(read(path).replaceAll("import.meta.url", "''").replace(exported, ";return $1;"))();
}

function startPython(options) {
  return exportOf("/pyodide/pyodide.mjs", /export\{(\w+) as loadPyodide.*/)({
    createPyodideModule: exportOf("/pyodide/pyodide.asm.mjs", /export default (\w+);\s*$/),
    indexURL: "/pyodide/",
    jsglobals: Object.create(null),
    _sysExecutable: "python",
    ...options,
  });
}

/** Saves the memory of a started Python, so that later runs need not start it again. Sees no script. */
async function snapshot(job) {
  const python = await startPython({ _makeSnapshot: true });
  python.runPython(`for name in ${JSON.stringify(job.preloaded)}: __import__(name)`);
  python.runPython("__import__('gc').freeze()"); // Later collections then skip all this.
  const facts = {
    builds_address: python._api.config.cdnUrl,
    modules: python.runPython("' '.join(__import__('sys').stdlib_module_names)").split(" "),
  };
  const files = [["facts.json", new TextEncoder().encode(JSON.stringify(facts))], ["memory", python.makeMemorySnapshot()]];
  return packed({ status: 0, reports: "" }, files);
}

/** Runs a script on files in memory, and gives back what is then in its folder and the temporary one. */
async function script(job) {
  const started = { _loadSnapshot: readbuffer("/snapshot"), lockFileContents: job.lock, packageBaseUrl: "/builds/" };
  const python = await startPython(started), { FS } = python;
  python.setStdin({ stdin: () => null });
  python.setStdout({ write: writeOutput });
  python.setStderr({ write: writeOutput });
  // A build that will not load is left out, and importing it then fails as any missing package does.
  await python.loadPackage(Object.keys(job.lock.packages), { messageCallback() {}, errorCallback() {} });

  const libraries = python.runPython("__import__('site').getsitepackages()[0]");
  FS.mkdirTree(job.home);
  for (const [given, bytes] of shell.files) {
    if (!/^\/(libraries|skills)\//.test(given)) continue;
    const path = given.replace(/^\/libraries/, libraries);
    FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
    FS.writeFile(path, bytes, { canOwn: true });
  }

  /** Links are left behind. */
  function filesBelow(folder) {
    const names = FS.analyzePath(folder).exists ? FS.readdir(folder) : [];
    return names.filter((name) => name !== "." && name !== "..").flatMap((name) => {
      const path = `${folder}/${name}`, { mode } = FS.lstat(path);
      return FS.isDir(mode) ? filesBelow(path) : FS.isFile(mode) ? [[path, FS.readFile(path)]] : [];
    });
  }

  const globals = python.toPy({});
  python.runPython(read("/as_main.py"), { globals, filename: "<sandbox>" });
  return await new Promise((resolve) => {
    let reports = "started\n";
    const reportLack = (lack) => void (reports += `lacks ${lack}\n`);
    // The app then ends this process, so the script waits for ever, as one that has left would.
    function finish(status) {
      FS.ignorePermissions = true;
      resolve(packed({ status, reports }, [...filesBelow(job.home), ...filesBelow("/tmp")]));
      return new Promise(() => {});
    }
    globals.get("run").callPromising(job.home, job.script, python.toPy(job.arguments), reportLack, finish).catch((error) => {
      writeOutput(new TextEncoder().encode(`Python stopped: ${error.message}\n`));
      resolve(packed({ status: 1, reports }, []));
    });
  });
}

function start(json) {
  const job = JSON.parse(json);
  return { snapshot, script }[job.kind](job).catch((error) => packed({ status: 1, reports: `${error}` }, []));
}
