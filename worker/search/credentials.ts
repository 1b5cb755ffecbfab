import { PLAIN_VALUE, REDACTION_MARKER } from "../../shared/redaction/marker.ts";
import { secretKindOfName } from "../../shared/redaction/names.ts";
import type { Launch } from "../../shared/wire/definition.ts";

/** `$NAME`, `${NAME}`, `${env:NAME}`, `${input:name}`, `{env:NAME}` and `%NAME%`. */
const VARIABLE =
  /\$\{(?:\w{1,16}:(?!-))?(\w[\w.-]{0,127})|\{env:(\w{1,128})|\$([A-Za-z_]\w{0,127})|%([A-Za-z_]\w{2,127})%/g;

const variablesIn = (text: string): string[] => [...text.matchAll(VARIABLE)].map((match) => match.slice(1).join(""));

const isSecretName = (name: string): boolean => secretKindOfName(name) !== undefined;

const hadSecret = (text: string): boolean =>
  [...text.matchAll(REDACTION_MARKER)].some(([, kind]) => kind !== PLAIN_VALUE);

/** A variable that fills a secret setting is a credential whatever it is called. */
const ofSetting = (name: string, value: string): string[] =>
  isSecretName(name) || hadSecret(value) ? [name, ...variablesIn(value)] : variablesIn(value).filter(isSecretName);

function ofUrl(url: string): string[] {
  const [address = "", ...parameters] = url.split(/[?&#]/);
  return [
    ...ofSetting("url", address),
    ...parameters.flatMap((parameter) => ofSetting(parameter.split("=", 1)[0] ?? "", parameter)),
  ];
}

function ofArgument(argument: string, index: number, args: string[]): string[] {
  const assigned = /^([\w-]+)[=:](?!\/\/)/.exec(argument)?.[1];
  const flag = argument.startsWith("-") ? undefined : /^-[\w-]+$/.exec(args[index - 1] ?? "")?.[0];
  // `docker run -e NAME` hands on a variable of the agent's own environment.
  if (assigned === undefined && (flag === "-e" || flag === "--env")) return [argument].filter(isSecretName);
  return ofSetting(assigned ?? flag ?? `args[${index}]`, argument);
}

/** Names what redacted launch settings hand to a server as credentials: what to rotate if it was hostile. */
export function credentialNames(launches: Launch[]): string[] {
  const names = launches.flatMap(({ command = "", args = [], env = {}, headers = {}, url = "", envFile }) => [
    ...[...Object.entries(env), ...Object.entries(headers)].flatMap(([name, value]) => ofSetting(name, value)),
    ...ofSetting("command", command),
    ...args.flatMap(ofArgument),
    ...ofUrl(url),
    ...(envFile === undefined ? [] : [`envFile:${envFile}`]),
  ]);
  return [...new Set(names)].sort();
}
