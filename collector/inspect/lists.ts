import { isNestedDeeperThan } from "../../shared/data/json.ts";
import type { DefinitionKind } from "../../shared/kinds.ts";
import { LIMITS } from "../../shared/limits.ts";
import type { Definition } from "../../shared/wire/definition.ts";
import { type Allowance, createAllowance } from "./allowance.ts";
import { limitExceeded } from "./limits.ts";
import { type KindList, type List, readPages } from "./pages.ts";
import type { Session } from "./session.ts";
import type { Listing } from "./types.ts";

/** In order of importance, since they share one deadline and one allowance. */
export const LISTS: List[] = [
  { kind: "tool", method: "tools/list", field: "tools", capability: "tools" },
  { kind: "prompt", method: "prompts/list", field: "prompts", capability: "prompts" },
  { kind: "resourceTemplate", method: "resources/templates/list", field: "resourceTemplates", capability: "resources" },
  { kind: "resource", method: "resources/list", field: "resources", capability: "resources" },
];

export type Lists = Omit<Listing, "capabilities" | "diagnostics" | "secrets">;

export function readInstructions(instructions: unknown, admit: Allowance): KindList {
  if (instructions === undefined || instructions === null || instructions === "") {
    return { definitions: [], failures: [] };
  }
  if (isNestedDeeperThan(instructions, LIMITS.jsonDepth)) {
    const reason = `The server's instructions are nested deeper than the limit of ${LIMITS.jsonDepth} levels.`;
    return { definitions: [], failures: [limitExceeded(reason)] };
  }
  const text = typeof instructions === "string" ? instructions : JSON.stringify(instructions);
  const definition: Definition = { kind: "instructions", body: { text } };
  const rejection = admit(definition);
  return rejection ? { definitions: [], failures: [rejection.failure] } : { definitions: [definition], failures: [] };
}

/** Some agents ask for tools whatever a server advertises. Other lists that it does not advertise may go unanswered. */
const isAskedFor = ({ handshake }: Session, { kind, capability }: List): boolean =>
  kind === "tool" || Boolean(handshake.capabilities[capability]);

async function readOnce(session: Session): Promise<Lists> {
  const { instructions, protocolVersion, serverInfo } = session.handshake;
  const admit = createAllowance();
  const lists = new Map<DefinitionKind, KindList>([["instructions", readInstructions(instructions, admit)]]);
  for (const list of LISTS) {
    const isAsked = isAskedFor(session, list);
    lists.set(list.kind, isAsked ? await readPages(session, list, admit) : { definitions: [], failures: [] });
  }

  const all = [...lists.values()];
  // One cause, such as a timeout, fails every list that was still to come.
  const failures = [...new Map(all.flatMap((each) => each.failures).map((each) => [each.message, each])).values()];
  return {
    status: failures.length === 0 ? "inspected" : "partial",
    definitions: all.flatMap((list) => list.definitions),
    complete: [...lists].filter(([, list]) => list.failures.length === 0).map(([kind]) => kind),
    failures,
    protocolVersion,
    serverInfo,
  };
}

/** Everything that a server offers now. Calls no tool, and may be repeated on one session. */
export async function listDefinitions(session: Session): Promise<Lists> {
  const changes = (): number => session.changesTo("tools") + session.changesTo("prompts");
  const before = changes();
  const first = await readOnce(session);
  if (changes() === before) return first;

  // Servers often add tools just after the handshake and announce it, and an agent then lists again.
  const second = await readOnce(session);
  if (second.status === "inspected") return second;
  // What was read first is still worth analysing, but is known to be out of date.
  const fuller = second.definitions.length >= first.definitions.length ? second : first;
  return { ...second, definitions: fuller.definitions, complete: fuller === second ? second.complete : [] };
}
