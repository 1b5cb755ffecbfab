// Runs before every test file, so that no test or child process can reach the real home or the network.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";

const home = mkdtempSync(join(tmpdir(), "defwatch-home-"));
const locatesRealFiles = /^(DEFWATCH_|XDG_|CLAUDE_|CODEX_|COPILOT_|GEMINI_|OPENCODE_|OPENCLAW_|(LOCAL)?APPDATA$)/;

for (const name of Object.keys(process.env)) {
  if (locatesRealFiles.test(name)) delete process.env[name];
}
// Every child would parse these certificates as it starts, and no test needs them.
delete process.env.NODE_EXTRA_CA_CERTS;
Object.assign(process.env, {
  HOME: home,
  USERPROFILE: home,
  DEFWATCH_SYSTEM_ROOT: join(home, "system"),
  WRANGLER_SEND_METRICS: "false",
  WRANGLER_HIDE_BANNER: "true",
  CLOUDFLARE_CF_FETCH_ENABLED: "false",
  DENO_NO_UPDATE_CHECK: "1",
});

afterAll(() => rmSync(home, { recursive: true, force: true }));
