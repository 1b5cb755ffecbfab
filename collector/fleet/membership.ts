// What this machine remembers of the fleet that it joined.
import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { fail, failure, ok, type Result } from "../../shared/failure.ts";
import { readCache, removeAll, writePrivateFile } from "../state/files.ts";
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

export function readMembership(stateFolder: string): Result<Membership | undefined> {
  const file = membershipFile(stateFolder);
  if (!existsSync(file)) return ok(undefined);
  const membership = readCache(file, Membership);
  if (membership !== undefined) return ok(membership);
  const next = "Restore the file, enrol again with `defwatch enroll --force`, or run `defwatch enroll --leave`.";
  return fail(failure("state-damaged", `${file} cannot be read, so this machine's fleet is unknown.`, next));
}

export const saveMembership = (stateFolder: string, membership: Membership): Result<void> =>
  writePrivateFile(membershipFile(stateFolder), JSON.stringify(membership));

/** The mark keeps the next push from enrolling the machine again, as a second device. */
export function forgetMembership(stateFolder: string): Result<void> {
  const marked = writePrivateFile(fleetFile(stateFolder, "left"), "");
  const files = ["enrolment.json", "policy.json", "last-push.json"].map((name) => fleetFile(stateFolder, name));
  return marked.ok ? removeAll(files) : marked;
}

export const hasLeft = (stateFolder: string): boolean =>
  existsSync(fleetFile(stateFolder, "left")) && !existsSync(membershipFile(stateFolder));
