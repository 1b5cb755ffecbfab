// Acceptances come from the branch that is merged into, so that a change cannot accept anything of its own.
import { fail, ok, overLimit, type Result } from "../../shared/failure.ts";
import { inMib } from "../../shared/limits.ts";
import { visible } from "../../shared/text/visible.ts";
import type { Context } from "../context.ts";
import { ACCEPTED_FILE } from "../report/repository-files.ts";
import { ACCEPTED_BYTES, type Accepted, acceptedIn, NOTHING_ACCEPTED, parseAccepted } from "./accepted.ts";
import { git, type Repository } from "./git.ts";

function committed(repository: Repository, tip: string, ref: string): Result<Accepted> {
  const [object, name] = [`${tip}:${ACCEPTED_FILE}`, `${ACCEPTED_FILE} on ${ref}`];
  const size = git(repository, ["cat-file", "-s", object]);
  if (!size.ok) return ok(NOTHING_ACCEPTED);
  if (Number(size.value) > ACCEPTED_BYTES) {
    return fail(overLimit(`${name} is over the limit of ${inMib(ACCEPTED_BYTES)}, so it was not read.`));
  }
  const bytes = git(repository, ["cat-file", "blob", object]);
  return bytes.ok ? parseAccepted(bytes.value, name) : bytes;
}

/** A change that damages the file fails, and one that repairs it can pass, with nothing accepted. */
export function acceptedAt(
  { stderr }: Context,
  repository: Repository,
  tip: string | undefined,
  ref: string,
): Result<Accepted> {
  const proposed = acceptedIn(repository.folder);
  const merged = tip === undefined ? ok(NOTHING_ACCEPTED) : committed(repository, tip, ref);
  if (!proposed.ok) return merged.ok ? proposed : merged;
  if (merged.ok) return merged;
  stderr.write(`warning: ${visible(merged.failure.message)} Nothing is accepted.\n`);
  return ok(NOTHING_ACCEPTED);
}
