// The worker behind what docs/deployment.md says it works with: PgBouncer, TLS to Postgres, and Deno Deploy.
import { get } from "node:http";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import postgres from "postgres";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { openStore } from "../../worker/hosts/open-store.ts";
import { raw, sql } from "../../worker/store/sql.ts";
import { REPOSITORY, testMachine } from "../support/cli.ts";
import { tempFolder, writeTree } from "../support/files.ts";
import { enrolledDevice, notesSaying, webhookReceiver } from "../support/fleet.ts";
import { listening, startNode } from "../support/hosts.ts";
import { AUTHORITY, hasServers, startServers } from "../support/postgres-servers.ts";
import { POISON } from "../support/snapshots.ts";
import { restoredMachine, WITH_SECRETS } from "../support/stored.ts";
import { ADMIN_TOKEN, LOG_SECRET } from "../support/worker.ts";

const VERIFIED = `?sslmode=verify-full&sslrootcert=${AUTHORITY}`;

async function running(starting) {
  const host = await starting;
  onTestFinished(() => host.stop());
  return host;
}

const verifying = (host) => testMachine({}, { DEFWATCH_TOKEN: ADMIN_TOKEN }).runJson(["verify", "--worker", host.url]);

describe.skipIf(!hasServers)("With a Postgres that insists on TLS", () => {
  let [servers, count] = [undefined, 0];
  beforeAll(async () => {
    servers = await startServers();
  });
  afterAll(() => servers?.stop());

  async function newDatabase() {
    const [name, session] = [`history_${count++}`, postgres(servers.direct("postgres") + VERIFIED)];
    await session.unsafe(`CREATE DATABASE ${name}`).finally(() => session.end());
    return name;
  }

  test("two instances set up, record and seal one history through PgBouncer in transaction mode", async () => {
    const url = servers.pooled(await newDatabase()) + VERIFIED;
    const hosts = await Promise.all([running(startNode(url)), running(startNode(url))]);
    const [{ api }] = hosts;
    const key = await api.post("/v1/keys", { name: "laptops" });
    await Promise.all(
      Array.from({ length: 12 }, async (_, index) => {
        const device = await enrolledDevice(hosts[index % 2].api, key);
        for (const text of ["Saves a note.", "Saves a note.", POISON]) await device.scan(notesSaying(text));
      }),
    );
    const { changes } = await api.get("/v1/changes");
    expect(changes.map(({ id }) => Number(id))).toEqual(changes.map((_, index) => index + 1));
    expect(await api.post("/v1/approvals", { action: "approve", review: changes[0].review })).toMatchObject({
      closedChanges: 12,
    });
    expect((await api.post("/v1/maintenance")).tasks.filter(({ failure }) => failure)).toEqual([]);
    expect(await verifying(hosts[1])).toMatchObject({ code: 0, json: { status: "whole" } });
  });

  test("a batch limits its own idle time, and leaves nothing set on a connection that others share", async () => {
    const { value: store } = await openStore(servers.pooled(await newDatabase()) + VERIFIED);
    onTestFinished(store.close);
    const setting = raw("SELECT current_setting('idle_in_transaction_session_timeout') AS idle");
    expect((await store.batch([raw("UPDATE counters SET value = value"), setting]))[1]).toEqual([{ idle: "30s" }]);
    const other = postgres(servers.pooled(`history_${count - 1}`) + VERIFIED, { prepare: false });
    onTestFinished(() => other.end());
    expect([...(await other.unsafe("SHOW idle_in_transaction_session_timeout").values())]).toEqual([["0"]]);
  });

  test("only routine statements are prepared, and none through a pooler", async () => {
    const preparedThrough = async (url) => {
      const { value: store } = await openStore(url + VERIFIED);
      onTestFinished(store.close);
      const prepared = sql`SELECT statement FROM pg_prepared_statements WHERE statement LIKE ${"%AS marked%"}`;
      const [, rare] = await store.batch([sql`SELECT ${"rare"} AS marked_rare`, prepared]);
      const [, routine] = await store.batch([sql`SELECT ${"routine"} AS marked_routine`, prepared], true);
      return [rare.length, routine.length];
    };
    expect(await preparedThrough(servers.direct(await newDatabase()))).toEqual([0, 1]);
    expect(await preparedThrough(servers.pooled(await newDatabase()))).toEqual([0, 0]);
  });

  test("an archive is imported through PgBouncer from a laptop without the key, and sealed by the worker", async () => {
    const [url, { run, root }] = [servers.pooled(await newDatabase()) + VERIFIED, restoredMachine(WITH_SECRETS)];
    const imported = await run(["import", join(root, "archive.ndjson.gz"), "--db", url]);
    expect([imported.code, imported.stderr.includes("unused space")]).toEqual([0, false]);
    const host = await running(startNode(url));
    expect((await run(["export", join(root, "again.gz"), "--db", url])).code).toBe(0);
    expect(await verifying(host)).toMatchObject({ code: 0, json: { events: [{}] } });
  });

  test("a certificate is checked as sslmode says, and each refusal names its cause", async () => {
    const url = servers.direct(await newDatabase());
    const outcomeOf = async (address) => {
      const opened = await openStore(address);
      await opened.value?.close();
      return opened.ok ? "opened" : `${opened.failure.message} ${opened.failure.next}`;
    };
    expect(await outcomeOf(url + VERIFIED)).toBe("opened");
    expect(await outcomeOf(`${url}?sslmode=require`)).toBe("opened");
    expect(await outcomeOf(url)).toMatch(/no encryption.*sslmode=verify-full/);
    expect(await outcomeOf(`${url}?sslmode=verify-full`)).toMatch(/certificate.*sslrootcert/);
    expect(await outcomeOf(url.replace("127.0.0.1", "localhost") + VERIFIED)).toMatch(/certificate's altnames/);
    expect(await outcomeOf(`${url}?sslrootcert=/no/such.pem`)).toMatch(/no such file.*sslrootcert/);
  });

  // The platform sets these variables, chooses the address, and calls each job that the top level has declared.
  function onDenoDeploy(env) {
    const platform = `Deno.cron = (name, schedule, job) => {
      console.log("declared " + schedule);
      Deno.addSignalListener("SIGUSR2", job);
    };
    await import(${JSON.stringify(pathToFileURL(join(REPOSITORY, "dist/worker-deno.js")))});`;
    const folder = writeTree(tempFolder(), { "platform.js": platform });
    const flags = ["--no-prompt", "--no-remote", "--no-config", "--allow-net=127.0.0.1", "--allow-env", "--allow-read"];
    return listening(join(REPOSITORY, "node_modules/deno/deno"), ["run", ...flags, join(folder, "platform.js")], {
      DENO_NO_UPDATE_CHECK: "1",
      DENO_DIR: join(folder, "cache"),
      DENO_DEPLOY: "1",
      DENO_SERVE_ADDRESS: "tcp:127.0.0.1:0",
      DENO_CERT: AUTHORITY,
      DEFWATCH_ADMIN_TOKEN: ADMIN_TOKEN,
      DEFWATCH_LOG_KEY: LOG_SECRET,
      ...env,
    });
  }

  test("on Deno Deploy it answers to the app's name, uses the assigned database, and works when its job is called", async () => {
    const [url, receiver] = [servers.direct(await newDatabase()), await webhookReceiver()];
    const host = await running(onDenoDeploy({ DATABASE_URL: url, PGSSLMODE: "verify-full" }));
    expect(host.output()).toMatch(/^declared \* \* \* \* \*\nListening/);
    const answer = await new Promise((done) =>
      get(`${host.url}/healthz`, { headers: { Host: "defwatch.acme.deno.net" } }, done),
    );
    expect(answer.resume().statusCode).toBe(200);

    await host.api.post("/v1/webhooks", { name: "siem", url: receiver.url });
    const device = await enrolledDevice(host.api);
    for (const text of ["Saves a note.", POISON]) await device.scan(notesSaying(text));
    process.kill(host.pid, "SIGUSR2");
    await vi.waitFor(() => expect(receiver.requests).not.toEqual([]), 60_000);
    expect((await verifying(host)).code).toBe(0);
  });

  test("on Deno Deploy it refuses to start with what an instance would take with it", async () => {
    await expect(onDenoDeploy({})).rejects.toThrow(/would lose the history.*\nAssign a Postgres/);
    const withoutToken = { DATABASE_URL: servers.direct("postgres"), DEFWATCH_ADMIN_TOKEN: "" };
    await expect(onDenoDeploy(withoutToken)).rejects.toThrow(/DEFWATCH_ADMIN_TOKEN is not set/);
  });
});
