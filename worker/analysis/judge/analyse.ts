import { fail, ok, type Result } from "../../../shared/failure.ts";
import type { Detection } from "../../../shared/wire/finding.ts";
import { fieldsOf } from "../engine/fields.ts";
import type { Fingerprinted } from "../engine/types.ts";
import { overlaps } from "../text/span.ts";
import { outOfBudget, outOfTime, tooLong } from "./failures.ts";
import type { Complete } from "./models.ts";
import { messagesFor, partsOf } from "./prompt.ts";
import type { ModelSettings } from "./settings.ts";
import { readVerdict } from "./verdict.ts";

type Outcome = Result<Detection[]>;

/** One call's allowance of requests and time. */
type Session = { settings: ModelSettings; ask: Complete; signal: AbortSignal; requestsLeft: number };

const isSameFinding = (a: Detection, b: Detection): boolean =>
  a.field === b.field && a.severity === b.severity && overlaps(a.span, b.span);

async function judgeOne(session: Session, definition: Fingerprinted): Promise<Outcome> {
  const { maxRequests } = session.settings;
  const parts = partsOf(fieldsOf(definition));
  if (parts.length > maxRequests) return fail(tooLong(parts.length, maxRequests));
  // Reserved together, since a definition that is half read has to be read again.
  if (parts.length > session.requestsLeft) return fail(outOfBudget(maxRequests));
  session.requestsLeft -= parts.length;
  const found: Detection[] = [];
  for (const part of parts) {
    const reply = await session.ask(messagesFor(definition.kind, part), session.signal);
    const verdict = reply.ok ? readVerdict(reply.value, part) : reply;
    if (!verdict.ok) return verdict;
    for (const detection of verdict.value) {
      if (!found.some((other) => isSameFinding(detection, other))) found.push(detection);
    }
  }
  return ok(found);
}

/** Stops waiting at the deadline even for a model that ignores its signal, as Workers AI does. */
function withDeadline(complete: Complete, deadline: AbortSignal, seconds: number): Complete {
  const late = fail(outOfTime(seconds));
  const expiry = new Promise<typeof late>((resolve) => deadline.addEventListener("abort", () => resolve(late)));
  return async (messages, signal) => (deadline.aborted ? late : Promise.race([expiry, complete(messages, signal)]));
}

/** One outcome for each definition, in order. Copies of a definition are judged once. */
export async function judgeAll(
  settings: ModelSettings,
  complete: Complete,
  definitions: Fingerprinted[],
): Promise<Outcome[]> {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), settings.timeoutSeconds * 1000);
  const ask = withDeadline(complete, deadline.signal, settings.timeoutSeconds);
  const session = { settings, ask, signal: deadline.signal, requestsLeft: settings.maxRequests };
  const waiting = new Map(definitions.map((definition) => [definition.fingerprint, definition])).values();
  const outcomes = new Map<string, Outcome>();
  const lane = async (): Promise<void> => {
    for (const definition of waiting) outcomes.set(definition.fingerprint, await judgeOne(session, definition));
  };
  await Promise.all(Array.from({ length: settings.concurrency }, lane)).finally(() => clearTimeout(timer));
  return definitions.map(({ fingerprint }) => outcomes.get(fingerprint) as Outcome);
}
