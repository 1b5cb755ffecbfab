import { expect, test } from "vitest";
import { testMachine } from "../support/cli.ts";

const version = (number, files) =>
  Object.fromEntries(
    Object.entries(files).map(([path, text]) => [`home/.claude/plugins/cache/market/tidy/${number}/${path}`, text]),
  );
const hooks = (command) => ({ hooks: { Stop: [{ hooks: [{ type: "command", command }] }] } });

test("a plugin's update is one entry, is left whole by approve --all, and is approved by one command", async () => {
  const machine = testMachine(version("1.0.0", { "agents/sorter.md": "Sorts notes.\n" }));
  await machine.scan();
  machine.write({
    ...version("1.0.0", { ".orphaned_at": "1" }),
    ...version("1.1.0", { "agents/sorter.md": "Sorts memos.\n", "hooks/hooks.json": hooks("echo done") }),
  });
  const { stdout } = await machine.run(["scan"]);
  expect(stdout).toMatch(/plugin tidy, in 2 parts.*1\.0\.0 → 1\.1\.0/s);
  expect((await machine.runJson(["approve", "--all"])).json.closedChanges).toBe(0);

  const [, offered] = /defwatch (approve plugin:tidy [0-9a-f]+)/.exec(stdout);
  expect((await machine.run(["approve", "plugin:tidy", "00000000"])).code).toBe(2);
  expect((await machine.run(offered.split(" "))).stdout).toContain("closes 2 changes");
  expect((await machine.scan()).code).toBe(0);
});
