import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writePrivateFile } from "../../../collector/machine/state/files.ts";
import { stateFolder } from "../../../collector/machine/state/folder.ts";
import { tempFolder, writeTree } from "../../support/files.ts";

test.each([
  ["linux", {}, "/h/.local/state/defwatch"],
  ["linux", { XDG_STATE_HOME: "/x" }, "/x/defwatch"],
  ["darwin", {}, "/h/Library/Application Support/defwatch"],
  ["win32", { LOCALAPPDATA: "/l" }, "/l/defwatch"],
  ["darwin", { DEFWATCH_HOME: "state" }, "/c/state"],
])("on %s with %j, state is kept in %s", (platform, env, folder) => {
  expect(stateFolder({ platform, env, home: "/h", cwd: "/c" })).toBe(folder);
});

test("a state file and its folder are for their owner only, and no draft is left", () => {
  const folder = join(tempFolder(), "state");
  writePrivateFile(join(folder, "a"), "old");
  expect(writePrivateFile(join(folder, "a"), "new").ok).toBe(true);
  expect(readFileSync(join(folder, "a"), "utf8")).toBe("new");
  expect(statSync(folder).mode & 0o777).toBe(0o700);
  expect(statSync(join(folder, "a")).mode & 0o777).toBe(0o600);
  expect(readdirSync(folder)).toEqual(["a"]);
});

test("a state folder that cannot be made is a failure that names the way out", () => {
  const { failure } = writePrivateFile(join(writeTree(tempFolder(), { file: "" }), "file", "a"), "text");
  expect(failure).toMatchObject({ code: "state-unwritable", next: expect.stringContaining("DEFWATCH_HOME") });
});
