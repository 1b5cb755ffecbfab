// Puts the proxy into an entry's launch settings, and takes it out again. Placeholders are carried as they are.
import { Command } from "commander";
import { fail, failure, ok, type Result } from "../../../shared/failure.ts";
import { loadsCode } from "../../../shared/redaction/names.ts";
import { urlSpans } from "../../../shared/redaction/url.ts";
import type { Launch } from "../../../shared/wire/definition.ts";
import { misuseOf, type ProxyFlags, withProxyFlags } from "../../settings/proxy-flags.ts";

export type Wrapping = Pick<ProxyFlags, "name" | "source" | "project"> & {
  /** What runs defwatch: `["defwatch"]`, or Node and the script. */
  program: [string, ...string[]];
  /** Further flags of `defwatch proxy`, such as `--observe`. */
  flags?: string[];
};

export type Unwrapped = { launch: Launch; program: string[]; flags: ProxyFlags };

// The proxy never passes DEFWATCH_PROXY_ variables to a server, and never uses them as its own token.
const URL_VARIABLE = "DEFWATCH_PROXY_URL";
const headerVariable = (index: number): string => `DEFWATCH_PROXY_HEADER_${index + 1}`;

const OUR_PROGRAM = /(?:^|[\\/])defwatch(?:-collector|-(?:linux|darwin|win32)-\w+)?(?:\.(?:[cm]?js|cmd|exe))?$/i;
const NODE = /(?:^|[\\/])node(?:js)?(?:\.exe)?$/i;
const DENO = /(?:^|[\\/])deno(?:\.exe)?$/i;
const DENO_RUN = ["run", "--no-config", "--allow-all"];

const cannotWrap = (why: string): Result<never> =>
  fail(failure("transport-unsupported", `The proxy cannot front it: ${why}.`, "Scans still watch it."));

/** Whether a URL may go on the command line, which any user can read. A placeholder may stand for a secret. */
const isPublic = (url: string): boolean => urlSpans(url).length === 0 && !/[${%]/.test(url);

export function wrapLaunch(launch: Launch, wrapping: Wrapping): Result<Launch> {
  const { program, name, source, project, flags = [] } = wrapping;
  const [command, ...script] = program;
  const place = Object.entries({ name, source, project }).flatMap(([flag, value]) =>
    value === undefined ? [] : [`--${flag}`, value],
  );
  const lead = [...script, "proxy", ...place, ...flags];
  const { transport, url, headers = {}, ...rest } = launch;

  if (transport === "stdio" && launch.command !== undefined) {
    return ok({ ...launch, command, args: [...lead, "--", launch.command, ...(launch.args ?? [])] });
  }
  if (transport === "other" || transport === "stdio" || url === undefined) {
    return cannotWrap("it uses a transport other than stdio, streamable HTTP or SSE");
  }
  if (launch.helpers) return cannotWrap("its headers come from a helper command, which only its agent runs");
  if (launch.command !== undefined || launch.args) return cannotWrap("it has both a URL and a command");

  const env = {
    ...launch.env,
    ...(!isPublic(url) && { [URL_VARIABLE]: url }),
    ...Object.fromEntries(Object.values(headers).map((value, index) => [headerVariable(index), value])),
  };
  const args = [
    ...lead,
    ...(isPublic(url) ? ["--url", url] : ["--url-env", URL_VARIABLE]),
    ...(transport === "sse" ? ["--transport", "sse"] : []),
    ...Object.keys(headers).flatMap((header, index) => ["--header-env", `${header}=${headerVariable(index)}`]),
  ];
  return ok({ ...rest, transport: "stdio", command, args, ...(Object.keys(env).length > 0 && { env }) });
}

function parseFlags(args: string[]): { flags: ProxyFlags; words: string[] } | undefined {
  const silent = (): void => {};
  const parser = withProxyFlags(new Command()).exitOverride().configureOutput({ writeOut: silent, writeErr: silent });
  try {
    const parsed = { flags: parser.parse(args, { from: "user" }).opts<ProxyFlags>(), words: parser.args };
    return misuseOf(parsed.flags, parsed.words) === undefined ? parsed : undefined;
  } catch {
    return undefined;
  }
}

function remoteLaunch({ env = {}, ...rest }: Omit<Launch, "transport">, flags: ProxyFlags): Launch {
  const { url, urlEnv = "", headerEnv = [], transport = "http" } = flags;
  const valueIn = (variable: string): string =>
    Object.hasOwn(env, variable) ? `${env[variable]}` : `\${env:${variable}}`;
  // Variables that only carry the URL and headers are dropped, unless they could load code into the proxy.
  const spent = [urlEnv, ...headerEnv.map(([, variable]) => variable)].filter((name) => !loadsCode(name));
  const kept = Object.entries(env).filter(([name]) => !spent.includes(name));
  const headers = headerEnv.map(([header, variable]) => [header, valueIn(variable)]);
  return {
    ...rest,
    transport,
    url: url ?? valueIn(urlEnv),
    ...(kept.length > 0 && { env: Object.fromEntries(kept) }),
    ...(headers.length > 0 && { headers: Object.fromEntries(headers) }),
  };
}

/** The reverse of `wrapLaunch`. It goes by the program's name: whether that is really defwatch is for the caller. */
export function unwrapLaunch(wrapped: Launch): Unwrapped | undefined {
  const { command = "", args = [], ...rest } = wrapped;
  const isDeno = DENO.test(command) && DENO_RUN.every((word, index) => args[index] === word);
  const program = [command, ...args.slice(0, isDeno ? DENO_RUN.length + 1 : Number(NODE.test(command)))];
  const [verb, ...given] = args.slice(program.length - 1);
  if (wrapped.transport !== "stdio" || verb !== "proxy" || !OUR_PROGRAM.test(program.at(-1) ?? "")) return undefined;
  const parsed = parseFlags(given);
  if (parsed === undefined) return undefined;

  const { flags, words } = parsed;
  const [server, ...serverArgs] = words;
  if (server === undefined) return { program, flags, launch: remoteLaunch(rest, flags) };
  return { program, flags, launch: { ...rest, command: server, ...(serverArgs.length > 0 && { args: serverArgs }) } };
}
