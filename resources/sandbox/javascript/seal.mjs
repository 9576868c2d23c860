// To describe an error, Deno reads the source map that the code names and the line that it claims to come from,
// without checking permission. This takes away a script's ways to see either.
import Module from "node:module";
import { Worker as NodeWorker } from "node:worker_threads";
import "./modules.mjs";

const MODULES = import.meta.resolve("./modules.mjs");
const SOURCE_MAP = /[#@][^\w#@]*sourceMappingURL/;
const { readTextFileSync } = Deno;
const { apply } = Reflect;

/** Call this last, just before the script. */
export function seal() {
  delete Deno[Deno.internal].core; // Its destructureError() hands over that line, of any file.
  delete Deno[Deno.internal];
  refuseWorkers();
  checkImports();
  checkRequires();
}

/** `fail` in as_node.mjs passes the word on to the app. */
function refuse(lack) {
  throw new Error(`The sandbox refuses: ${lack}`);
}

/** A new worker would not be sealed. However its constructor is reached, that calls its parent's first. */
function refuseWorkers() {
  class Refusal {
    constructor() {
      refuse("threads");
    }
  }
  for (const kind of [Worker, NodeWorker]) Object.freeze(Object.setPrototypeOf(kind, Refusal));
}

function checkImports() {
  Module.registerHooks({
    resolve(specifier, context, next) {
      const { url } = next(specifier, context);
      if (context.conditions.includes("require")) return { url };
      if (/^(data|blob):/.test(url)) refuse("unchecked");
      if (url.startsWith("file:") && !url.endsWith(".json")) checked(new URL(url));
      return { url: url === "node:module" ? MODULES : url };
    },
  });
  delete Module.registerHooks;
}

/** Further arguments are dropped, because with those the loaders take other code than the file's. */
function checkRequires() {
  const { _compile: compile } = Module.prototype;
  Module.prototype._compile = function (code, path, format) {
    const plain = `${code}`.split(SOURCE_MAP).join("# source map"); // Deno adds one when it strips types.
    return apply(compile, this, [plain, checked(`${path}`), format]);
  };
  for (const [suffix, load] of Object.entries(Module._extensions)) {
    if (suffix !== ".json") Module._extensions[suffix] = (module, path) => load(module, checked(`${path}`));
  }
}

/** The app takes these comments out of the skill's own files, so only a file that the script wrote has one. */
function checked(file) {
  let code = "";
  try {
    code = readTextFileSync(file).replaceAll("\0", ""); // Deno takes UTF-16 too.
  } catch {
    // Then Deno cannot load it either, and says why.
  }
  return SOURCE_MAP.test(code) ? refuse("unchecked") : file;
}
