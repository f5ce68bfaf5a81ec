// Runs the native binary where postinstall.js could not put it in the launcher's place.
"use strict";

const { spawn } = require("node:child_process");
const { signals } = require("node:os").constants;
const { nativeBinary } = require("./native.js");

const child = spawn(nativeBinary(), process.argv.slice(2), { stdio: "inherit" });

// A terminal sends these to the child itself, and a second copy would read as a second key press.
for (const signal of ["SIGINT", "SIGQUIT"]) {
  process.on(signal, () => {});
}
for (const signal of /** @type {const} */ (["SIGTERM", "SIGHUP"])) {
  process.on(signal, () => child.kill(signal));
}

child.on("error", (error) => {
  console.error(`codexa: ${error.message}. Install it again.`);
  process.exit(1);
});
child.on("exit", (code, signal) => process.exit(signal ? 128 + signals[signal] : (code ?? 1)));
