// Every kind of store, for real. Postgres is skipped unless TEST_POSTGRES_URL names a server on loopback.
import { randomUUID } from "node:crypto";
import { Miniflare } from "miniflare";
import postgres from "postgres";
import { afterAll, beforeAll, describe, onTestFinished } from "vitest";
import { openStore } from "../../worker/hosts/open-store.ts";
import { d1Store } from "../../worker/store/d1.ts";
import { migrate } from "../../worker/store/migrate.ts";

export const hasPostgres = Boolean(process.env.TEST_POSTGRES_URL);

export const MINIFLARE_OPTIONS = { modules: true, compatibilityDate: "2026-04-01", cf: false, host: "127.0.0.1" };

const uniqueName = () => `defwatch_${randomUUID().replaceAll("-", "")}`;

async function onPostgresServer(statement) {
  const server = postgres(process.env.TEST_POSTGRES_URL, { max: 1, onnotice: () => {} });
  await server.unsafe(statement).finally(() => server.end());
}

/** An empty database of its own: `{ url, drop }`. */
export async function postgresDatabase() {
  const name = uniqueName();
  await onPostgresServer(`CREATE DATABASE ${name}`);
  const url = Object.assign(new URL(process.env.TEST_POSTGRES_URL), { pathname: `/${name}` }).href;
  return { url, drop: () => onPostgresServer(`DROP DATABASE ${name} WITH (FORCE)`) };
}

// Miniflare's own proxy to D1 makes a blocking call for each prepare and bind, and even one HTTP request costs more
// than most batches, so each batch is relayed whole over a WebSocket.
const D1_RELAY = `export default { fetch(request, env) {
  const [client, server] = Object.values(new WebSocketPair());
  server.accept();
  server.addEventListener("message", async ({ data }) => {
    const { id, binding, statements } = JSON.parse(data);
    try {
      const prepared = statements.map(({ text, params }) => env[binding].prepare(text).bind(...params));
      server.send(JSON.stringify({ id, results: await env[binding].batch(prepared) }));
    } catch (error) {
      server.send(JSON.stringify({ id, error: error.message }));
    }
  });
  return new Response(null, { status: 101, webSocket: client });
} }`;

/** Gives a function that sends the relay a message, and resolves to its answer. */
async function connectToRelay(miniflare) {
  const { webSocket } = await miniflare.dispatchFetch("http://d1.test/", { headers: { Upgrade: "websocket" } });
  const waiting = new Map();
  webSocket.addEventListener("message", ({ data }) => {
    const answer = JSON.parse(data);
    waiting.get(answer.id)(answer);
    waiting.delete(answer.id);
  });
  webSocket.addEventListener("close", ({ reason }) => {
    for (const answer of waiting.values()) answer({ error: `The relay to D1 closed. ${reason}` });
  });
  webSocket.accept();
  return (message) =>
    new Promise((answer) => {
      const id = randomUUID();
      waiting.set(id, answer);
      webSocket.send(JSON.stringify({ id, ...message }));
    });
}

/** Hands out empty D1 databases from one workerd, which starts on first use. */
export function d1Databases() {
  const bindings = Array.from({ length: 100 }, (_, index) => `DB${index}`);
  let [miniflare, relay] = [];
  return {
    next() {
      miniflare ??= new Miniflare({ ...MINIFLARE_OPTIONS, script: D1_RELAY, d1Databases: [...bindings] });
      relay ??= connectToRelay(miniflare);
      const binding = bindings.pop();
      return {
        prepare: (text) => ({ bind: (...params) => ({ text, params }) }),
        async batch(statements) {
          const { results, error } = await (await relay)({ binding, statements });
          if (error !== undefined) throw new Error(error);
          return results;
        },
      };
    },
    dispose: () => miniflare?.dispose(),
  };
}

async function opened(db) {
  const store = await openStore(db);
  if (!store.ok) throw new Error(store.failure.message);
  onTestFinished(() => store.value.close());
  return store.value;
}

export const sqliteInMemory = () => opened(":memory:");

/** Runs `suite(newStore, kind)` once for each store. `await newStore()` is empty, migrated, and closed after the test. */
export function describeOnStores(name, suite) {
  describe(`${name} on SQLite`, () => suite(sqliteInMemory, "sqlite"));
  describe(`${name} on D1`, () => {
    const databases = d1Databases();
    afterAll(databases.dispose);
    suite(async () => {
      const store = d1Store(databases.next());
      await migrate(store);
      return store;
    }, "d1");
  });
  describe.skipIf(!hasPostgres)(`${name} on Postgres`, () => {
    // A schema is as empty as a database, without a copy of the catalogues or a checkpoint.
    let [database, session] = [];
    beforeAll(async () => {
      database = await postgresDatabase();
      session = postgres(database.url, { max: 1, fetch_types: false });
      return () => session.end().then(database.drop);
    });
    suite(async () => {
      const schema = uniqueName();
      await session.unsafe(`CREATE SCHEMA ${schema}`);
      const url = new URL(database.url);
      url.searchParams.set("search_path", schema);
      return opened(url.href);
    }, "postgres");
  });
}
