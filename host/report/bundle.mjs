// Bundles pages/ into assets/, which is committed so that building aalab needs no Node.
// With --check it writes nothing, and fails if what is committed is out of date.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";

import { build } from "esbuild";

const { outputFiles, metafile } = await build({
  entryPoints: [
    { in: "pages/main.tsx", out: "report" },
    { in: "pages/styles/all.css", out: "report" },
  ],
  outdir: "assets",
  bundle: true,
  minify: true,
  // A page on file:// may not load modules.
  format: "iife",
  target: "es2023",
  lineLimit: 500,
  legalComments: "none",
  metafile: true,
  write: false,
});

const libraries = Object.values(metafile.outputs)
  .flatMap(({ inputs }) => Object.entries(inputs))
  .filter(([, { bytesInOutput }]) => bytesInOutput > 0)
  .flatMap(([path]) => path.match(/^node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []);
const licences = [...new Set(libraries)].sort().map((folder) => {
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  const text = readFileSync(`${folder}/${file}`, "utf8").replaceAll("\r", "");
  return `${folder.replace("node_modules/", "")}\n\n${text}`;
});

const output = (extension) => outputFiles.find(({ path }) => path.endsWith(extension)).text;
const script = `${output(".js")}/* The libraries in this file:\n\n${licences.join("\n\n")}*/\n`;
const files = {
  "assets/report.js": script,
  "assets/report.css": output(".css"),
  // The single file's security policy lets this script run, and no other.
  "assets/report.js.sha256": createHash("sha256").update(script).digest("base64"),
};
for (const [path, text] of Object.entries(files)) {
  if (!process.argv.includes("--check")) writeFileSync(path, text);
  else if (readFileSync(path, "utf8") !== text) {
    console.error(`${path} is out of date: run \`npm run build\` in host/report.`);
    process.exitCode = 1;
  }
}
