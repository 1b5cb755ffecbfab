import { childField } from "../../../shared/data/json.ts";
import { expose, type Passage } from "../text/expose.ts";
import type { Fingerprinted } from "./types.ts";

/** One string of a definition, or one stretch of a very long one. */
export class Field {
  #passages: Passage[] | undefined;
  #isAscii: boolean | undefined;

  constructor(
    readonly definition: Fingerprinted,
    /** Such as `description`, `inputSchema.properties.mode.enum[1]`, `args[0]` or, in a skill's file, `text`. */
    readonly path: string,
    readonly text: string,
    /** The string is the name of the member at `path`, not its value. */
    readonly isKey: boolean = false,
    /** Set if `text` is only a stretch of the string, with where in the whole string it starts. */
    readonly within?: { text: string; offset: number },
  ) {}

  /** It holds only printable ASCII, tabs and line breaks, as nearly every string does. */
  get isAscii(): boolean {
    this.#isAscii ??= !/[^ -~\t\n\r]/.test(this.text);
    return this.#isAscii;
  }

  /** Exposed once, however many rules read it. */
  get passages(): Passage[] {
    this.#passages ??= expose(this.text);
    return this.#passages;
  }
}

/** Words of MCP and JSON Schema. They make up most of a definition's strings and can say nothing. */
const VOCABULARY = new Set(
  `name title description type properties required items enum default format inputSchema outputSchema annotations
  additionalProperties anyOf oneOf allOf minimum maximum minLength maxLength minItems maxItems pattern $schema $ref
  readOnlyHint destructiveHint idempotentHint openWorldHint string number integer boolean object array null
  text path http://json-schema.org/draft-07/schema#`.split(/\s+/),
);

/** No word of the vocabulary is longer, and a longer string need not be hashed to learn that. */
const LONGEST_WORD = Math.max(...Array.from(VOCABULARY, (word) => word.length));

const isVocabulary = (text: string): boolean => text.length <= LONGEST_WORD && VOCABULARY.has(text);

/** Every member repeats the path of its parent, so one long key above many members would cost their product. */
const LONGEST_PARENT = 500;

type Parent = { path: string; members: Iterator<[string | number, unknown]> };

const parentAt = (path: string, value: object): Parent => ({
  path: path.slice(0, LONGEST_PARENT),
  members: Array.isArray(value) ? value.entries() : Object.entries(value).values(),
});

/** Every string that a model could read in a definition, member names included, whatever its shape. */
export function* eachField(definition: Fingerprinted): Generator<Field> {
  const { body } = definition;
  if (typeof body === "string" && !isVocabulary(body)) yield new Field(definition, "", body);
  const parents = typeof body === "object" && body !== null ? [parentAt("", body)] : [];
  for (let parent = parents.at(-1); parent !== undefined; parent = parents.at(-1)) {
    const member = parent.members.next();
    if (member.done) {
      parents.pop();
      continue;
    }
    const [key, value] = member.value;
    const path = childField(parent.path, key);
    if (typeof key === "string" && !isVocabulary(key)) yield new Field(definition, path, key, true);
    if (typeof value === "object" && value !== null) parents.push(parentAt(path, value));
    else if (typeof value === "string" && (!isVocabulary(value) || path === "name"))
      yield new Field(definition, path, value);
  }
}

export const fieldsOf = (definition: Fingerprinted): Field[] => [...eachField(definition)];
