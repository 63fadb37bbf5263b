// Bundles the page's script and styles, and writes the C++ file that defines report/page/assets.h.
// Usage: node bundle.js OUTPUT.cpp, in the folder that holds node_modules.
import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { argv } from "node:process";
import { URL, fileURLToPath } from "node:url";

const esbuild = createRequire(resolve("package.json"))("esbuild");

function bundle(entry) {
  const { outputFiles } = esbuild.buildSync({
    entryPoints: [fileURLToPath(new URL(entry, import.meta.url))],
    nodePaths: [resolve("node_modules")],
    banner: { js: "/* Includes Preact (c) Jason Miller and Prism (c) Lea Verou, MIT licence. */" },
    bundle: true,
    minify: true,
    target: "es2022",
    write: false,
  });
  return outputFiles[0].text;
}

const script = bundle("main.tsx");
const assets = {
  kPageScript: script,
  kPageScriptSha256: createHash("sha256").update(script).digest("base64"),
  kPageStyle: bundle("page.css"),
};
const definitions = Object.entries(assets).map(
  ([name, text]) => `const std::string_view pcsample::${name} = R"asset(${text})asset";\n`,
);
writeFileSync(argv[2], `#include "report/page/assets.h"\n${definitions.join("")}`);
