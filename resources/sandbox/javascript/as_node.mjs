// Runs JavaScript or TypeScript as `node SCRIPT ARGUMENTS` would.
import { Console } from "node:console";
import fs from "node:fs";
import Module from "node:module";
import os from "node:os";
import { join } from "node:path";
import process, { argv } from "node:process";
import { Writable } from "node:stream";
import { pathToFileURL } from "node:url";
import { inspect } from "node:util";
import threads from "node:worker_threads";
import { seal } from "./seal.mjs";
import { print, reportLack, reportStart } from "./streams.mjs";

const MISSING =
  /Cannot find (?:module|package) '([^./'][^']*)'|Import "([^"]+)" not a dependency|"(?:npm|jsr):([^"]+)"/;
const DENO_WORDING = /^TypeError: (?=SyntaxError)|, run again with the --allow-\w+ flag/g;
const OWN_FRAME = /^\s+at .*(?:\b(?:ext|node):|\/sandbox\/javascript\/\w+\.mjs)/;

async function run(job) {
  const script = join(job.folder, job.script);
  redirectOutput();
  poseAsNode(script, job);
  process.on("uncaughtException", (error) => process.listenerCount("uncaughtException") > 1 || fail(error));
  seal();
  reportStart();
  await import(pathToFileURL(script).href).catch(fail);
}

function redirectOutput() {
  const output = new Writable({ write: (chunk, _encoding, done) => (print(chunk), done()) });
  process.stdout.write = process.stderr.write = output.write.bind(output);
  globalThis.console = new Console(output, output);
  const { writeSync } = fs;
  fs.writeSync = (file, data, ...rest) => (file === 1 || file === 2 ? print(data) : writeSync(file, data, ...rest));
}

function poseAsNode(script, job) {
  process.argv = argv;
  argv.splice(0, Infinity, "node", script, ...job.arguments); // In place, because it can be imported by name.
  process.chdir = Deno.chdir;
  threads.isMainThread = true;
  Deno.env.get = (name) => (name === "TMPDIR" || name === "TEMP" ? job.temporary : undefined); // For os.tmpdir().
  os.homedir = () => job.folder;
  Object.defineProperty(Deno, "args", { value: job.arguments });

  const load = Module._load;
  Module._load = (request, parent, isMain) => load(request, parent, isMain || request === script);
  // Looking higher is refused, which a script would not recognise as a missing package.
  const packageFolders = Module._nodeModulePaths;
  Module._nodeModulePaths = (from) => packageFolders(from).filter((folder) => folder.startsWith(job.folder));
}

function fail(error) {
  const lines = (error?.stack ?? inspect(error)).split("\n").filter((line) => !OWN_FRAME.test(line));
  print(lines.join("\n").replace(DENO_WORDING, "") + "\n");
  const message = `${error?.message} ${error?.cause?.message}`;
  const missing = MISSING.exec(message)?.slice(1).find(Boolean);
  const refused = /The sandbox refuses: (\w+)/.exec(message)?.[1];
  if (missing) reportLack(`package ${missing}`);
  else if (refused) reportLack(refused);
  else if (/Requires (net|import) access|--no-remote/.test(message)) reportLack("network");
  else if (/Requires run access|^Command failed|^spawn/.test(message)) reportLack("programs");
  else if (/Requires (read|write) access/.test(message)) reportLack("files");
  process.exit(1);
}

await run(threads.workerData);
