"""The script sandbox. Python runs in Pyodide on a bare V8 engine, and JavaScript in a Deno that the system confines."""
