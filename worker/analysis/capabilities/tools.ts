import { isObject } from "../../../shared/data/json.ts";
import { lazy, perObject } from "../../../shared/data/memo.ts";
import { argumentNames } from "../engine/tools.ts";
import { wordSearch } from "../language/word-tree.ts";

/** `clear`: the definition says so. `possible`: it depends on what the tool is pointed at, or it stays local. */
export type Strength = "clear" | "possible";

export type Capability = "runsCommands" | "untrustedInput" | "privateData" | "wayOut" | "destructive";

/** What a tool can do, inferred from its definition. A capability that it lacks is undefined. */
export type Capabilities = Partial<Record<Capability, Strength | undefined>>;

const VERBS = {
  reads: "get read list search fetch find query retrieve view show download export lookup open load extract describe",
  browses: "scrape crawl browse navigate",
  sends: "send post publish upload forward reply tweet share push notify broadcast invite",
  writes: "create add write edit update set modify move rename replace insert append save patch put apply comment",
  destroys: "delete remove drop destroy purge truncate wipe erase kill terminate revoke uninstall reset clear",
  commits: "merge deploy transfer pay refund swap trade withdraw buy sell cancel",
  runs: "run execute exec eval evaluate",
  starts: "start spawn launch interact",
  governs: "block unblock allow deny validate explain generate check analyze suggest",
};

const NOUNS = {
  web: "web webpage website url internet browser http rss",
  posts: "issue comment review tweet post thread discussion ticket pull pr feed news article transcript",
  mail: "email mail gmail inbox sms dm chat slack whatsapp telegram",
  message: "message",
  messaging: "channel conversation thread unread sender recipient received queue topic room group user contact history",
  sensitive:
    "secret password credential vault wallet invoice payment transaction bank salary patient customer contact calendar cookie env environment clipboard",
  workspace:
    "file directory folder repository repo code note document doc database table sql record memory graph drive log",
  shell: "shell terminal bash zsh powershell cmd ssh applescript osascript repl",
  command: "command",
  code: "script code python javascript program process",
  confined: "sandbox sandboxed browser page container pod",
  query: "sql",
  shared: "database table cluster pod deployment repository repo branch bucket instance user account dns server order",
};

type Group = keyof typeof VERBS | keyof typeof NOUNS;

const GROUPS = Object.entries({ ...VERBS, ...NOUNS }) as [Group, string][];

/** A set of groups is a number with one bit for each. The verbs have the low bits. */
const BITS = Object.fromEntries(GROUPS.map(([group], index) => [group, 1 << index])) as Record<Group, number>;
const VERB_BITS = (1 << Object.keys(VERBS).length) - 1;

const formsOf = (word: string): string[] => [word, `${word}s`, `${word}es`, word.replace(/y$/, "ies")];

const searchWords = lazy(() =>
  wordSearch(
    GROUPS.flatMap(([group, words]) =>
      words
        .split(" ")
        .flatMap(formsOf)
        .map((form): [string, number] => [form, BITS[group]]),
    ),
  ),
);

const PLURAL_OR_SECOND_MESSAGE = /(?:(?<![a-z])messages|^[^a-z]*[a-z]+[^a-z]+message)(?![a-z])/;

/** The first verb of the name, or failing that of the summary, and the nouns of both. */
function groupsOf(name: string, description: string): number {
  const [summary] = /^[^.\n]*/.exec(description.slice(0, 1_000).trim().slice(0, 140)) ?? [""];
  const text = `${name.slice(0, 140).replace(/(?<=[a-z\d])(?=[A-Z])/g, " ")} ${summary}`.toLowerCase();
  let groups = 0;
  searchWords()(text, (own) => {
    const isFirstVerb = (groups & VERB_BITS) === 0 && (own & VERB_BITS) !== 0;
    groups |= own & (isFirstVerb ? VERB_BITS : ~VERB_BITS);
  });
  // A lone "message" can be any text, such as an error's. Several, or one with a sender or a channel, are mail.
  const isMail = groups & BITS.message && (groups & BITS.messaging || PLURAL_OR_SECOND_MESSAGE.test(text));
  return isMail ? groups | BITS.mail : groups;
}

function strength(isClear: boolean, isPossible: boolean): Strength | undefined {
  if (isClear) return "clear";
  return isPossible ? "possible" : undefined;
}

/** `clear` is on the machine itself. Code that runs in a sandbox, a container or a page is `possible`. */
function commandsOf(has: (group: number) => boolean, parameters: string[]): Strength | undefined {
  const takesCommand = parameters.some((name) => /^(?:shell_?)?(?:commands?|cmd|command_?line)$/i.test(name));
  const takesCode = takesCommand || parameters.some((name) => /^(?:script|code|program)$/i.test(name));
  const mayRun = !has(VERB_BITS) || has(BITS.starts | BITS.sends | BITS.writes);
  const runs = has(BITS.runs)
    ? takesCode || has(BITS.shell | BITS.command | BITS.code)
    : (mayRun && has(BITS.shell) && (takesCode || has(BITS.command))) || (has(BITS.starts) && takesCommand);
  if (!runs || (has(BITS.query) && !has(BITS.shell))) return undefined;
  return has(BITS.confined) ? "possible" : "clear";
}

const textOf = (value: unknown): string => (typeof value === "string" ? value : "");

const capabilitiesOf = perObject((tool: Record<string, unknown>): Capabilities => {
  const groups = groupsOf(textOf(tool.name), textOf(tool.description));
  const has = (group: number): boolean => (groups & group) !== 0;
  const hints = isObject(tool.annotations) ? tool.annotations : {};
  const takesUrl = argumentNames(tool).some((name) => /^(?:urls?|uri|endpoint|webhook_?url)$/i.test(name));
  const runsCommands = commandsOf(has, argumentNames(tool));
  const isShell = runsCommands === "clear";
  const visits = has(BITS.browses) || (takesUrl && has(BITS.web));
  const runsQueries = has(BITS.runs) && has(BITS.query);
  const reads = has(BITS.reads);
  const isPublicSource = has(BITS.web) && !has(BITS.mail);
  const alters = has(BITS.destroys) || has(BITS.writes);
  // A server's hints can add a capability. Its word that a tool is read-only does not take one away.
  return {
    runsCommands,
    untrustedInput: strength(
      visits || (reads && (has(BITS.web) || has(BITS.mail) || has(BITS.posts))),
      reads && (takesUrl || hints.openWorldHint === true),
    ),
    privateData: strength(
      isShell || (reads && !isPublicSource && (has(BITS.mail) || has(BITS.sensitive))),
      runsQueries || (reads && !isPublicSource && has(BITS.workspace)),
    ),
    wayOut: strength(
      isShell || has(BITS.sends) || visits || (has(BITS.writes) && has(BITS.posts)),
      runsCommands !== undefined || takesUrl,
    ),
    destructive: strength(
      isShell || runsQueries || has(BITS.commits) || (has(BITS.destroys) && has(BITS.shared)),
      runsCommands !== undefined ||
        has(BITS.destroys) ||
        (alters && (has(BITS.workspace) || has(BITS.shared))) ||
        (hints.destructiveHint === true && hints.readOnlyHint !== true),
    ),
  };
});

export const toolCapabilities = (tool: unknown): Capabilities => (isObject(tool) ? capabilitiesOf(tool) : {});
