// What Pyodide expects of a JavaScript shell, made of the bare language. V8 alone has no files, network or processes,
// so all that it reads is put here beforehand, and all that it writes is fetched from here.
const shell = { files: new Map(), printed: null, count: null };

/** Returns memory for the app to fill with the content of these files, one after the other. */
function receive(listing) {
  const sizes = Object.entries(JSON.parse(listing));
  const buffer = new ArrayBuffer(sizes.reduce((total, [, size]) => total + size, 0));
  let start = 0;
  for (const [path, size] of sizes) shell.files.set(path, new Uint8Array(buffer, (start += size) - size, size));
  return buffer;
}

/** Returns memory that the app can read while the script runs: a count of bytes, then those bytes. */
function openOutput(size) {
  const buffer = new SharedArrayBuffer(4 + size);
  shell.count = new Int32Array(buffer, 0, 1);
  shell.printed = new Uint8Array(buffer, 4);
  return buffer;
}

function writeOutput(bytes) {
  const start = shell.count[0], kept = bytes.subarray(0, shell.printed.length - start);
  shell.printed.set(kept, start);
  Atomics.store(shell.count, 0, start + kept.length);
  return bytes.length;
}

/** Packs `files`, a list of paths with their content, for the app to fetch. */
function packed(facts, files) {
  const content = new Uint8Array(files.reduce((total, [, bytes]) => total + bytes.length, 0));
  let start = 0;
  for (const [, bytes] of files) content.set(bytes, (start += bytes.length) - bytes.length);
  const sizes = files.map(([path, bytes]) => [path, bytes.length]);
  return [JSON.stringify({ ...facts, sizes }), content.buffer];
}

globalThis.readbuffer = (path) => shell.files.get(path).slice().buffer;
globalThis.read = (path) => new TextDecoder().decode(readbuffer(path));
globalThis.load = () => {};
globalThis.btoa = (text) => Uint8Array.from(text, (byte) => byte.charCodeAt(0)).toBase64();
globalThis.performance = { now: ((start) => () => Date.now() - start)(Date.now()) };

// Emscripten asks a shell for random bytes by a command that names their number.
globalThis.os = {
  system(_program, [, command]) {
    const pool = shell.files.get("/random"), wanted = Number(/\d+/.exec(command));
    if (wanted > pool.length) throw new Error("It asks for more random bytes than the test chat has.");
    shell.files.set("/random", pool.subarray(wanted));
    return pool.subarray(0, wanted).toBase64();
  },
};

globalThis.TextEncoder = class {
  encode(text) {
    return Uint8Array.from(unescape(encodeURIComponent(text.toWellFormed())), (byte) => byte.charCodeAt(0));
  }

  encodeInto(text, memory) {
    const bytes = this.encode(text);
    memory.set(bytes);
    return { read: text.length, written: bytes.length };
  }
};

globalThis.TextDecoder = class {
  constructor(encoding = "utf-8") {
    this.encoding = encoding;
  }

  decode(data) {
    const bytes = ArrayBuffer.isView(data) ? data : new Uint8Array(data);
    const units = this.encoding === "utf-16le" ? new Uint16Array(bytes.slice().buffer) : bytes;
    let text = "";
    for (let at = 0; at < units.length; at += 8192) text += String.fromCharCode(...units.subarray(at, at + 8192));
    return /^utf-?8$/.test(this.encoding) ? decodeURIComponent(escape(text)) : text;
  }
};

// The engine's own timer fails on a delay of zero.
const { setTimeout: timer } = globalThis;
globalThis.setTimeout = (work, delay, ...rest) => timer(work, Math.max(delay || 0, 0.01), ...rest);
