// Replaces the launcher with the native binary, so that `codexa` starts no Node process.
"use strict";

const fs = require("node:fs");
const path = require("node:path");
const { nativeBinary } = require("./native.js");

const binary = nativeBinary();

// npm on Unix links straight to the file. Windows and other package managers may write a wrapper
// that hands it to Node, so there it has to stay a script.
if (process.platform !== "win32" && process.env.npm_config_user_agent?.startsWith("npm/")) {
  const launcher = path.join(__dirname, "bin", "codexa");
  const draft = `${launcher}.native`;
  fs.copyFileSync(binary, draft, fs.constants.COPYFILE_FICLONE);
  fs.chmodSync(draft, 0o755);
  fs.renameSync(draft, launcher);
}
