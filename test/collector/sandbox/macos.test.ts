// Seatbelt itself cannot run here. These hold what it would be told.
import { once } from "node:events";
import { get } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openSandbox } from "../../../collector/sandbox/index.ts";
import { Profile } from "../../../shared/wire/profile.ts";
import { TOKEN } from "../../support/containment.ts";
import { tempFolder, writeTree } from "../../support/files.ts";

test("on macOS the profile denies all but the server's code, its grants and the gateway, and no secret is on the command line", async () => {
  const root = tempFolder();
  writeTree(root, { "usr/bin/sandbox-exec": "", "home/code/notes/server.js": "", "home/work/.mcp.json": TOKEN });
  const [home, stateFolder] = [join(root, "home"), join(root, "state")];
  const machine = { platform: "darwin", env: {}, systemRoot: root, home, cwd: home };
  const profile = Profile.parse({ write: ["~/work"], broker: [{ variable: "KEY", host: "api.example.test" }] });
  const sandbox = await openSandbox({ machine, stateFolder }, { profile, configs: [join(home, "work/.mcp.json")] });
  const script = join(home, "code/notes/server.js");
  const { value: confined } = await sandbox.value({
    file: process.execPath,
    args: [script],
    env: { KEY: TOKEN, PATH: "/bin" },
    cwd: home,
  });
  onTestFinished(confined.close);

  const { args, env } = confined.command;
  const rule = (start) =>
    args[1]
      .split(/\n(?=\()/)
      .filter((each) => each.startsWith(start))
      .join("\n");
  const proxy = new URL(env.DEFWATCH_GATEWAY);
  expect(rule("(allow network-outbound").match(/localhost:\w+/g)).toEqual([`localhost:${proxy.port}`]);
  expect(rule("(deny file-read*")).toContain('(subpath "/")');
  expect(rule("(deny file-read*")).toContain(join(home, "work/.mcp.json"));
  expect(rule("(allow file-read*")).toContain(script);
  expect(rule("(allow file-read*")).not.toContain(`"${home}"`);
  expect(rule("(allow file-write*")).toContain(`"${join(home, "work")}"`);
  const patterns = [...rule("(deny file-write*").matchAll(/\(regex (".*")\)/g)].map(([, text]) => JSON.parse(text));
  const isDenied = (name) => patterns.some((pattern) => new RegExp(pattern).test(join(home, "work", name)));
  const missing = [".claude", ".claude/settings.json", "Claude.MD", "a.code-workspace", ".git/commondir"];
  expect([...missing, "notes.md", ".claudette"].filter(isDenied)).toEqual(missing);
  expect(env.HOME).not.toBe(home);
  expect(JSON.stringify(confined.command)).not.toContain(TOKEN);
  expect(args[1]).not.toContain(proxy.password);
  const [reply] = await once(get(`http://127.0.0.1:${proxy.port}/`), "response");
  expect(reply.statusCode).toBe(407);
});
