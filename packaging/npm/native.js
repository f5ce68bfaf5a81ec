"use strict";

const { readFileSync } = require("node:fs");

/** @type {{name: string}} */
const { name } = JSON.parse(readFileSync(require.resolve("./package.json"), "utf8"));

/**
 * The path of this platform's binary. Without one, says why and exits.
 * @returns {string}
 */
exports.nativeBinary = () => {
  const wanted = `${name}-${process.platform}-${process.arch}`;
  try {
    return require.resolve(`${wanted}/bin/codexa${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    console.error(`codexa: the package ${wanted}, which holds the program, is not installed.`);
    console.error(`Run: npm install -g --include=optional ${name}`);
    console.error("If there is none for this platform, run: cargo install --locked codexa-shell");
    return process.exit(1);
  }
};
