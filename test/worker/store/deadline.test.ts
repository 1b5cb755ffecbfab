import { once } from "node:events";
import { connect, createServer } from "node:net";
import { expect, onTestFinished, test, vi } from "vitest";
import { d1Store } from "../../../worker/store/d1.ts";
import { postgresStore } from "../../../worker/store/postgres.ts";
import { sql } from "../../../worker/store/sql.ts";
import { hasPostgres, sqliteInMemory } from "../../support/stores.ts";
import { testWorker } from "../../support/worker.ts";

test("/healthz fails when the store does, without saying more to a stranger", async () => {
  const worker = await testWorker({ store: await sqliteInMemory() });
  expect((await worker.as(null).send("GET", "/healthz")).status).toBe(200);
  await worker.deps.store.batch([sql`ALTER TABLE devices RENAME TO hidden_name`]);
  const { status, body } = await worker.as(null).send("GET", "/healthz");
  expect([status, body.error.code]).toEqual([503, "store-unavailable"]);
  expect(body.error.message).not.toContain("devices");
});

test("a store that never answers fails /healthz and requests, instead of hanging them", async () => {
  const never = { prepare: () => ({ bind: () => ({}) }), batch: () => new Promise(() => {}) };
  const worker = await testWorker({ store: d1Store(never) });
  vi.useFakeTimers({ toFake: ["setTimeout"] });
  onTestFinished(() => vi.useRealTimers());
  for (const path of ["/healthz", "/v1/devices"]) {
    let answer = null;
    worker.send("GET", path).then((given) => (answer = given));
    while (answer === null) await vi.advanceTimersByTimeAsync(5_000);
    expect([answer.status, answer.body.error.code]).toEqual([503, "store-unavailable"]);
  }
});

test.skipIf(!hasPostgres)("a Postgres connection that stalls fails its call, and is not used again", async () => {
  const url = new URL(process.env.TEST_POSTGRES_URL);
  const [port, host, sockets] = [Number(url.port), url.hostname, []];
  const relay = createServer((socket) => {
    const upstream = connect(port, host);
    for (const end of [socket, upstream]) sockets.push(end.on("error", () => {}));
    socket.pipe(upstream).pipe(socket);
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  const store = postgresStore(Object.assign(url, { port: relay.address().port }).href, 1_500);
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    relay.close();
    return store.close();
  });
  const ask = () => store.batch([sql`SELECT 1 AS one`]);
  await ask();
  for (const socket of sockets) socket.unpipe();
  await expect(ask()).rejects.toMatchObject({ failure: { code: "store-unavailable" } });
  expect(await ask()).toEqual([[{ one: 1 }]]);
});
