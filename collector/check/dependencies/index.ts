// What would be installed with a package, for the worker to match against advisories and bans. None of it is run.
import { groupsOf, uniqueBy } from "../../../shared/data/collections.ts";
import { type Failure, failure, overLimit } from "../../../shared/failure.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { packageKey } from "../../../shared/packages/name.ts";
import { clipped } from "../../../shared/text/words.ts";
import type { Needed } from "../../../shared/wire/package-check.ts";
import type { Context } from "../../context.ts";
import { createRedactor } from "../../redact/redactor.ts";
import type { WorkerClient } from "../../send/client.ts";
import { someOf } from "../../terminal/words.ts";
import type { CheckInput } from "../input.ts";
import { lookUp, mustNotBeFetched } from "../worker.ts";
import { openCatalogue } from "./catalogue.ts";
import type { Declared } from "./declared.ts";
import { type Chosen, resolveTree, type Tree, type Unresolved } from "./resolve.ts";

/** `needed` has the range of each that was not resolved, and `gaps` say why. */
export type Dependencies = { needed: Needed[]; gaps: Failure[] };

const PARENTS_NAMED = 4;

/** Such as `express › body-parser`, from the target's own dependency down. */
function pathTo(by: Chosen | undefined): string | undefined {
  const names: string[] = [];
  for (let link = by; link !== undefined; link = link.asked.by) names.push(link.asked.name);
  const shown = names.length > PARENTS_NAMED ? [...names.slice(0, PARENTS_NAMED - 1), "…", ...names.slice(-1)] : names;
  return shown.reverse().join(" › ") || undefined;
}

function gapOf(alike: [Unresolved, ...Unresolved[]]): Failure {
  const [{ reason, release }] = alike;
  const names = alike.map(({ asked, release }) =>
    clipped(`${asked.name} ${release?.version ?? asked.range ?? ""}`.trim(), 100),
  );
  const what = `${release ? "The dependencies of " : ""}${someOf([...new Set(names)], 3)}`;
  return {
    ...reason,
    message: `${what} could not be resolved, so malware could be missed. ${reason.message}`,
    next: reason.code === "connection-failed" ? `${reason.next} With no registry, use --no-dependencies.` : reason.next,
  };
}

/** One for each reason. A registry's own words name the package, so those go by their code. */
const gapsOf = (unresolved: Unresolved[]): Failure[] =>
  groupsOf(unresolved, ({ reason: { code, message }, release }) => [
    release === undefined,
    code === "content-not-analysable" ? message : code,
  ]).map(gapOf);

async function treeOf(
  { machine }: Context,
  client: WorkerClient,
  input: CheckInput,
  declared: Declared,
): Promise<Tree> {
  const catalogue = openCatalogue({
    machine,
    skipSslVerify: input.skipSslVerify,
    async mayFetch(dependency) {
      const known = await lookUp(client, dependency, [dependency.version]);
      return known.ok && !known.value.versions.some(mustNotBeFetched);
    },
  });
  return resolveTree(declared.requirements, catalogue).finally(catalogue.close);
}

const NOT_ASKED = failure("not-connected", "No registry was asked.", "Check it without --no-dependencies.");

export async function dependenciesOf(
  context: Context,
  client: WorkerClient,
  input: CheckInput,
  declared: Declared,
): Promise<Dependencies> {
  const { chosen, unresolved }: Tree =
    input.dependencies === false
      ? {
          chosen: [],
          unresolved: declared.requirements.map((asked) => ({ asked, reason: NOT_ASKED, isSkipped: true })),
        }
      : await treeOf(context, client, input, declared);
  const all: Needed[] = [
    ...chosen.map(({ asked: { ecosystem, name, by }, release: { version } }) => ({
      ecosystem,
      name,
      version,
      via: pathTo(by),
    })),
    ...declared.fixed,
    ...unresolved.flatMap(({ asked: { ecosystem, name, range, by, obstacle }, release }) =>
      release || obstacle ? [] : { ecosystem, name, range, via: pathTo(by) },
    ),
  ];
  const distinct = uniqueBy(all, (each) => `${packageKey(each)} ${each.version ?? each.range}`);
  const { message } = createRedactor(context.machine.home, context.machine.env);
  const redacted = (text: string): string => message(text).slice(0, LIMITS.nameLength);
  const needed = distinct.slice(0, LIMITS.dependenciesPerPackage).map(({ name, range, via, ...rest }) => ({
    ...rest,
    name: redacted(name),
    range: range && redacted(range),
    via: via && redacted(via),
  }));
  const tooMany = overLimit(
    `Only the first ${needed.length} of its ${distinct.length} dependencies were matched against advisories.`,
  );
  return {
    needed,
    gaps: [
      ...gapsOf(unresolved.filter(({ isSkipped }) => !isSkipped)),
      ...(needed.length < distinct.length ? [tooMany] : []),
    ],
  };
}
