// Follows data through a shell script. Every branch is taken, and every loop runs once.
import { type Command, type CommandArgument, forEachChild, parse, type Redirection, type SyntaxNode } from "unbash";
import { asAddress, commandLine, start } from "./programs.ts";
import type { Run } from "./run.ts";
import type { Trace } from "./trace.ts";
import {
  type Call,
  FROM,
  GAP,
  joined,
  literal,
  madeFrom,
  oneOf,
  UNKNOWN,
  unknownFrom,
  type Value,
  variable,
} from "./value.ts";

class Shell {
  readonly #variables = new Map<string, Value>();
  readonly #functions = new Map<string, Call>();
  readonly trace: Trace;
  #args: Value[];
  #branches = 0;

  constructor(readonly run: Run) {
    this.trace = run.trace;
    this.#args = run.args;
  }

  #text(text: string): Value {
    return text.includes(GAP) ? madeFrom([this.run.gaps], text) : literal(text);
  }

  #variable(name: string): Value {
    if (/^[\d@*]$/.test(name)) {
      const given = /\d/.test(name)
        ? this.#args[Number(name) - 1]
        : this.#args.length > 0
          ? oneOf(this.#args)
          : undefined;
      return given ?? unknownFrom(FROM.input);
    }
    return this.#variables.get(name) ?? variable(name);
  }

  #assign(name: string, value: Value, isAdded = false): void {
    const before = this.#variables.get(name);
    if (before === undefined) this.#variables.set(name, value);
    else this.#variables.set(name, isAdded || this.#branches > 0 ? oneOf([before, value]) : value);
  }

  #all(nodes: readonly SyntaxNode[], input?: Value): Value[] {
    return nodes.map((node) => this.follow(node, input));
  }

  #inputOf(redirects: readonly Redirection[], piped: Value | undefined): Value | undefined {
    const redirect = redirects.findLast(({ operator }) => /^<(?!&)/.test(operator));
    if (redirect === undefined) return piped;
    if (redirect.type === "HereDoc")
      return redirect.body.parts ? joined(this.#all(redirect.body.parts)) : this.#text(redirect.body.text);
    const target = redirect.target === undefined ? UNKNOWN : this.follow(redirect.target);
    return redirect.type === "HereString" ? target : this.trace.read(target);
  }

  /** Gives the redirections as they would be written with their variables filled in. */
  #output(redirects: readonly Redirection[], printed: Value): string[] {
    return redirects.flatMap((redirect) => {
      if (redirect.type !== "Redirect" || redirect.target === undefined || redirect.operator === "<") return [];
      const target = this.follow(redirect.target);
      const host = /^\/dev\/(?:tcp|udp)\/([^/]+)/.exec(target.text)?.[1];
      if (host !== undefined) this.trace.request(asAddress(literal(host)), printed);
      else if (!/^[\d-]$/.test(target.text) && redirect.descriptor === undefined) this.trace.write(target, printed);
      const descriptor = redirect.descriptor?.type === "FileDescriptor" ? redirect.descriptor.value : "";
      return [`${descriptor}${redirect.operator}${/^\d$/.test(target.text) ? "" : " "}${target.text}`];
    });
  }

  /** A variable that holds a command and its arguments is split, as the shell splits it. */
  #words(node: CommandArgument, isName: boolean): Value[] {
    const value = this.follow(node);
    const isSplit = isName && value.text.includes(" ") && !/^["']/.test(node.text);
    return isSplit ? value.text.split(/ +/).map((text) => ({ ...value, text })) : [value];
  }

  #command(node: Command, piped: Value | undefined, whole: SyntaxNode): { printed: Value; line: string } {
    const settings = this.#all(node.prefix.filter(({ type }) => type === "Assignment"));
    const words = [
      ...(node.name ? this.#words(node.name, true) : []),
      ...node.args.flatMap((arg) => this.#words(arg, false)),
    ];
    const input = this.#inputOf(node.redirects, piped);
    const [name, ...args] = words;
    if (name?.text === "read") for (const arg of args) this.#assign(arg.text, input ?? unknownFrom(FROM.input));
    this.run.locate({ start: whole.pos, end: whole.end });
    const own = this.#functions.get(name?.text ?? "");
    const printed = own ? own([...args, ...(input ? [input] : [])]) : start(this.trace, words, input);
    this.run.locate({ start: whole.pos, end: whole.end });
    const line = [commandLine([...settings, ...words]), ...this.#output(node.redirects, printed)].join(" ");
    return { printed, line };
  }

  #pipeline(commands: readonly SyntaxNode[], first: Value | undefined, whole: SyntaxNode): Value {
    const lines: string[] = [];
    let [input, fed] = [first, first];
    for (const command of commands) {
      fed = input;
      const step = command.type === "Command" ? this.#command(command, input, whole) : undefined;
      input = step?.printed ?? this.follow(command, input);
      lines.push(step?.line ?? GAP);
    }
    this.run.locate({ start: whole.pos, end: whole.end });
    this.trace.record("command", madeFrom([], lines.join(" | ")), fed);
    return input ?? UNKNOWN;
  }

  #children(node: SyntaxNode, input: Value | undefined): Value {
    const printed: Value[] = [];
    forEachChild(node, (child) => void printed.push(this.follow(child, input)));
    return oneOf(printed);
  }

  #branch(follow: () => Value): Value {
    this.#branches += 1;
    const printed = follow();
    this.#branches -= 1;
    return printed;
  }

  #follow(node: SyntaxNode, input: Value | undefined): Value {
    switch (node.type) {
      case "Word":
        return node.parts === undefined ? this.#text(node.value) : joined(this.#all(node.parts));
      case "Literal":
      case "SingleQuoted":
      case "AnsiCQuoted":
      case "Glob":
        return this.#text(node.value);
      case "DoubleQuoted":
      case "LocaleString":
        return joined(this.#all(node.parts));
      case "SimpleExpansion":
        return this.#variable(node.text.slice(1));
      case "ParameterExpansion": {
        const value = this.#variable(node.parameter);
        if (node.operation?.type === "Default") return oneOf([value, this.follow(node.operation.operand)]);
        return node.operation === undefined ? value : madeFrom([value]);
      }
      case "ProcessSubstitution": {
        const path = this.trace.temporaryPath();
        this.trace.write(path, this.#children(node, undefined));
        return path;
      }
      case "Assignment": {
        const value = this.follow(node.value);
        this.#assign(node.name, value, node.append === true || node.index !== undefined);
        return madeFrom([value], `${node.name}=${value.text}`);
      }
      case "Command":
        return this.#pipeline([node], input, node);
      case "Pipeline":
        return this.#pipeline(node.commands, input, node);
      case "Redirected": {
        const printed = this.follow(node.command, this.#inputOf(node.redirects, input));
        this.#output(node.redirects, printed);
        return printed;
      }
      case "For": {
        const each = oneOf(this.#all(node.wordlist ?? []));
        this.#assign(
          node.name.value,
          each.text.includes("*") ? { ...each, origins: each.origins | FROM.listing } : each,
        );
        return this.#branch(() => this.follow(node.body, input));
      }
      case "Function":
        this.#functions.set(
          node.name.value,
          this.run.routines.define(node, (args) => this.#withArguments(args, node.body)),
        );
        return UNKNOWN;
      case "If":
      case "Case":
      case "While":
      case "AndOr":
        return this.#branch(() => this.#children(node, input));
      default:
        return this.#children(node, input);
    }
  }

  #withArguments(args: Value[], body: SyntaxNode): Value {
    const outer = this.#args;
    this.#args = args;
    const printed = this.follow(body);
    this.#args = outer;
    return printed;
  }

  /** Gives what a command prints, or what a word expands to. */
  follow(node: SyntaxNode, input?: Value): Value {
    return this.run.nested(() => this.#follow(node, input));
  }
}

/** Gives what the script prints. */
export function followShell(text: string, run: Run): Value {
  const script = parse(text);
  if (script.errors?.length) run.isComplete = false;
  return new Shell(run).follow(script);
}
