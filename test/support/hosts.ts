// The built worker as a real process on loopback. Each starter gives `{ url, api, stop }`.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { build } from "esbuild";
import { Miniflare } from "miniflare";
import { afterAll, beforeAll, describe } from "vitest";
import { remembering } from "../../shared/data/memo.ts";
import { DEFWATCH, REPOSITORY } from "./cli.ts";
import { hasPostgres, MINIFLARE_OPTIONS, postgresDatabase } from "./stores.ts";
import { ADMIN_TOKEN, apiClient } from "./worker.ts";

const reachedAt = (url) => ({ url, api: apiClient((path, init) => fetch(url + path, init)) });

export async function listening(command, args, env, cwd) {
  const child = spawn(command, args, { cwd, env: { HOME: process.env.HOME, NO_COLOR: "1", ...env } });
  const exited = once(child, "exit");
  let output = "";
  const url = await new Promise((found, failed) => {
    const read = (text) => {
      output += text;
      const [address] = /http:\/\/127\.0\.0\.1:\d+(?=\D)/.exec(output) ?? [];
      if (address) found(address);
    };
    child.stdout.on("data", read);
    child.stderr.on("data", read);
    exited.then(() => failed(new Error(`${command} ended before it listened:\n${output}`)), failed);
  });
  const stop = async (signal = "SIGTERM") => {
    child.kill(signal);
    await exited;
  };
  return { ...reachedAt(url), pid: child.pid, output: () => output, stop };
}

export function startNode(db, env = {}, program = DEFWATCH) {
  const state = join(process.env.HOME, "worker-state");
  return listening(process.execPath, [program, "serve", "--port", "0", "--db", db], {
    DEFWATCH_HOME: state,
    DEFWATCH_ADMIN_TOKEN: ADMIN_TOKEN,
    ...env,
  });
}

/** With the permissions that the deployment page lists, and no more. On Postgres it gets a disk only with a `cwd`. */
export function startDeno(db, env = {}, cwd) {
  const access = URL.canParse(db)
    ? ["--allow-env=DEFWATCH_*,PG*,USER,USERNAME,LOGNAME", ...(cwd ? ["--allow-read=data", "--allow-write=data"] : [])]
    : ["--allow-env=DEFWATCH_*", `--allow-read=${dirname(db)}`, `--allow-write=${dirname(db)}`];
  const flags = ["--no-prompt", "--no-remote", "--no-config", "--allow-net=127.0.0.1", ...access];
  return listening(
    join(REPOSITORY, "node_modules/deno/deno"),
    ["run", ...flags, join(REPOSITORY, "dist/worker-deno.js")],
    {
      DENO_NO_UPDATE_CHECK: "1",
      DENO_DIR: process.env.TEST_RUN_FOLDER && join(process.env.TEST_RUN_FOLDER, "deno"),
      DEFWATCH_ADMIN_TOKEN: ADMIN_TOKEN,
      DEFWATCH_DB: db,
      DEFWATCH_PORT: "0",
      ...env,
    },
    cwd,
  );
}

const cloudflareBundleOf = remembering((checkout) =>
  build({
    entryPoints: [join(checkout, "worker/hosts/cloudflare.ts")],
    bundle: true,
    write: false,
    format: "esm",
    conditions: ["workerd", "worker"],
  }),
);

/** In workerd, with a D1 database that is kept in `folder`. */
export async function startCloudflare(folder, env = {}, checkout = REPOSITORY) {
  const { outputFiles } = await cloudflareBundleOf(checkout);
  const miniflare = new Miniflare({
    ...MINIFLARE_OPTIONS,
    modules: [{ type: "ESModule", path: "worker.js", contents: outputFiles[0].text }],
    d1Databases: ["DB"],
    d1Persist: folder,
    kvNamespaces: ["KEYS"],
    kvPersist: join(folder, "kv"),
    bindings: { DEFWATCH_ADMIN_TOKEN: ADMIN_TOKEN, ...env },
  });
  const { origin } = await miniflare.ready;
  // The schema takes a few requests, as it is too long for one on the free plan.
  while ((await (await fetch(`${origin}/healthz`)).json()).error?.code === "busy");
  return { ...reachedAt(origin), miniflare, stop: () => miniflare.dispose() };
}

const onPostgres = (start) => async () => {
  const { url, drop } = await postgresDatabase();
  const host = await start(url);
  return { ...host, stop: () => host.stop().then(drop) };
};

const HOSTS = [
  { name: "Node with SQLite", start: (folder) => startNode(join(folder, "history.db")) },
  { name: "Deno with SQLite", start: (folder) => startDeno(join(folder, "history.db")) },
  { name: "workerd with D1", start: (folder) => startCloudflare(folder) },
  { name: "Node with Postgres", start: onPostgres(startNode), isMissing: !hasPostgres },
  { name: "Deno with Postgres", start: onPostgres(startDeno), isMissing: !hasPostgres },
];

/** Runs `suite(host)` once for each host. Its tests share the worker, and may use `host` once they run. */
export function describeOnHosts(title, suite) {
  for (const { name, start, isMissing } of HOSTS) {
    describe.skipIf(isMissing)(`${title} on ${name}`, () => {
      const host = {};
      beforeAll(async () => {
        host.folder = realpathSync(mkdtempSync(join(tmpdir(), "defwatch-host-")));
        Object.assign(host, await start(host.folder));
      });
      afterAll(async () => {
        await host.stop?.();
        rmSync(host.folder, { recursive: true, force: true });
      });
      suite(host);
    });
  }
}
