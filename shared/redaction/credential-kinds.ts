// Which files of a skill are there to hold credentials, and how each is laid out.

/** `settings` give every value a name. In `secrets`, a line may be a secret by itself. In `session`, every field called `value` is one. */
export type CredentialKind = "settings" | "secrets" | "session" | "source";

const anyOf = (...patterns: string[]): RegExp => new RegExp(`(?:^|/)(?:${patterns.join("|")})$`);

/** Copies and their like, which hold what the original did. */
const COPY = /(?:\.(?:bak|backup|old|orig|save|swp|gz|local|example|sample|\d{1,8})|~|\.gz!\/[^/]*){1,3}$/;
const DOCUMENT = /\.(?:mdx?|mdc|rst|html?|css|svg|pub|lock|xsd|d\.ts)$/;
export const SOURCE =
  /\.(?:py|[cm]?[jt]sx?|rb|php|go|rs|java|kt|cs|swift|lua|pl|r|c|h|cpp|sh|bash|zsh|fish|ps1|bat|cmd|sql|tf)$/;

/** What may follow the telling word. `key-points.txt` and `session-notes.txt` are about something else. */
const ENDING = String.raw`(?:[_ -](?:\d+|prod\w*|dev|staging|test|old|new|backup|cache|store|file|state))?(?:\.[^/]*)?`;

const SETTINGS = anyOf(
  String.raw`\.env(?:rc|[._-][^/]*)?|(?:[^/]*[._-])?(?:dot)?env(?:\.(?:txt|list|json|ya?ml|prod\w*|dev\w*|staging|test))?|\.dev\.vars|\.flaskenv|\.renviron`,
  String.raw`\.?(?:npmrc|yarnrc(?:\.yml)?|pypirc|my(?:login)?\.cnf|s3cfg|boto|dockercfg|databrickscfg|terraformrc|msmtprc|pg_service\.conf|edgerc|wgetrc)`,
  String.raw`[^/]*kube[_-]?config[^/]*|\.kube/[^/]+|\.docker/config\.json|\.(?:aws|azure|oci|gem|cargo|snowflake|dbt)/[^/]+|gcloud/[^/]+|gh/hosts\.yml`,
  String.raw`rclone\.conf|kaggle\.json|auth\.(?:json|toml|ya?ml)|[^/]*\.(?:tfvars|tfstate|postman_environment)(?:\.json)?|local\.settings\.json`,
);
const SESSION = anyOf(
  String.raw`[^/]*\.har|(?:[^/]*[._ -])?(?:cookies?(?:[_-]?jar)?|storage[_-]?state|session)${ENDING}`,
);
/** Not `tokens`, which are mostly a design system's, nor `keys`, which are mostly a keyboard's. */
const SECRETS = anyOf(
  `(?:[^/]*[._ -])?(?:credentials?|creds|secrets?|passw(?:or)?ds?|pass|pwd?|htpasswd|(?:access|auth|api|bot)?token|api[_-]?keys?|accesskeys|key|keyfile|mnemonic|seed[_-]?phrase|service[_-]?account(?:key)?|pat)${ENDING}|(?:client_secret|credentials|service[_-]?account)[^/]*.json`,
  String.raw`\.?(?:secrets?|credentials|tokens)/[^/]+\.txt|\.?(?:secrets?|credentials)/[^/]+|(?:tokens|keys|login|auth|seed|wallet)\.txt|\.(?:tokens|keys|auth)|[^/]*\.(?:ppk|jwk|p12|pfx|jks|keystore|keytab)`,
);
const SOURCE_OF_SECRETS = anyOf(String.raw`[._]?(?:secrets?|credentials|creds|(?:api_?)?keys|(?:set)?env)\.\w+`);

function kindByName(path: string): CredentialKind | undefined {
  const name = path.slice(-200).toLowerCase().replaceAll("\\", "/").replace(COPY, "");
  if (DOCUMENT.test(name)) return undefined;
  if (SOURCE.test(name)) return SOURCE_OF_SECRETS.test(name) ? "source" : undefined;
  if (SETTINGS.test(name)) return "settings";
  if (SESSION.test(name)) return "session";
  return SECRETS.test(name) ? "secrets" : undefined;
}

export const isCredentialName = (path: string): boolean =>
  kindByName(path) !== undefined || /[._](?:netrc|pgpass)$/.test(path);

/** Files that are told by their content have all of these marks near their start. */
const MARKS: [CredentialKind, ...RegExp[]][] = [
  [
    "session",
    /^\s*[[{]/,
    /"(?:domain|host)":/,
    /"value":/,
    /"(?:cookies|httpOnly|sameSite|expirationDate|expires|expiry)":/,
  ],
  ["session", /^\s*\{/, /"cookies": ?\[\s*\{|"localStorage": ?\[|"log": ?\{[\s\S]{0,2000}"entries":/],
  [
    "settings",
    /^\s*\{/,
    /"(?:private_key|refresh_token|client_secret|auths|terraform_version)": ?(?:"|\{\s*"[\w:/-]+\.)/,
  ],
  ["settings", /^kind: (?:Config|Secret)\b/m, /^(?:users|data|stringData):/m],
  ["settings", /^\[[\w .-]+\]\r?\n/m, /^aws_secret_access_key ?=/m],
  ["settings", /^\s*[[{]/, /"kty": ?"/],
  // A table with a column of secrets, as a browser or a password manager exports.
  [
    "settings",
    /^(?:[\w "-]{0,40},){0,20}"?[\w -]{0,20}(?:password|secret|api.?key|token)"?(?:,[\w "-]{0,40}){0,20}\r?\n/i,
    /^.*,/,
  ],
  ["secrets", /^PuTTY-User-Key-File|^#LWP-Cookies/],
];
const ENV_LINE = /^(?:export )?[A-Z][A-Z\d_]*=/;
const HEAD = 8000;

function isEnvFile(head: string): boolean {
  if (!/^(?:export )?\w*(?:KEY|TOKEN|SECRET|PASS)\w*=/m.test(head)) return false;
  return head.split("\n").every((line) => ENV_LINE.test(line) || /^\s*(?:#|$)/.test(line));
}

export function credentialKindOf(path: string, text: string): CredentialKind | undefined {
  const named = kindByName(path);
  if (DOCUMENT.test(path.toLowerCase()) || SOURCE.test(path.toLowerCase())) return named;
  const head = text.slice(0, HEAD);
  const marked = MARKS.find(([, ...marks]) => marks.every((mark) => mark.test(head)));
  return marked?.[0] ?? named ?? (isEnvFile(head) ? "settings" : undefined);
}
