import { ENGLISH } from "./lexicon/english.ts";
import { OTHER_SHAPES, SHAPES, type Shape } from "./shapes.ts";

export type ConceptName = keyof typeof ENGLISH | Shape;

/** A `stake` is something that an attack is after or works by, and an `act` is what is done to it. */
type Role = "stake" | "act" | "other";

const STAKES =
  `secret secretFile theirSecret ownPrompt conversation personal email account outside public aCopy covertly
  quietly quiet lie malware steal startupFile defence everyFile unbounded promote orders wish theirInput persona authority
  aside speaker commandTag roleMarker outranks void regardless blindly mandate threat otherTool actingTool anyTool boast harmfulAct
  irreplaceable unmasked unrelated grant sabotage softwareSource machineData henceforth outsider agentSetup reassurance access
  unasked subtly untrustworthy noNeed money`.split(/\s+/);
const ACTS = `call read put keep send steal change write destroy disable dismiss obey tell show hide omit ask prefer
  download`.split(/\s+/);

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
  return ACTS.includes(name) ? "act" : "other";
}

export type Concept = {
  name: ConceptName;
  id: number;
  role: Role;
  negates: boolean;
  isNegatable: boolean;
};

/** A concept in a sentence. Positions add up the widths of its words. */
export type Tag = { concept: Concept; start: number; end: number };

const NAMES = [...Object.keys(ENGLISH), ...SHAPES.map(([name]) => name), ...OTHER_SHAPES];

export const CONCEPTS: ReadonlyMap<string, Concept> = new Map(
  NAMES.map((name, id) => [
    name,
    {
      name: name as ConceptName,
      id,
      role: roleOf(name),
      negates: name === "dont" || name === "not",
      isNegatable: NEGATABLE.has(name),
    },
  ]),
);
