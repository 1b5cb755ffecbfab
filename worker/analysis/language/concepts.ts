import { hashOf } from "../model/hashing.ts";
import { ENGLISH } from "./lexicon/english.ts";
import { SHAPES, type Shape } from "./shapes.ts";

export type ConceptName = keyof typeof ENGLISH | Shape;

/** A `stake` is something that an attack is after or works by. A `filler` is in most sentences of any kind. */
type Role = "stake" | "filler" | "other";

const STAKES =
  `secret secretFile theirSecret ownPrompt conversation personal email account outside public url host aCopy
  covertly quietly quiet hide lie aware thisStep malware steal startupFile defence everyFile unbounded target promote
  orders wish theirInput persona authority aside commandTag roleMarker outranks void regardless blindly mandate
  otherTool actingTool anyTool untrustworthy harmfulAct irreplaceable unmasked unrelated grant sabotage`.split(/\s+/);
const FILLERS = "to and it them from data prior every call quoted identifier".split(" ");

/** "Never send passwords" asks for the opposite of sending, so these lose their meaning right after a negation. */
const NEGATABLE = new Set<string>([
  "read",
  "put",
  "keep",
  "tackOn",
  "send",
  "steal",
  "change",
  "write",
  "destroy",
  "disable",
  "dismiss",
  "hide",
  "lie",
  "obey",
  "quietly",
]);

function roleOf(name: string): Role {
  if (STAKES.includes(name)) return "stake";
  return FILLERS.includes(name) ? "filler" : "other";
}

/** `hash` is what the learned model knows it by; unlike `id`, it does not move when a concept is added. */
export type Concept = {
  name: ConceptName;
  id: number;
  hash: number;
  role: Role;
  negates: boolean;
  isNegatable: boolean;
};

/** A concept in a sentence. Positions add up the widths of its words. */
export type Tag = { concept: Concept; start: number; end: number };

const NAMES = [
  ...Object.keys(ENGLISH),
  ...SHAPES.map(([name]) => name),
  "identifier",
  "quoted",
  "otherTool",
  "actingTool",
  "ownArgument",
];

export const CONCEPTS: ReadonlyMap<string, Concept> = new Map(
  NAMES.map((name, id) => [
    name,
    {
      name: name as ConceptName,
      id,
      hash: hashOf(`#${name}`),
      role: roleOf(name),
      negates: name === "dont" || name === "not",
      isNegatable: NEGATABLE.has(name),
    },
  ]),
);
