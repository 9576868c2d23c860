// All that a script prints goes to standard output. Standard error is never shown, because Deno's own reports there
// can quote a line of a file without checking permission.
const encoder = new TextEncoder();
const writeToApp = Deno.stderr.writeSync.bind(Deno.stderr);

export function print(data) {
  const bytes = typeof data === "string" ? encoder.encode(data) : data;
  for (let done = 0; done < bytes.length;) done += Deno.stdout.writeSync(bytes.subarray(done));
  return bytes.length;
}

/** Without this, a failure is the sandbox's and not the script's. */
export function reportStart() {
  writeToApp(encoder.encode("\nstarted\n"));
}

/** Tell the app what the script needed and could not have: "package NAME", "network" and so on. */
export function reportLack(lack) {
  writeToApp(encoder.encode(`\nlacks ${lack}\n`));
}
