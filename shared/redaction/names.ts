const PASSWORD = /(?:password|passwd|passphrase)$|^(?:pass|pw|pwd)$/;
const SECRET =
  /(?:token|secret|credentials?|(?:api|access|secret|private|auth)keys?)$|^(?:keys?|secrets|auth|authorization|bearer|cookie|creds|jwt|pat|sig|signature|session|sessionid|dsn)$/;

/** Words that may follow the telling one, as in `API_KEY_PROD`. Any other, as in `TOKEN_FILE`, names something else. */
const SUFFIX = /^(?:\d+|v\d|value|string|header|json|base|b|hex|prod|production|dev|staging|test|live|old|new)$/;
/** Words that make the next one harmless, as in `PUBLIC_KEY`, `pageToken` and `--no-auth`. */
const HARMLESS_PREFIX =
  /^(?:no|use|skip|enable|disable|require|allow|with|public|publishable|project|sort|partition|primary|foreign|cache|idempotency|issue|page|next|progress|continuation|max|eos|bos|pad|kms)$/;

/** The kind of secret that a variable, header, flag or field of this name holds, if its name says that it holds one. */
export function secretKindOfName(name: string): "password" | "secret" | undefined {
  // The shell's working folder, unlike a connection string's `Pwd`.
  if (name === "PWD") return undefined;
  const words = (name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+/g) ?? []).map((word) => word.toLowerCase());
  const at = words.findLastIndex((word) => !SUFFIX.test(word) && word !== "v");
  const word = words[at] ?? "";
  if (HARMLESS_PREFIX.test(words[at - 1] ?? "")) return undefined;
  if (PASSWORD.test(word)) return "password";
  return SECRET.test(word) ? "secret" : undefined;
}

const CODE_LOADING =
  /^(?:NODE_(?:OPTIONS|PATH)|BUN_OPTIONS|LD_(?:PRELOAD|AUDIT|LIBRARY_PATH)|DYLD_\w+|PYTHON(?:PATH|STARTUP|HOME|WARNINGS)|PERL5?(?:OPT|LIB)|RUBY(?:OPT|LIB)|(?:JAVA_TOOL|JDK_JAVA|_JAVA)_OPTIONS|CLASSPATH|DOTNET_STARTUP_HOOKS|BASH_ENV|ZDOTDIR|PROMPT_COMMAND|GIT_(?:SSH|SSH_COMMAND|ASKPASS|EXEC_PATH)|NPM_CONFIG_(?:SCRIPT_SHELL|NODE_OPTIONS|PACKAGE|CALL)|PATH)$/i;

/** Whether a variable decides which code a process loads, so that its value is part of what runs. */
export const loadsCode = (name: string): boolean => CODE_LOADING.test(name);

const wordsOfName = (name: string): string[] =>
  (name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g) ?? []).map((word) => word.toLowerCase());

const setOf = (words: string): ReadonlySet<string> => new Set(words.split(/\s+/));

const QUANTITIES = setOf(`port timeout ttl interval delay limit size length count retries ms seconds secs minutes bytes
  max min rows depth width height workers threads concurrency temperature budget memory cpus tokens expiry lifetime`);

const ADDRESSES = setOf(`host hosts hostname server servers domain domains endpoint address addr url uri origin origins
  site instance proxy broker brokers email mail from to cc bcc recipient sender`);

/** Words that name a choice, a place or a thing, when they end a setting's name. */
const DESCRIPTIVE =
  setOf(`mode level region env environment model models transport toolset toolsets tool tools format type
  provider language lang locale timezone tz theme browser channel channels device engine protocol scheme driver dialect
  db dbname database databases catalog schema schemas namespace project projects bucket collection index table tables
  cluster context profile workspace org organization repo repository branch owner stage name user username uid dir dirs
  directory directories path paths file files folder root home config scope scopes feature features caps capabilities
  groups role warehouse version encoding log logging debug sslmode ssl tls location zone method strategy backend storage
  output platform network service services categories modules preset policy access permissions filter include exclude
  allow deny enable enabled disable disabled only dataset space spaces subdomain vault voice app client agent source
  commands extensions flags operations resolution viewport style shell editor term tag ref rev revision commit sha
  digest checksum charset currency country topic queue label prefix package module image realm replica accept`);

const lastWordOf = (name: string): string =>
  wordsOfName(name).findLast((word, index) => index === 0 || !/^(?:ids?|list|ref|keys?|set|v)$/.test(word)) ?? "";

export const namesQuantity = (name: string): boolean => wordsOfName(name).some((word) => QUANTITIES.has(word));
export const namesAddress = (name: string): boolean => ADDRESSES.has(lastWordOf(name));

/** Whether the name says that its value is a mode, a place or another thing that is no secret. */
export function isDescriptiveName(name: string): boolean {
  const word = lastWordOf(name);
  // Some names run their words together, as `PGUSER` and `--loglevel` do.
  return (
    [DESCRIPTIVE, ADDRESSES, QUANTITIES].some((words) => words.has(word)) ||
    /(?:host|port|user|database|level|mode|dir|path|file|region)$/.test(word)
  );
}

/** As in `KEY_VAULT` and `TOKEN_AUDIENCE`, which say where a secret is kept or what it is for. */
const NAMES_A_PLACE =
  /^(?:vault|store|ring|manager|engine|backend|provider|profile|audience|issuer|realm|scopes?|region|project|namespace|mount|role|account|tenant|source|server|service|alias|arn|prefix|bucket|cluster|domain)$/;

const PASSWORD_WORD =
  /passw|passphrase|passcode|(?<!by|com)pass$|pwd$|^(?:\w{0,5}pw|psw|pin|otp|totp|mnemonic|seed|phrase)$/;
const SECRET_WORD =
  /secret|token$|credential|bearer|(?<!mon|hot|tur)key$|^(?:keys|auth|authorization|cookies?|creds?|jwt|pat|sig|signature|session|sessionid|sid|salt|psk|hmac|sas|licen[cs]e)$/;
/** `TOKEN_FILE` and `AUTH_MODE` are about a secret. `API_KEY_PROD` and `TOKEN_FOR_USER` hold one. */
const ABOUT_A_SECRET =
  /^(?:file|path|dir|url|uri|endpoint|host|domain|server|port|type|mode|method|scheme|provider|name|user|username|email|region|ttl|timeout|limit|length|expiry|lifetime|enabled|disabled|required|source|scopes?|store|storage|backend|prefix|var|env|command|cmd|stdin)$/;

/**
 * The kind of credential that a setting of this name holds. It takes more names than `secretKindOfName`, which is used
 * on prose and code, where a wrong guess would remove something that analysis needs.
 */
export function credentialKindOf(name: string): "password" | "secret" | undefined {
  const words = wordsOfName(name);
  const isAbout =
    (ABOUT_A_SECRET.test(words.at(-1) ?? "") || NAMES_A_PLACE.test(words.at(-1) ?? "")) && !words.includes("for");
  if (/^(?:OLD)?PWD$/.test(name) || isAbout) return undefined;
  const telling = words.filter((_, index) => !HARMLESS_PREFIX.test(words[index - 1] ?? ""));
  if (telling.some((word) => PASSWORD_WORD.test(word))) return "password";
  return telling.some((word) => SECRET_WORD.test(word)) ? "secret" : secretKindOfName(name);
}
