// Each setting from the first place that has it: a flag, the environment, the user's file, the admin's, the enrolment.
import type { Result } from "../../shared/failure.ts";
import type { Machine } from "../machine/machine.ts";
import { isSameWorker } from "./address.ts";
import {
  type AllowedCommand,
  type ManagedSettings,
  readManagedFile,
  readUserFile,
  type SettingsFile,
  type UserSettings,
} from "./files.ts";
import { type Membership, readMembership } from "./membership.ts";

export type Origin = "flag" | "environment" | "user-file" | "admin-file" | "enrolment";
type Sourced<T> = { value: T; from: Origin };

export type Settings = {
  userFile: SettingsFile<UserSettings>;
  adminFile: SettingsFile<ManagedSettings>;
  membership: Result<Membership | undefined>;
  worker?: Sourced<string>;
  serverTimeout?: Sourced<number>;
  /** Which file forbids contacting remote servers, if either does. Only the fleet's policy can allow it. */
  remoteServersOff?: Origin;
  allowCommands: AllowedCommand[];
  tokenFor(url: string): Sourced<string> | undefined;
  /** The admin's key, if it is for this worker. */
  managedKeyFor(url: string): string | undefined;
};

/** `--worker local` means the built-in worker. */
export const LOCAL_WORKER = "local";

export const orNothing = <T>(result: Result<T>): T | undefined => (result.ok ? result.value : undefined);

function firstOf<T>(candidates: Partial<Record<Origin, T | undefined>>): Sourced<T> | undefined {
  const [from, value] = Object.entries(candidates).find(([, given]) => given !== undefined && given !== "") ?? [];
  return value === undefined ? undefined : { value, from: from as Origin };
}

/** A file that cannot be used gives no settings. Whether that stops a command is for the command to say. */
export function loadSettings(
  { machine, stateFolder }: { machine: Machine; stateFolder: string },
  flags: { worker?: string; serverTimeout?: number } = {},
): Settings {
  const [userFile, adminFile] = [readUserFile(stateFolder), readManagedFile(machine)];
  const membership = readMembership(stateFolder);
  const [user, admin, enrolled] = [orNothing(userFile.content), orNothing(adminFile.content), orNothing(membership)];
  const { env } = machine;
  return {
    userFile,
    adminFile,
    membership,
    worker: firstOf({
      flag: flags.worker,
      environment: env.DEFWATCH_WORKER_URL,
      "user-file": user?.worker,
      "admin-file": admin?.worker,
      enrolment: enrolled?.worker,
    }),
    serverTimeout: firstOf({
      flag: flags.serverTimeout,
      "user-file": user?.serverTimeout,
      "admin-file": admin?.serverTimeout,
    }),
    remoteServersOff: firstOf({
      "user-file": user?.contactRemoteServers === false || undefined,
      "admin-file": admin?.contactRemoteServers === false || undefined,
    })?.from,
    allowCommands: admin?.allowCommands ?? [],
    tokenFor: (url) =>
      firstOf({
        environment: env.DEFWATCH_TOKEN?.trim(),
        enrolment: enrolled?.worker === url ? enrolled.token : undefined,
      }),
    managedKeyFor: (url) => (isSameWorker(admin?.worker, url) ? admin?.key : undefined),
  };
}
