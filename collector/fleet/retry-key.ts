// The retry key lets the worker recognise a repeated enrolment whose answer was lost, and not make a second device.
import { randomBytes } from "node:crypto";
import * as z from "zod";
import { ok, type Result } from "../../shared/failure.ts";
import { readCache, removeAll, writePrivateFile } from "../machine/state/files.ts";
import { fleetFile } from "../settings/membership.ts";

const Attempt = z.object({ version: z.literal(1), worker: z.string(), retryKey: z.string().regex(/^[0-9a-f]{64}$/) });

const attemptFile = (stateFolder: string): string => fleetFile(stateFolder, "enrolling.json");

/** Stored before it is sent, so a state folder that could not keep the token spends no use of the enrolment key. */
export function retryKeyFor(stateFolder: string, worker: string): Result<string> {
  const earlier = readCache(attemptFile(stateFolder), Attempt);
  if (earlier?.worker === worker) return ok(earlier.retryKey);
  const retryKey = randomBytes(32).toString("hex");
  const saved = writePrivateFile(attemptFile(stateFolder), JSON.stringify({ version: 1, worker, retryKey }));
  return saved.ok ? ok(retryKey) : saved;
}

export const forgetRetryKey = (stateFolder: string): Result<void> => removeAll([attemptFile(stateFolder)]);
