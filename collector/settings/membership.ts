// What this machine remembers of the fleet that it joined.
import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { fail, failure, ok, type Result } from "../../shared/failure.ts";
import { readCache, removeAll, writePrivateFile } from "../machine/state/files.ts";
import { isTokenShaped } from "./address.ts";

const Membership = z.object({
  version: z.literal(1),
  worker: z.url(),
  /** Unknown when an admin's replacement token was stored. */
  device: z.string().optional(),
  token: z.string().refine(isTokenShaped),
  enrolledAt: z.string(),
  /** The key came from the admin's file, which may therefore move the machine to another worker. */
  managed: z.boolean(),
});
export type Membership = z.infer<typeof Membership>;

export const fleetFile = (stateFolder: string, name: string): string => join(stateFolder, "fleet", name);
const membershipFile = (stateFolder: string): string => fleetFile(stateFolder, "enrolment.json");

/** Names the device that this machine enrolled as, so that an enrolment that is deleted or swapped is noticed. */
const markFile = (stateFolder: string): string => fleetFile(stateFolder, "enrolled.json");
const Mark = Membership.pick({ device: true });

function lost(file: string, fault: string): Result<never> {
  const next = "Restore the file, enrol again with `defwatch enroll --force`, or run `defwatch enroll --leave`.";
  return fail(failure("state-damaged", `${file} ${fault}, so this machine's fleet is unknown.`, next));
}

export function readMembership(stateFolder: string): Result<Membership | undefined> {
  const file = membershipFile(stateFolder);
  if (!existsSync(file)) return existsSync(markFile(stateFolder)) ? lost(file, "is missing") : ok(undefined);
  const [membership, mark] = [readCache(file, Membership), readCache(markFile(stateFolder), Mark)];
  if (membership === undefined) return lost(file, "cannot be read");
  return mark && mark.device !== membership.device ? lost(file, "is of another enrolment") : ok(membership);
}

/** Marks the enrolment that is stored, if it has no mark yet. */
export function markEnrolled(stateFolder: string): void {
  const mark = existsSync(markFile(stateFolder)) ? undefined : readCache(membershipFile(stateFolder), Mark);
  if (mark) writePrivateFile(markFile(stateFolder), JSON.stringify(mark));
}

export function saveMembership(stateFolder: string, membership: Membership): Result<void> {
  const saved = writePrivateFile(membershipFile(stateFolder), JSON.stringify(membership));
  const unmarked = saved.ok ? removeAll([markFile(stateFolder)]) : saved;
  if (unmarked.ok) markEnrolled(stateFolder);
  return unmarked;
}

/** Leaves the fleet. The file `left` keeps the next push from enrolling the machine again as a second device. */
export function forgetMembership(stateFolder: string): Result<void> {
  const marked = writePrivateFile(fleetFile(stateFolder, "left"), "");
  const files = ["enrolled.json", "enrolment.json", "policy.json", "last-push.json"].map((name) =>
    fleetFile(stateFolder, name),
  );
  return marked.ok ? removeAll(files) : marked;
}

export const hasLeft = (stateFolder: string): boolean =>
  existsSync(fleetFile(stateFolder, "left")) && !existsSync(membershipFile(stateFolder));
