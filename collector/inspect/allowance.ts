import { byteLength, isNestedDeeperThan } from "../../shared/data/json.ts";
import { measureJson } from "../../shared/data/measure-json.ts";
import type { Failure } from "../../shared/failure.ts";
import { inMib, LIMITS } from "../../shared/limits.ts";
import { type Definition, itemName } from "../../shared/wire/definition.ts";
import { limitExceeded } from "./limits.ts";

/** A server's launch settings are stored with its listing, and count against the same limits. */
const KEPT_FOR_LAUNCH = { definitions: 1, bytes: 64 * 1024, values: 10_000 };
const QUOTED_NAME_LENGTH = 128;

type Rejection = {
  failure: Failure;
  /** Whether the server's whole allowance is spent, so that further pages are not worth asking for. */
  isFinal: boolean;
};

/** Counts a definition against one server's limits, or says why it is left out. */
export type Allowance = (definition: Definition) => Rejection | undefined;

function leftOut(definition: Definition, why: string): Rejection {
  const name = itemName(definition);
  const which = name.length > QUOTED_NAME_LENGTH || name === definition.kind ? "" : ` "${name}"`;
  return { failure: limitExceeded(`The ${definition.kind}${which} was not read: it is ${why}.`), isFinal: false };
}

const spent = (limit: string): Rejection => ({
  failure: limitExceeded(`The server lists more than the limit of ${limit}, and the rest was not read.`),
  isFinal: true,
});

export function createAllowance(): Allowance {
  let { definitions, bytes, values } = KEPT_FOR_LAUNCH;
  return (definition) => {
    // Depth comes first: measuring the size of a deep enough value overflows the stack.
    if (isNestedDeeperThan(definition.body, LIMITS.jsonDepth)) {
      return leftOut(definition, `nested deeper than the limit of ${LIMITS.jsonDepth} levels`);
    }
    const text = JSON.stringify(definition);
    const size = byteLength(text);
    if (size > LIMITS.definitionBytes) return leftOut(definition, `over the limit of ${LIMITS.definitionBytes} bytes`);
    if (definitions >= LIMITS.definitionsPerInstallation) {
      return spent(`${LIMITS.definitionsPerInstallation} definitions`);
    }
    if (bytes + size > LIMITS.installationBytes) return spent(`${inMib(LIMITS.installationBytes)} of definitions`);
    const count = measureJson(text).values;
    if (values + count > LIMITS.requestValues) return spent(`${LIMITS.requestValues} JSON values`);
    values += count;
    definitions += 1;
    bytes += size;
    return undefined;
  };
}
