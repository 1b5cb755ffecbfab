// The installed command's parts hand each other plain values, and most are loaded by only one command.
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { runInThisContext } from "node:vm";
import { expect, test } from "vitest";
import { DEFWATCH, REPOSITORY } from "../support/cli.ts";

test("every part of the installed command loads, and finds each value that it takes from another", () => {
  const file = join(dirname(DEFWATCH), "commands.js");
  const sources = readFileSync(file, "utf8").split(/^(?=\(function\(require,part,)/m);
  const entry = Number(/\bentry:(\d+)/.exec(readFileSync(DEFWATCH, "utf8"))[1]);
  const requireOutside = createRequire(file);
  const loaded = new Map();
  const missing = [];

  function load(number) {
    if (loaded.has(number)) return loaded.get(number).exports;
    const part = { exports: {} };
    loaded.set(number, part);
    const requireInPart = (name) =>
      name.startsWith("#")
        ? new Proxy(load(Number(name.slice(1))), {
            get: (exports, key) => (exports[key] === undefined ? void missing.push([number, name, key]) : exports[key]),
          })
        : requireOutside(name);
    runInThisContext(sources[number])(requireInPart, part, file);
    return part.exports;
  }

  // The entry would run a command.
  for (const number of sources.keys()) if (number !== entry) load(number);
  const named = [...sources.join("").matchAll(/require\("#(-?\d+)"\)/g)].map(([, number]) => Number(number));
  expect(named.length).toBeGreaterThan(sources.length);
  expect([named.filter((number) => !loaded.has(number)), missing]).toEqual([[], []]);
});

test("no module exports a variable, whose later value another part would never see", () => {
  const sources = ["collector", "shared", "worker"].flatMap((folder) =>
    readdirSync(join(REPOSITORY, folder), { recursive: true })
      .filter((path) => /\.tsx?$/.test(path))
      .map((path) => join(REPOSITORY, folder, path)),
  );
  expect(sources.filter((path) => /^export (let|var) /m.test(readFileSync(path, "utf8")))).toEqual([]);
});
