import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { markerHolds } from "../../../collector/registry/python-markers.ts";
import { testMachine } from "../../support/cli.ts";
import { osvFlaw, osvRecord } from "../../support/osv-records.ts";
import { npmRegistry, pythonIndex } from "../../support/registries.ts";

const HIJACKED = [{ introduced: "1.2.0" }, { fixed: "1.3.0" }];
const RECORDS = [
  osvRecord("MAL-0000-1", "npm:made-up-evil", HIJACKED),
  osvRecord("MAL-0000-2", "PyPI:made-up-evil", HIJACKED),
  osvFlaw("GHSA-made-up", "npm:made-up-flawed", "2.0.0"),
];

const needing = (manifest = {}) => ({ "index.js": "1;", "package.json": manifest });
const only = (manifest) => ({ "1.0.0": needing(manifest) });
const requiring = (...requires) => ({ "notes/server.py": "x = 1\n", requires });
const versions = (files) => ({ "1.0.0": files, "1.2.0": files, "2.0.0": files });

async function laptop({ npm = {}, pypi = {}, files = {}, options = {} }) {
  const registry = await npmRegistry({ "made-up-evil": versions(needing()), ...npm }, options);
  const index = await pythonIndex({ "made-up-evil": versions(requiring()), ...pypi }, options);
  const env = { npm_config_registry: registry.url, UV_DEFAULT_INDEX: index.simple };
  const machine = testMachine({ "project/osv.json": RECORDS, ...files }, env);
  await machine.run(["advisories", "import", "osv.json"]);
  async function check(...args) {
    const { code, json } = await machine.runJson(["check", ...args]);
    const got = json.dependencies.map(({ name, version }) => `${name}@${version ?? "?"}`).sort();
    return {
      code,
      json,
      got,
      rules: json.verdicts.map(({ id }) => id),
      gaps: json.failures.map(({ message }) => message).join("\n"),
    };
  }
  return { machine, registry, index, check };
}

const MALICIOUS = { code: 1, rules: ["package-malicious"] };
const CLEAN = { code: 0, rules: [] };

describe("npm", () => {
  test.each([
    ["a range whose newest version is malware", { dependencies: { "made-up-evil": "^1" } }, MALICIOUS],
    ["a range that holds malware and gives a later version", { dependencies: { "made-up-evil": ">=1" } }, CLEAN],
    ["a range that ends before the malware", { dependencies: { "made-up-evil": "~1.0" } }, CLEAN],
    ["a tag", { dependencies: { "made-up-evil": "latest" } }, CLEAN],
    ["an optional dependency", { optionalDependencies: { "made-up-evil": "^1" } }, MALICIOUS],
    ["an optional one that the registry lacks", { optionalDependencies: { "made-up-gone": "^1" } }, CLEAN],
    ["a peer", { peerDependencies: { "made-up-evil": "1.x" } }, MALICIOUS],
    [
      "an optional peer",
      { peerDependencies: { "made-up-evil": "1.x" }, peerDependenciesMeta: { "made-up-evil": { optional: true } } },
      CLEAN,
    ],
    ["a development dependency", { devDependencies: { "made-up-evil": "^1" } }, CLEAN],
    ["an alias", { dependencies: { colours: "npm:made-up-evil@^1" } }, MALICIOUS],
    ["what an install script fetches", { scripts: { postinstall: "npx -y made-up-evil@1" } }, MALICIOUS],
    ["a dependency's dependency", { dependencies: { middle: "*" } }, MALICIOUS],
    ["a pin that the rest of the tree shares", { dependencies: { middle: "*", "made-up-evil": "1.0.0" } }, CLEAN],
    ["a second copy beside a safe one", { dependencies: { middle: "*", "made-up-evil": "2" } }, MALICIOUS],
    ["a flaw", { dependencies: { "made-up-flawed": "^1" } }, { code: 0, rules: ["dependency-vulnerable"] }],
  ])("%s is judged by the version that an install gets", async (_what, manifest, expected) => {
    const middle = only({ dependencies: { "made-up-evil": "^1.0.0", middle: "^1" } });
    const { check, registry } = await laptop({ npm: { notes: only(manifest), middle, "made-up-flawed": only({}) } });
    expect(await check("npm:notes")).toMatchObject(expected);
    expect(registry.files()).toEqual(["notes-1.0.0.tgz"]);
  });

  test("the way to a deep dependency is named, a ban covers it, and each package is asked about once", async () => {
    const needs = (...names) => only({ dependencies: Object.fromEntries(names.map((name) => [name, "^1"])) });
    const npm = {
      notes: needs("a", "b"),
      a: needs("@acme/c"),
      b: needs("@acme/c", "a"),
      "@acme/c": needs("made-up-evil"),
    };
    const { check, machine, registry } = await laptop({ npm });
    await machine.run(["block", "npm:@acme/c@<2"]);
    const { json } = await check("npm:notes");
    expect(json.verdicts[0].label).toContain("through a › @acme/c, its dependency made-up-evil@1.2.0");
    expect(json.bans).toMatchObject([{ target: "npm:@acme/c@<2" }]);
    expect(registry.requests.length).toBe(new Set(registry.requests.map(({ path }) => path)).size);
  });

  test.each([
    [{ "made-up-gone": "^1" }, "made-up-gone ^1 could not be resolved"],
    [{ "made-up-evil": "^9" }, "no usable version"],
    [{ "made-up-evil": "1.x.y.z" }, "no usable version"],
    [{ "../-/whoami": "1" }, "not understood"],
    [{ tools: "file:../tools" }, "not from a registry"],
    [{ locked: "1" }, "locks its own dependencies"],
  ])("what cannot be resolved, such as %j, is never clean", async (dependencies, said) => {
    const { check, registry } = await laptop({
      npm: { notes: only({ dependencies }), locked: only({ _hasShrinkwrap: true }) },
    });
    const { json, gaps } = await check("npm:notes");
    expect([json.status === "clean", gaps]).toEqual([false, expect.stringContaining(said)]);
    expect(registry.requests.filter(({ path }) => /whoami|tools/.test(path))).toEqual([]);
  });

  test("a range that may be malware is high if the registry fails, or is not asked", async () => {
    const files = {
      "project/notes/package.json": { dependencies: { "made-up-evil": "*" } },
      "project/notes/index.js": "1;",
    };
    const { check, registry } = await laptop({ files });
    expect(await check("./notes", "--no-dependencies")).toMatchObject({
      rules: ["package-may-be-malicious"],
      gaps: "",
    });
    expect(registry.requests).toEqual([]);
    registry.routes.set("/made-up-evil", (response) => response.writeHead(503).end());
    expect(await check("./notes")).toMatchObject({
      rules: ["package-may-be-malicious"],
      gaps: expect.stringContaining("503"),
    });
  });

  test("a shrinkwrap chooses the versions, and a folder's lockfile counts beside the registry's choice", async () => {
    const manifest = { dependencies: { "made-up-evil": "*" } };
    const lock = { packages: { "": manifest, "node_modules/made-up-evil": { version: "1.2.0" } } };
    const oldLock = {
      dependencies: { a: { version: "1.0.0", dependencies: { b: { version: "npm:made-up-evil@1.2.0" } } } },
    };
    const { check } = await laptop({
      npm: {
        notes: { "1.0.0": { ...needing(manifest), "npm-shrinkwrap.json": lock } },
        published: { "1.0.0": { ...needing(manifest), "package-lock.json": lock } },
      },
      files: {
        "project/notes/package.json": manifest,
        "project/notes/index.js": "1;",
        "project/notes/package-lock.json": oldLock,
      },
    });
    expect(await check("npm:notes")).toMatchObject({ ...MALICIOUS, got: ["made-up-evil@1.2.0"] });
    expect(await check("npm:published")).toMatchObject({ ...CLEAN, got: ["made-up-evil@2.0.0"] });
    expect(await check("./notes")).toMatchObject({
      ...MALICIOUS,
      got: ["a@1.0.0", "made-up-evil@1.2.0", "made-up-evil@2.0.0"],
    });
  });
});

test.each([
  ["pyproject.toml", '[project]\ndependencies\u00a0= ["made-up-evil<2"]\n', "It does not parse"],
  ["uv.lock", "<<<<<<< HEAD\n", "It does not parse"],
  ["package-lock.json", '{ "packages": {}, }', "It does not parse"],
  [
    "pyproject.toml",
    '[project]\ndynamic = ["dependencies"]\noptional-dependencies.dev = ["a"]\n',
    "only running its build",
  ],
])("a folder whose %s hides its dependencies is not clean", async (name, text, cause) => {
  const { check } = await laptop({ files: { "project/notes/server.py": "x = 1\n", [`project/notes/${name}`]: text } });
  expect(await check("./notes")).toMatchObject({ code: 3, gaps: expect.stringContaining(cause) });
});

describe("PyPI", () => {
  const pypi = {
    middle: { "1.0": requiring("Made_Up.Evil (>=1,<2)") },
    kit: { "1.0": { requires: ['made-up-evil<2; extra == "Full_Set"'] } },
    picky: { "1.0": requiring("made-up-evil<2"), "2.0": requiring("made-up-evil>=2") },
  };

  test.each([
    [["made-up-evil>=1,<2"], MALICIOUS],
    [["made-up-evil>=1"], CLEAN],
    [["middle"], MALICIOUS],
    [["kit"], CLEAN],
    [["kit[full-set]"], MALICIOUS],
    [['made-up-evil<2; python_version < "3.11"', 'made-up-evil>=2; python_version >= "3.11"'], MALICIOUS],
    [['made-up-evil<2; python_version < "3.4" or sys_platform == "plan9"'], CLEAN],
    [["made-up-evil", "middle"], { ...MALICIOUS, got: ["made-up-evil@1.2.0", "middle@1.0"] }],
    [["made-up-evil!=1.2.0", "middle"], { ...CLEAN, got: ["made-up-evil@1.0.0", "middle@1.0"] }],
    [["made-up-evil==1.0.0", "picky"], { ...CLEAN, got: ["made-up-evil@1.0.0", "picky@1.0"] }],
    [["made-up-evil==2.0.0", "middle"], { code: 3, gaps: expect.stringContaining("suits every package") }],
    [["made-up-gone"], { code: 3, gaps: expect.stringContaining("made-up-gone could not be resolved") }],
  ])("%j is judged by the versions that an install gets", async (requires, expected) => {
    const { check, index } = await laptop({
      pypi: { ...pypi, notes: { "1.0": requiring(...requires) } },
      options: { servesMetadata: true },
    });
    expect(await check("pypi:notes")).toMatchObject(expected);
    expect(index.files()).toEqual(["notes-1.0-py3-none-any.whl"]);
  });

  test("an index that serves no metadata has its wheels opened, but never one that is malware", async () => {
    const { check, index } = await laptop({
      pypi: { ...pypi, notes: { "1.0": requiring('kit[full-set]; extra == "all"') } },
    });
    expect(await check("pypi:notes")).toMatchObject({ ...CLEAN, got: [] });
    expect(await check("pypi:notes[all]")).toMatchObject(MALICIOUS);
    expect(index.files().filter((file) => !file.startsWith("notes"))).toEqual(["kit-1.0-py3-none-any.whl"]);
  });

  test.each([
    ["pyproject.toml", '[project]\nname = "notes"\ndependencies = ["middle"]\n', MALICIOUS],
    ["pyproject.toml", '[build-system]\nrequires = ["made-up-evil~=1.0"]\n', MALICIOUS],
    [
      "requirements.txt",
      "\uFEFF# ours\r\n--require-hashes\r\nmade-up-evil==1.2.0 \\\r\n  --hash=sha256:00\r\n",
      MALICIOUS,
    ],
    ["uv.lock", '[[package]]\nname = "made-up-evil"\nversion = "1.2.0"\n', MALICIOUS],
    [
      "notes.egg-info/requires.txt",
      "[:python_version > '3']\nmiddle\n\n[test]\nmade-up-gone\n",
      { ...MALICIOUS, gaps: "" },
    ],
    ["requirements.txt", "-r more.txt\n", { code: 3 }],
    ["setup.py", "setup(install_requires=read())\n", { code: 3, gaps: expect.stringContaining("its build") }],
  ])("a folder's %s is read: %j", async (file, text, expected) => {
    const files = { "project/notes/server.py": "x = 1\n", [`project/notes/${file}`]: text };
    const { check } = await laptop({ pypi, files, options: { servesMetadata: true } });
    expect(await check("./notes")).toMatchObject(expected);
  });

  test("a marker means what the same condition means in JavaScript", () => {
    const atoms = [
      ["os_name == 'posix'", true],
      ['"3.9" > python_version', false],
      ["'lin' not in sys_platform", false],
      ["extra != 'a'", true],
    ];
    const { condition } = fc.letrec((tie) => ({
      condition: fc.oneof(
        { maxDepth: 4 },
        fc.constantFrom(...atoms),
        fc
          .tuple(tie("condition"), tie("condition"), tie("condition"))
          .map(([[a, x], [b, y], [c, z]]) => [`(${a} or ${b} and ${c})`, x || (y && z)]),
      ),
    }));
    const environment = { python: "3.12", platform: "linux", extra: "" } as const;
    fc.assert(
      fc.property(condition, ([marker, value]) => marker.length > 2_000 || markerHolds(marker, environment) === value),
      { seed: 1 },
    );
  });
});
