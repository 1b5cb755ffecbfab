import { expect, test } from "vitest";
import { tempFolder } from "../../support/files.ts";
import { startDeno } from "../../support/hosts.ts";

test("on Deno, an address that cannot be listened on is explained, with the setting to change", async () => {
  await expect(startDeno(`${tempFolder()}/history.db`, { DEFWATCH_PORT: "http" })).rejects.toThrow(
    /could not listen: .*\nChoose another DEFWATCH_PORT/,
  );
});
