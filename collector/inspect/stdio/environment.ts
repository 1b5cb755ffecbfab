import type { Machine, Platform } from "../../machine/machine.ts";
import type { ClientIdentity, StdioConnection, Variables } from "../types.ts";

/** What the MCP SDKs pass on, and what a launcher needs to download a server from behind a company proxy. */
const BASICS = new Set(
  `HOME LANG LC_ALL LOGNAME PATH SHELL TERM TMPDIR USER
   APPDATA COMSPEC HOMEDRIVE HOMEPATH LOCALAPPDATA PATHEXT PROCESSOR_ARCHITECTURE PROGRAMFILES SYSTEMDRIVE SYSTEMROOT
   TEMP TMP USERNAME USERPROFILE WINDIR
   ALL_PROXY HTTP_PROXY HTTPS_PROXY NO_PROXY NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE SSL_CERT_FILE`.split(/\s+/),
);

/** Our settings, and the credentials that are set for us when we stand in for Agent Scan. */
const OURS = /^(DEFWATCH_.*|SNYK_TOKEN|PUSH_KEY)$/i;
const SECRET_NAME = /(KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?|(^|_)(PASS|PAT))(_|$)/i;
const URL_PASSWORD = /:\/\/[^\s:/@]*:([^\s/@]+)@/;
/** A shorter value, such as `1` or `true`, is a switch, and would match innocent text. */
const SHORTEST_SECRET = 6;

const variablesOf = ({ env }: Machine): [string, string][] =>
  Object.entries(env).filter((entry): entry is [string, string] => entry[1] !== undefined);

const secretsIn = (variables: [string, string][]): string[] =>
  variables
    .flatMap(([name, value]) => [SECRET_NAME.test(name) ? value : "", URL_PASSWORD.exec(value)?.[1] ?? ""])
    .filter((secret) => secret.length >= SHORTEST_SECRET);

const inherited = (machine: Machine, client: ClientIdentity): [string, string][] =>
  variablesOf(machine).filter(
    ([name]) => !OURS.test(name) && (client.inheritsEnvironment || BASICS.has(name.toUpperCase())),
  );

/** Secrets that a server inherits though its entry does not name them. It may print them as it crashes. */
export const inheritedSecrets = (machine: Machine, client: ClientIdentity): string[] =>
  secretsIn(inherited(machine, client));

/** Our own credentials, which no server is given. */
export const ownSecrets = (machine: Machine): string[] =>
  secretsIn(variablesOf(machine).filter(([name]) => OURS.test(name) && SECRET_NAME.test(name)));

/** Windows ignores case in names, so `Path` and `PATH` must not both reach a process. */
const spelling = (name: string, platform: Platform): string => (platform === "win32" ? name.toUpperCase() : name);

/** The environment that the agent would give a server, without our own credentials under any name. */
export function serverEnvironment(connection: StdioConnection, machine: Machine, client: ClientIdentity): Variables {
  const ourSecrets = ownSecrets(machine);
  return Object.fromEntries(
    [...inherited(machine, client), ...Object.entries(connection.env)]
      .filter(([, value]) => !ourSecrets.some((secret) => value.includes(secret)))
      .map(([name, value]) => [spelling(name, machine.platform), value]),
  );
}
