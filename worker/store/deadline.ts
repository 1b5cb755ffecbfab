import { failure } from "../../shared/failure.ts";
import { sql } from "./sql.ts";
import { type Store, StoreFailure } from "./store.ts";

/** For one batch. D1 ends a query after as long. */
export const STORE_DEADLINE_MILLISECONDS = 30_000;
/** Under what a load balancer commonly waits. */
const HEALTH_DEADLINE_MILLISECONDS = 3_000;

/** Stops waiting for `answer`. A write may still go through, which is safe: a snapshot that is sent again adds nothing. */
export function withinDeadline<T>(answer: Promise<T>, milliseconds = STORE_DEADLINE_MILLISECONDS): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => {
      const message = `The history database did not answer within ${milliseconds / 1_000}s.`;
      reject(new StoreFailure(failure("store-unavailable", message, "Check the database, then try again.")));
    }, milliseconds);
    answer.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** Throws unless the store can be read. Anyone may ask, so the driver's words, which can name hosts and roles, stay here. */
export async function checkHealth(store: Store): Promise<void> {
  try {
    await withinDeadline(store.batch([sql`SELECT id FROM devices LIMIT 1`]), HEALTH_DEADLINE_MILLISECONDS);
  } catch {
    const message = `The history database failed, or did not answer within ${HEALTH_DEADLINE_MILLISECONDS / 1_000}s.`;
    throw new StoreFailure(
      failure("store-unavailable", message, "Check it. A request with a token is told the cause."),
    );
  }
}
