// What `defwatch doctor` says of the settings and the fleet.
import type { Failure } from "../../shared/failure.ts";
import { counted, timeOf } from "../../shared/text/words.ts";
import type { Context } from "../context.ts";
import { redactText } from "../redact/index.ts";
import { spoolFolder, waitingIn } from "../send/spool.ts";
import { workerUrl } from "../settings/address.ts";
import { LOCAL_WORKER, loadSettings, orNothing, type Settings } from "../settings/settings.ts";
import { policyCoversRemote } from "./coverage.ts";
import { checkInstalledJob, readInstalledJob } from "./job.ts";
import { readLastPush } from "./pacing.ts";

type SettingRow = { name: string; value: string; from?: string };
export type SettingsCheck = { values: SettingRow[]; failures: Failure[] };

function fleetRows({ stateFolder }: Context, settings: Settings, url: string): SettingRow[] {
  const token = settings.tokenFor(url);
  const key = settings.managedKeyFor(url) === undefined ? [] : [{ name: "key", value: "set", from: "admin-file" }];
  if (token === undefined) return [{ name: "token", value: "none: not enrolled" }, ...key];
  const device = token.from === "enrolment" ? orNothing(settings.membership)?.device : undefined;
  const { deliveredAt, outage } = readLastPush(stateFolder, url);
  const isCovered = settings.remoteServersOff === undefined && policyCoversRemote(stateFolder, url);
  const job = readInstalledJob(stateFolder);
  const time = (at: number): string => timeOf(new Date(at).toISOString());
  return [
    { name: "token", value: device === undefined ? "set" : `for device ${device}`, from: token.from },
    ...key,
    { name: "contactRemoteServers", value: `${isCovered}`, from: settings.remoteServersOff ?? "policy" },
    { name: "schedule", value: job ? `${job.scheduler}, every ${job.every}` : "none installed by defwatch" },
    { name: "lastPush", value: deliveredAt === undefined ? "never" : time(deliveredAt) },
    ...(outage ? [{ name: "failing", value: `since ${time(outage.since)} (${outage.failure.code})` }] : []),
    { name: "spool", value: counted(orNothing(waitingIn(spoolFolder(stateFolder, url)))?.length ?? 0, "item") },
  ];
}

/** No secret is shown, and no URL that was refused, since it may hold one. */
export function checkSettings(context: Context, flags: { worker?: string }): SettingsCheck {
  const settings = loadSettings(context, flags);
  const { worker, serverTimeout, allowCommands, userFile, adminFile, membership } = settings;
  const url = worker && orNothing(workerUrl(worker.value));
  const files = Object.entries({ userFile, adminFile }).map(([name, { path, content }]) => ({
    name,
    value: `${path} (${content.ok ? (content.value ? "read" : "absent") : "not used"})`,
  }));
  const named = worker?.value === LOCAL_WORKER ? LOCAL_WORKER : (url ?? "not usable");
  const rows: SettingRow[] = [
    ...files,
    ...(worker ? [{ name: "worker", value: named, from: worker.from }] : []),
    ...(url ? fleetRows(context, settings, url) : []),
    ...(serverTimeout ? [{ name: "serverTimeout", value: `${serverTimeout.value}`, from: serverTimeout.from }] : []),
    ...(allowCommands.length > 0
      ? [{ name: "allowCommands", value: counted(allowCommands.length, "command"), from: "admin-file" }]
      : []),
  ];
  const clean = (text: string): string => redactText(text, context.machine);
  return {
    // A device's id is random enough to be taken for a secret, and an admin needs it.
    values: rows.map((row) => (row.name === "token" ? row : { ...row, value: clean(row.value) })),
    failures: [userFile.content, adminFile.content, membership, checkInstalledJob(context.stateFolder)].flatMap(
      (read) => (read.ok ? [] : [{ ...read.failure, message: clean(read.failure.message) }]),
    ),
  };
}
