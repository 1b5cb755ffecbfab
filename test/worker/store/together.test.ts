import { expect, test } from "vitest";
import { sql } from "../../../worker/store/sql.ts";
import { column } from "../../../worker/store/store.ts";
import { together } from "../../../worker/store/together.ts";
import { sqliteInMemory } from "../../support/stores.ts";

const echo = async (store, text) => (await column(store, sql`SELECT ${text} AS echoed`))[0];

test("tasks share their round trips, and each gets its own rows", async () => {
  const [real, sizes] = [await sqliteInMemory(), []];
  const batch = (statements) => sizes.push(statements.length) && real.batch(statements);
  const results = await together(
    { ...real, batch },
    async (store) => echo(store, `${await echo(store, "a")}b`),
    async () => "none",
    (store) => new Promise((resume) => setTimeout(resume, 5)).then(() => echo(store, "late")),
    (store) => echo(store, "c"),
  );
  expect(results).toEqual(["ab", "none", "late", "c"]);
  expect(sizes).toEqual([3, 1]);
});

test("a batch that fails is the failure of them all", async () => {
  const tasks = [(store) => echo(store, "a"), (store) => column(store, sql`SELECT x FROM nowhere`)];
  await expect(together(await sqliteInMemory(), ...tasks)).rejects.toThrow("nowhere");
});
