import postgres from "postgres";
import { failure, messageOf } from "../../shared/failure.ts";
import { STORE_DEADLINE_MILLISECONDS, withinDeadline } from "./deadline.ts";
import { isRead, type Rendered, render } from "./sql.ts";
import { Conflict, type Store, StoreFailure } from "./store.ts";

const [BIGINT, TEXT, NUMERIC] = [20, 25, 1700];

/** Broken constraints, deadlocks, and a table that another instance created first. */
const WORTH_RETRYING = /^(23...|40...|42P07|42710)$/;

function postgresError(error: unknown): Error {
  const { code = "" } = error as { code?: string };
  if (WORTH_RETRYING.test(code)) return new Conflict(messageOf(error));
  const message = `The history database failed: ${messageOf(error) || code}.`;
  return new StoreFailure(
    code.startsWith("53")
      ? failure("state-unwritable", message, "Check the Postgres server's free space, memory and connection limit.")
      : failure(
          "store-unavailable",
          message,
          "Check that Postgres is running and that its URL is right, then try again.",
        ),
  );
}

const connect = (url: string): postgres.Sql<{ integer: number }> =>
  postgres(url, {
    max: 10,
    connect_timeout: 10,
    idle_timeout: 60,
    fetch_types: false,
    onnotice: () => {},
    // PgBouncer refuses a connection that sets almost anything else.
    connection: { application_name: "defwatch" },
    types: { integer: { to: BIGINT, from: [BIGINT, NUMERIC], serialize: String, parse: Number } },
  });

type Client = ReturnType<typeof connect>;

/** Told each value's type, the driver need not ask the server for it, which would take a round trip for each statement. */
const queryOn = (
  session: Pick<Client, "unsafe" | "typed">,
  { text, params }: Rendered,
  prepare: boolean,
): postgres.PendingQuery<postgres.Row[]> =>
  session.unsafe(
    text,
    params.map((value) => session.typed(value, typeof value === "number" ? BIGINT : TEXT)),
    { prepare },
  );

/**
 * Planning an upload's statements takes the server longer than running them, but a statement that is prepared does not
 * pass through a transaction pooler. A pooler greets its clients with a made-up process id, for them to cancel queries by.
 */
async function isDirect(client: Client): Promise<boolean> {
  const rows = await client.unsafe("SELECT pg_backend_pid() AS pid");
  return rows[0]?.pid === rows.state.pid;
}

/** An instance that vanishes in mid-batch must not keep the counters locked for the others. */
const BEGIN = "BEGIN; SET LOCAL idle_in_transaction_session_timeout = 30000";

/** One round trip, so that the counters are locked only while the server works. */
async function run(client: Client, statements: Rendered[], prepare: boolean): Promise<unknown[][]> {
  if (statements.length === 1 || statements.every(isRead))
    return client.batch(statements.map((statement) => queryOn(client, statement, prepare)));
  const session = await client.reserve();
  // After a statement has failed, the server skips the rest and takes COMMIT for ROLLBACK.
  const queries = [
    session.unsafe(BEGIN),
    ...statements.map((one) => queryOn(session, one, prepare)),
    session.unsafe("COMMIT"),
  ];
  const outcomes = await Promise.allSettled(queries);
  session.release();
  return outcomes
    .map((outcome) => {
      if (outcome.status === "rejected") throw outcome.reason;
      return outcome.value;
    })
    .slice(1, -1);
}

/** Connects on first use. Any number of instances may share the database. */
export function postgresStore(url: string, deadline = STORE_DEADLINE_MILLISECONDS): Store {
  let current = connect(url);
  let mayPrepare: boolean | undefined;
  const answerTo = async (client: Client, rendered: Rendered[], isRoutine: boolean): Promise<unknown[][]> => {
    if (isRoutine) mayPrepare ??= await isDirect(client);
    return (await run(client, rendered, isRoutine && mayPrepare === true)).map((rows) => [...rows]);
  };
  return {
    batch: async (statements, isRoutine = false) => {
      const client = current;
      const rendered = statements.map((statement) => render(statement, "postgres"));
      try {
        const answer = answerTo(client, rendered, isRoutine);
        // Changing the schema of a large store can rightly take minutes.
        const isMigration = rendered.some(({ text }) => text.startsWith("INSERT INTO schema_migrations"));
        return await (isMigration ? answer : withinDeadline(answer, deadline));
      } catch (error) {
        const explained = error instanceof StoreFailure ? error : postgresError(error);
        // A pooler may have taken the server's place.
        if (explained instanceof StoreFailure) mayPrepare = undefined;
        if (explained !== error) throw explained;
        // Connections that have stalled would stay in the pool for ever, so it is replaced.
        if (client === current) {
          current = connect(url);
          void client.end({ timeout: 5 });
        }
        throw error;
      }
    },
    close: () => current.end({ timeout: 5 }),
  };
}
