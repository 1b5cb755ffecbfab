import { fail, failure, ok, type Result } from "../../shared/failure.ts";
import { type PackageRef, packageOf, parseSpecifier } from "../../shared/launch/package-ref.ts";
import type { Question } from "../../shared/wire/incidents.ts";
import type { Deps } from "../deps.ts";
import {
  contentStartingWith,
  definitionsContaining,
  launchesWith,
  MATCHES_ALLOWED,
  type Wanted,
} from "../store/queries/search.ts";

const isExact = ({ ecosystem, version = "" }: PackageRef): boolean =>
  (ecosystem === "pypi" ? /^\d[\w.!+]*$/ : /^v?\d+\.\d+\.\d+/).test(version);

/** A launch that is not pinned may have run any version, so it matches every one. */
function launchesOfPackage(deps: Deps, asked: string): Promise<string[]> {
  const [, ecosystem, specifier = asked] = /^(npm|pypi|oci):(.+)$/.exec(asked) ?? [];
  // PyPI ignores punctuation, so only a name's first word is sure to be in the settings as it was typed.
  const firstWord = /[a-z\d]+/i.exec(specifier)?.[0] ?? specifier;
  return launchesWith(deps, firstWord, (launch) => {
    const run = packageOf(launch);
    if (run === undefined || (ecosystem ?? run.ecosystem) !== run.ecosystem) return false;
    const wanted = parseSpecifier(run.ecosystem, specifier);
    if (wanted?.name.toLowerCase() !== run.name.toLowerCase()) return false;
    return !isExact(wanted) || !isExact(run) || wanted.version?.replace(/^v/, "") === run.version?.replace(/^v/, "");
  });
}

/** A bridge such as mcp-remote has the server's URL among its arguments. */
function launchesOfUrl(deps: Deps, asked: string): Promise<string[]> {
  // What follows the path is redacted in the store, so it could never match.
  const address = (asked.split(/[?#]/, 1)[0] || asked).replace(/(?<=.)\/$/, "");
  return launchesWith(deps, address, ({ url = "", args = [] }) =>
    [url, ...args.filter((arg) => arg.includes("://"))].some((text) =>
      text.toLowerCase().includes(address.toLowerCase()),
    ),
  );
}

async function lookUp(deps: Deps, question: Question): Promise<Partial<Wanted>> {
  const { fingerprint, url, text, subject } = question;
  if (fingerprint !== undefined) return contentStartingWith(deps, fingerprint);
  if (question.package !== undefined) return { definitions: await launchesOfPackage(deps, question.package) };
  if (url !== undefined) return { definitions: await launchesOfUrl(deps, url) };
  if (text !== undefined) return { definitions: await definitionsContaining(deps, text) };
  return { subject };
}

export async function resolveQuestion(deps: Deps, question: Question): Promise<Result<Wanted>> {
  const terms = [question.fingerprint, question.package, question.url, question.text, question.subject];
  if (terms.filter((term) => term !== undefined).length !== 1) {
    const next = "Give exactly one of fingerprint, package, url, text and subject.";
    return fail(failure("invalid-request", "The request does not ask one question.", next));
  }
  const wanted = { definitions: [], manifests: [], ...(await lookUp(deps, question)) };
  if (wanted.definitions.length <= MATCHES_ALLOWED) return ok(wanted);
  const message = `More than ${MATCHES_ALLOWED} definitions match, so an answer would not be complete.`;
  return fail(failure("invalid-request", message, "Ask about something more specific, such as a longer text."));
}
