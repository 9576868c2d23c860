// Outlives a crashed app just long enough to end its script and delete the script's files.
const [pid, folder] = Deno.args;

await new Response(Deno.stdin.readable).arrayBuffer(); // Ends when the app does.
try {
  Deno.kill(Number(pid), "SIGKILL");
} finally {
  await new Promise((resolve) => setTimeout(resolve, 300)); // Windows holds a dying process's files for a moment.
  Deno.removeSync(folder, { recursive: true });
}
