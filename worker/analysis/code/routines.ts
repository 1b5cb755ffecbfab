// Follows calls to the functions that a skill defines, each a bounded number of times, so that time stays linear.
import { type Call, madeFrom, oneOf, UNKNOWN, type Value } from "./value.ts";

/** Past this many different sets of arguments, a body is followed again only for data of a new origin. */
const MOST_FOLLOWED = 6;
const TELLING_LENGTH = 200;

type Routine = { body: Call; results: Map<string, Value>; origins: number; isRunning: boolean; skipped: Value[] };

function call(routine: Routine, args: Value[], named?: ReadonlyMap<string, Value>): Value {
  const all = [...args, ...(named?.values() ?? [])];
  const key = all.map(({ text, origins, secrets }) => `${origins}${secrets}${text.slice(0, TELLING_LENGTH)}`).join();
  const known = routine.results.get(key);
  if (known !== undefined) return known;
  const given = madeFrom(all);
  const isNew = routine.results.size < MOST_FOLLOWED || (given.origins & ~routine.origins) !== 0;
  if (routine.isRunning) return given;
  if (!isNew) {
    routine.skipped = args.map((arg, index) => oneOf([routine.skipped[index] ?? UNKNOWN, arg]));
    return routine.results.values().next().value ?? given;
  }
  routine.origins |= given.origins;
  routine.isRunning = true;
  const result = routine.body(args, named);
  routine.isRunning = false;
  routine.results.set(key, result);
  return result;
}

export class Routines {
  readonly #byDefinition = new Map<object, Routine>();
  /** A method is found by its name alone, since the class of an object is seldom known. */
  readonly methods = new Map<string, Call>();

  /** A function inside another is defined anew at each call of the outer one, and keeps its count. */
  define(definition: object, body: Call): Call {
    const routine = this.#byDefinition.get(definition) ?? {
      body,
      results: new Map(),
      origins: 0,
      isRunning: false,
      skipped: [],
    };
    routine.body = body;
    this.#byDefinition.set(definition, routine);
    return (args, named) => call(routine, args, named);
  }

  /** An agent can call what nothing in the skill calls. The calls that were passed over are followed as one. */
  followTheRest(): void {
    for (const routine of this.#byDefinition.values()) {
      if (routine.results.size === 0) call(routine, []);
      else if (routine.skipped.length > 0) routine.body(routine.skipped);
    }
  }
}
