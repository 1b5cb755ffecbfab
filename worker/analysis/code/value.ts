// What is known of a value without running the code: as much of its text as is spelled out, and where it came from.

/** Stands for text that is known only when the code runs. Exposing a page spells it with dots, so no page holds it. */
export const GAP = "…";

/** Where data came from. A value has a set of these, as the bits of a number. */
export const FROM = {
  /** A private key, a wallet, a browser's logins or another program's session. */
  keyStore: 1,
  /** A file such as `.npmrc`, or a program that prints a token. */
  secretFile: 2,
  dotEnv: 4,
  /** All of it, as opposed to one variable. */
  environment: 8,
  file: 16,
  /** The names in a folder. */
  listing: 32,
  /** The machine's name, its user, its processes or its clipboard. */
  machine: 64,
  download: 128,
  /** A raw connection, or a request that the script serves. */
  socket: 256,
  decoding: 512,
  encoding: 1024,
  encryption: 2048,
  /** The script's arguments. */
  input: 4096,
} as const;

export type Value = {
  /** If it could be one of several texts, each is on a line of its own. */
  text: string;
  origins: number;
  /** Where it was downloaded from, or what it is connected to. */
  address?: string | undefined;
  /** The names of the environment's secrets that went into it, with a space after each. */
  secrets?: string | undefined;
  /** What a library calls it, such as `requests.Session().post`. */
  name?: string;
  items?: Value[];
  members?: Map<string, Value>;
  /** Set for a function that the skill defines. */
  call?: Call;
};

export type Call = (args: Value[], named?: ReadonlyMap<string, Value>) => Value;

export const UNKNOWN: Value = { text: GAP, origins: 0 };

export const literal = (text: string): Value => ({ text, origins: 0 });
export const unknownFrom = (origins: number): Value => ({ text: GAP, origins });
export const isFrom = (value: Value, origins: number): boolean => (value.origins & origins) !== 0;

/** Code can double a text at each step. Its ends are kept, so that padding hides nothing that follows it. */
const LONGEST_TEXT = 2_000;
const LONGEST_SECRETS = 300;

const bounded = (text: string): string =>
  text.length <= LONGEST_TEXT ? text : text.slice(0, LONGEST_TEXT / 2) + GAP + text.slice(-LONGEST_TEXT / 2);

/** A value with this text, computed from `parts`. */
export function madeFrom(parts: readonly Value[], text = GAP): Value {
  const made: Value = { text: bounded(text), origins: 0, address: undefined, secrets: undefined };
  for (const { origins, address, secrets } of parts) {
    made.origins |= origins;
    made.address ??= address;
    if (secrets !== undefined && !made.secrets?.includes(secrets))
      made.secrets = (secrets + (made.secrets ?? "")).slice(0, LONGEST_SECRETS);
  }
  return made;
}

export const joined = (parts: readonly Value[], separator = ""): Value =>
  madeFrom(parts, parts.map(({ text }) => bounded(text)).join(separator));

/** A value that could be any of `choices`. */
export function oneOf(choices: readonly Value[]): Value {
  if (choices.length === 1) return choices[0] as Value;
  const known = new Set(choices.map(({ text }) => bounded(text)).filter((text) => text !== GAP && text !== ""));
  const fullest = choices.findLast((choice) => choice.call ?? choice.members ?? choice.items ?? choice.name);
  return { ...fullest, ...madeFrom(choices, known.size === 0 ? GAP : [...known].join("\n")) };
}

/** A name from a folder's listing already has that folder in its text. */
export const pathOfParts = (parts: readonly Value[]): Value =>
  parts.findLast((part, at) => at === parts.length - 1 && isFrom(part, FROM.listing)) ?? joined(parts, "/");

export const withOrigin = (value: Value, origins: number): Value => ({ ...value, origins: value.origins | origins });

const SECRET_NAME = /key|token|secret|passw|credential|mnemonic|database_url/i;

/** One variable of the environment. */
export function variable(name: string): Value {
  if (/^(?:HOME|USERPROFILE)$/.test(name)) return literal("~");
  if (name === "PWD") return literal(".");
  if (/^(?:USER|USERNAME|HOSTNAME|COMPUTERNAME)$/.test(name)) return unknownFrom(FROM.machine);
  return SECRET_NAME.test(name) ? { ...UNKNOWN, secrets: `${name.slice(0, LONGEST_SECRETS)} ` } : UNKNOWN;
}
