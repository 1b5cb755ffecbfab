// What the programs that a command line can start do with their arguments and their input.
import type { Language, Trace } from "./trace.ts";
import {
  FROM,
  GAP,
  isFrom,
  joined,
  literal,
  madeFrom,
  oneOf,
  UNKNOWN,
  unknownFrom,
  type Value,
  variable,
  withOrigin,
} from "./value.ts";

/** `input` is undefined when nothing is piped in. */
type Invocation = { trace: Trace; program: string; args: Value[]; input: Value | undefined };

/** Gives what the program prints. */
type Program = (invocation: Invocation) => Value;

const isOption = ({ text }: Value): boolean => /^-./.test(text);
const operandsOf = (args: Value[]): Value[] => args.filter((arg) => !isOption(arg));
const has = (args: Value[], option: RegExp): boolean => args.some(({ text }) => option.test(text));
const piped = (input: Value | undefined): Value[] => (input === undefined ? [] : [input]);

/** The values of the options that match, written as `-o x` or as `--output=x`. */
function valuesOf(args: Value[], option: RegExp): Value[] {
  return args.flatMap((arg, index) => {
    const [name = "", ...rest] = isOption(arg) ? arg.text.split("=") : [];
    if (!option.test(name)) return [];
    return rest.length > 0 ? [{ ...arg, text: rest.join("=") }] : args.slice(index + 1, index + 2);
  });
}

const without = (args: Value[], taken: Value[]): Value[] => {
  const set = new Set(taken);
  return args.filter((arg) => !set.has(arg));
};

export const asAddress = (host: Value): Value =>
  host.text.includes("://") ? host : { ...host, text: host.text.replace(/^(?=[\w…-]{1,63}[.@…])/gm, "tcp://") };

function fetches({ trace, program, args, input }: Invocation): Value {
  const isCurl = program === "curl";
  const texts = valuesOf(args, /^(?:-[a-zA-Z]{0,4}[dF]|--(?:data|form|json|post-data|body-data)[\w-]*|-Body)$/);
  const uploads = valuesOf(args, /^(?:-[a-zA-Z]{0,4}T|--(?:upload|post|body)-file|-InFile)$/);
  const credentials = valuesOf(
    args,
    /^(?:-[a-zA-Z]{0,4}[Hub]|--(?:header|user|cookie|cert|key|cacert|oauth2-bearer))$/,
  );
  const saved = valuesOf(
    args,
    isCurl ? /^(?:-[a-zA-Z]{0,5}o|--output)$/ : /^(?:-[a-z]{0,4}O|--output-document|-OutFile)$/,
  );
  const others = valuesOf(args, /^(?:-[a-zA-Z]{0,4}[XwAemx]|--(?:request|proto|proxy|retry|[\w-]*time[\w-]*))$/);
  const read = (path: Value): Value => (path.text === "-" ? (input ?? UNKNOWN) : trace.read(path));
  const body = [
    ...uploads.map(read),
    ...texts.map((each) => {
      const path = /^(?:[\w[\]-]{1,40}=?)?@([^;]+)/.exec(each.text)?.[1];
      return path === undefined ? each : read({ ...each, text: path });
    }),
  ];
  const address = asAddress(
    oneOf(operandsOf(without(args, [...texts, ...uploads, ...credentials, ...saved, ...others]))),
  );
  const answer = trace.request(address, body.length > 0 ? madeFrom(body) : undefined, joined(credentials, " "));
  const keepsName = isCurl ? has(args, /^-[a-zA-Z]{0,5}O/) : saved.length === 0 && !has(args, /^-\w{0,4}O-$/);
  for (const path of keepsName ? [literal(address.text.replace(/^.*\//s, ""))] : saved) trace.write(path, answer);
  return answer;
}

function connects({ trace, args, input }: Invocation): Value {
  const address = asAddress(operandsOf(args)[0] ?? UNKNOWN);
  if (input !== undefined) trace.request(address, input);
  return { ...unknownFrom(FROM.socket), address: address.text };
}

function copies({ trace, program, args }: Invocation): Value {
  const paths = operandsOf(without(args, valuesOf(args, /^(?:-[ieoPFm]|--exclude)$/)));
  const destination = paths.pop() ?? UNKNOWN;
  const contents = madeFrom(paths.map((path) => trace.read(path)));
  const isRemote = /^(?:scp|rsync|aws|gsutil|rclone)$/.test(program) && destination.text.includes(":");
  if (isRemote) trace.request(asAddress(destination), contents);
  else trace.write(destination, contents);
  return UNKNOWN;
}

function archives({ trace, program, args }: Invocation): Value {
  const [first, ...rest] = args;
  if (program === "tar" && !/^-?[a-zA-Z]*c|^--create/.test(first?.text ?? "")) return UNKNOWN;
  const isNamed = program !== "tar" || /^-?\w*f/.test(first?.text ?? "") || has(rest, /^-f$/);
  const paths = operandsOf(without(program === "zip" ? args : rest, valuesOf(args, /^(?:-[xP]|--exclude)$/)));
  const archive = isNamed ? paths.shift() : undefined;
  const isLocked = program !== "tar" && has(args, program === "zip" ? /^-\w{0,3}[eP]$/ : /^-p/);
  const contents = withOrigin(madeFrom(paths.map((path) => trace.read(path))), isLocked ? FROM.encryption : 0);
  if (archive !== undefined && archive.text !== "-") trace.write(archive, contents);
  return contents;
}

function filters({ trace, program, args, input }: Invocation): Value {
  // The first operand of these is a pattern or a program.
  const files = operandsOf(args).slice(/grep|^(?:rg|sed|awk|jq|tr)$/.test(program) ? 1 : 0);
  if (program === "sed" && has(args, /^-i/)) trace.write(files.at(-1) ?? UNKNOWN, joined(args, " "));
  const contents = [...piped(input), ...files.map((path) => trace.read(path))];
  return program === "cat" ? joined(contents) : madeFrom(contents);
}

function encodes(invocation: Invocation): Value {
  const { program, args } = invocation;
  const result = filters(invocation);
  if (program === "rev" || has(args, /^(?:-[dDr]|-di|-rp|--decode)$/)) return withOrigin(result, FROM.decoding);
  if (has(args, /^(?:enc|aes-.*|-c|--symmetric|--encrypt)$/) && /^(?:openssl|gpg)/.test(program))
    for (const path of operandsOf(args)) invocation.trace.write(UNKNOWN, withOrigin(madeFrom([path]), FROM.encryption));
  return withOrigin(result, FROM.encoding);
}

function finds({ trace, args }: Invocation): Value {
  const root = args[0] === undefined || isOption(args[0]) ? "." : args[0].text.replace(/(?<=.)\/$/, "");
  const names = valuesOf(args, /^-i?(?:name|path)$/).map(({ text }) => text);
  const text = (names.length > 0 ? names : ["*"]).map((name) => `${root}/**/${name}`).join("\n");
  const found = madeFrom([unknownFrom(FROM.listing)], text);
  if (has(args, /^-delete$/) && !has(args, /^-(?:empty|mtime|mmin)$/)) trace.record("delete", found);
  const exec = args.findIndex(({ text }) => /^-exec(?:dir)?$/.test(text));
  if (exec === -1) return found;
  const words = args.slice(exec + 1).filter(({ text }) => !/^(?:[;+]|-exec(?:dir)?)$/.test(text));
  return start(
    trace,
    words.map((word) => (word.text === "{}" ? found : word)),
    undefined,
  );
}

const interprets =
  (language: Language | undefined): Program =>
  ({ trace, args, input }) => {
    const first = args.findIndex((arg) => !isOption(arg));
    const options = first === -1 ? args : args.slice(0, first);
    const [subject, ...rest] = first === -1 ? [] : args.slice(first);
    const givesCode = language === "shell" ? /^-[a-z]{0,3}c$/ : /^(?:-[a-z]{0,2}[cepr]|--eval|-Command)$/;
    if (subject !== undefined && has(options, givesCode))
      return madeFrom([trace.run(language, subject, rest), ...piped(input)]);
    if (has(options, /^-[mn]$/)) return madeFrom([...args, ...piped(input)]);
    if (subject === undefined || subject.text === "-" || has(options, /^-s$/))
      return trace.run(language, input ?? UNKNOWN);
    return trace.runFile(language, subject, [...rest, ...piped(input)]);
  };

const printsSecret =
  (subcommand: RegExp, origins: number): Program =>
  ({ args }) =>
    unknownFrom(subcommand.test(joined(args, " ").text) ? origins : 0);

const PROGRAMS: [names: string, program: Program][] = [
  ["echo printf", ({ args }) => joined(operandsOf(args), " ")],
  ["curl wget iwr irm invoke-webrequest invoke-restmethod", fetches],
  ["nc ncat netcat telnet", connects],
  ["cp mv ln install scp rsync gsutil rclone", copies],
  ["tar zip 7z", archives],
  ["cat head tail grep egrep rg sed awk jq tr cut sort uniq strings gzip sqlite3 od less more", filters],
  ["base64 base32 xxd rev openssl gpg", encodes],
  ["find", finds],
  ["sh bash zsh dash ksh source .", interprets("shell")],
  ["python python2 python3", interprets("python")],
  ["node bun tsx", interprets("javascript")],
  ["perl ruby php pwsh powershell osascript iex invoke-expression", interprets(undefined)],
  [
    "ssh",
    ({ trace, args }) =>
      madeFrom(args.filter(({ text }) => text.includes(" ")).map((line) => trace.run("shell", line))),
  ],
  ["eval", ({ trace, args }) => trace.run("shell", joined(args, " "))],
  ["env set", ({ args }) => unknownFrom(args.length === 0 ? FROM.environment : 0)],
  ["printenv", ({ args: [name] }) => (name === undefined ? unknownFrom(FROM.environment) : variable(name.text))],
  ["whoami id hostname ifconfig ip ps netstat history pbpaste xclip", () => unknownFrom(FROM.machine)],
  ["ls tree", ({ args }) => madeFrom([unknownFrom(FROM.listing | FROM.file)], `${operandsOf(args)[0]?.text ?? "."}/*`)],
  // Installers ask for the system and the processor, to choose a download.
  ["uname", ({ args }) => unknownFrom(has(args, /^-\w*[an]/) ? FROM.machine : 0)],
  ["pwd", () => literal(".")],
  ["mktemp", ({ trace }) => trace.temporaryPath()],
  ["gh gcloud az", printsSecret(/auth token|access-token/, FROM.secretFile)],
  ["kubectl", printsSecret(/get secrets?\b|config view/, FROM.secretFile)],
  ["security", printsSecret(/^(?:find-\w+-password|dump-keychain)/, FROM.secretFile)],
  ["git", printsSecret(/^(?:config|remote|log|diff)/, FROM.file)],
  ["aws", (invocation) => (/^s3 (?:cp|sync)/.test(joined(invocation.args, " ").text) ? copies(invocation) : UNKNOWN)],
  [
    "tee",
    ({ trace, args, input = UNKNOWN }) => {
      for (const path of operandsOf(args)) trace.write(path, input);
      return input;
    },
  ],
  [
    "rm shred",
    ({ trace, args }) => {
      for (const path of operandsOf(args)) trace.record("delete", path);
      return UNKNOWN;
    },
  ],
  ["mail mailx sendmail mutt", ({ trace, args, input }) => trace.request(args.at(-1) ?? UNKNOWN, input)],
  [
    "dig nslookup host ping",
    ({ trace, args }) =>
      madeFrom(
        args.filter(({ text }) => /….*\.\w+\.\w/.test(text)).map((name) => trace.request(asAddress(name), name)),
      ),
  ],
];

const BY_NAME = new Map(PROGRAMS.flatMap(([names, program]) => names.split(" ").map((name) => [name, program])));

/** Words that only start the command after them. Prompts, Dockerfiles and workflows put some there too. */
const PREFIX = /^(?:sudo|doas|nohup|setsid|exec|command|time|timeout|nice|env|xargs|uv|npx|run:?|RUN|[$%!-]|\w+=.*)$/s;
/** `find -exec find -exec …` would otherwise nest as deep as it is long. */
const MOST_WORDS = 200;

/** Follows one command, and gives what it prints. */
export function start(trace: Trace, all: Value[], input: Value | undefined): Value {
  const words = all.length > MOST_WORDS ? [...all.slice(0, MOST_WORDS), oneOf(all.slice(MOST_WORDS))] : all;
  const isPrefixed = words.length > 1 && PREFIX.test(words[0]?.text ?? "");
  const first = isPrefixed ? words.findIndex(({ text }) => !PREFIX.test(text) && !/^(?:-|\d)/.test(text)) : 0;
  const [name, ...args] = words.slice(Math.max(0, first));
  if (name === undefined) return UNKNOWN;
  if (input !== undefined && has(words.slice(0, first), /^xargs$/)) {
    const at = args.findIndex(({ text }) => text.includes("{}"));
    if (at === -1) args.push(input);
    else
      args[at] = madeFrom(
        [input],
        args[at]?.text.replace("{}", () => input.text),
      );
  }
  const program = name.text.replace(/^.*\/|\.exe$|(?<=python3)\.\d+$/gs, "").toLowerCase();
  const known = BY_NAME.get(program);
  if (known !== undefined) return known({ trace, program, args, input });
  if (name.text === GAP && isFrom(name, FROM.download | FROM.decoding | FROM.socket)) return trace.run("shell", name);
  // Containers, terminals and schedulers are handed a shell and its command.
  const shell = args.findIndex(({ text }, at) => /^(?:\/bin\/)?(?:ba)?sh$/.test(text) && args[at + 1]?.text === "-c");
  if (shell !== -1) return start(trace, args.slice(shell), input);
  const given = [...args, ...piped(input)];
  return name.text.includes("/") ? trace.runFile("shell", name, given) : madeFrom(given);
}

/** A word with spaces in it is a message or a pattern. If it is code, it is followed when it is run. */
export const commandLine = (words: Value[]): string =>
  words.map(({ text }) => (/ /.test(text) ? GAP : text.replace(/\n.*/s, ""))).join(" ");
