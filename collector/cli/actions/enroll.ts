import { text } from "node:stream/consumers";
import { fail, failure, ok, type Result } from "../../../shared/failure.ts";
import { counted } from "../../../shared/text/words.ts";
import type { Context } from "../../context.ts";
import { policyCoversRemote, refreshPolicy } from "../../fleet/coverage.ts";
import { readInstalledJob } from "../../fleet/job.ts";
import { fleetWorker, joinFleet, NOT_ENROLLED, TOKEN_REFUSED } from "../../fleet/join.ts";
import { hasLocalHistory } from "../../fleet/local-history.ts";
import { type Uploaded, uploadHistory } from "../../fleet/upload-history.ts";
import { whileLocked } from "../../machine/state/lock.ts";
import { EXIT } from "../../report/exit-code.ts";
import { drawError } from "../../report/failures.ts";
import type { WorkerClient } from "../../send/client.ts";
import { withConnection } from "../../send/connection.ts";
import { discardSpool, spoolFolder, waitingIn } from "../../send/spool.ts";
import { isSameWorker } from "../../settings/address.ts";
import type { WorkerFlags } from "../../settings/flags.ts";
import { fleetFile, forgetMembership, type Membership } from "../../settings/membership.ts";
import { loadSettings, orNothing, type Settings } from "../../settings/settings.ts";
import { confirm } from "../../terminal/confirm.ts";
import { page, paragraph } from "../../terminal/layout.ts";
import type { Action, Outcome } from "../command.ts";

type Input = WorkerFlags & { key?: string; uploadHistory?: boolean; force?: boolean; leave?: boolean; json?: boolean };

const NO_WORKER = failure(
  "usage",
  "No worker is named to enrol with.",
  "Pass --worker URL, or set DEFWATCH_WORKER_URL.",
);
const NO_KEY = failure(
  "usage",
  "No enrolment key was given for this worker.",
  "Pass --key KEY, pipe it to --key -, or set DEFWATCH_ENROLL_KEY. An admin makes one with `defwatch admin key create`.",
);
const BUSY = failure("busy", "A push or another enrolment is running.", "Try again when it has ended.");

const say = (context: Context, value: object, sentences: string[]): void =>
  context.print({ schemaVersion: 1, ...value }, ({ width }) => sentences.map((one) => paragraph(one, width)));

const asDevice = <T>(
  context: Context,
  { worker: url, token }: Membership,
  flags: WorkerFlags,
  use: (client: WorkerClient) => Promise<Result<T>>,
): Promise<Result<T>> => withConnection(context, { kind: "remote", url, token }, flags, use);

function leave(context: Context, settings: Settings): Outcome {
  const { stateFolder } = context;
  const membership = orNothing(settings.membership);
  if (settings.membership.ok && membership === undefined) {
    say(context, { status: "not-enrolled" }, [NOT_ENROLLED.message]);
    return ok(EXIT.clean);
  }
  const spool = membership && spoolFolder(stateFolder, membership.worker);
  const discarded = spool === undefined ? 0 : (orNothing(waitingIn(spool))?.length ?? 0);
  const forgotten = forgetMembership(stateFolder);
  const emptied = forgotten.ok && spool !== undefined ? discardSpool(spool) : forgotten;
  if (!emptied.ok) return emptied;
  const { worker, device } = membership ?? {};
  say(context, { status: "left", worker, device, discarded }, [
    `Left ${worker ?? "the fleet"}. This machine's token is deleted, and the consent that came with it has ended.`,
    ...(discarded > 0 ? [`Discarded ${counted(discarded, "undelivered item")}.`] : []),
    `The worker keeps what it was sent. An admin ends the device there:\ndefwatch admin retire ${device ?? "DEVICE"}`,
    ...(readInstalledJob(stateFolder) ? ["Remove the periodic job too: defwatch schedule --remove"] : []),
  ]);
  return ok(EXIT.clean);
}

/** An enrolment that exists is kept, and checked with the worker. */
async function membershipWith(
  context: Context,
  input: Input,
  settings: Settings,
  worker: string,
): Promise<Result<Membership & { isNew: boolean }>> {
  if (!input.force && !settings.membership.ok) return settings.membership;
  const existing = input.force ? undefined : orNothing(settings.membership);
  if (existing?.worker === worker) {
    const policy = await asDevice(context, existing, input, (client) => refreshPolicy(client, context.stateFolder));
    if (policy.ok) return ok({ ...existing, isNew: false });
    return policy.failure.code === "unauthenticated" ? fail(TOKEN_REFUSED) : policy;
  }
  if (existing !== undefined) {
    const next = `To move it to ${worker}, add --force.`;
    return fail(failure("usage", `This machine is already enrolled with ${existing.worker}.`, next));
  }
  const given = (input.key ?? context.machine.env.DEFWATCH_ENROLL_KEY)?.trim();
  const key = given || settings.managedKeyFor(worker);
  if (key === undefined) return settings.adminFile.content.ok ? fail(NO_KEY) : settings.adminFile.content;
  const joined = await joinFleet(context, input, { worker, key, managed: !given });
  return joined.ok ? ok({ ...joined.value, isNew: true }) : joined;
}

async function wantsUpload(context: Context, input: Input, settings: Settings, isNew: boolean): Promise<boolean> {
  if (!hasLocalHistory(context)) return false;
  const decided = input.uploadHistory ?? (isNew ? orNothing(settings.adminFile.content)?.uploadHistory : false);
  if (decided !== undefined) return decided;
  const question = "Upload this machine's local history, so that the fleet sees its past changes too?";
  return context.terminal !== undefined && confirm(question);
}

function historyNote(context: Context, input: Input, isNew: boolean, uploaded?: Uploaded): string[] {
  if (uploaded !== undefined) {
    const cut = uploaded.truncated ? " The oldest were too many, and were left out." : "";
    const count = counted(uploaded.versions, "version");
    return [`Uploaded ${count} from the local history.${cut} Past changes are open until an admin approves them.`];
  }
  if (!(input.uploadHistory ?? isNew)) return [];
  if (context.hosts === undefined) return ["This is the collector alone, which has no local history to upload."];
  if (!hasLocalHistory(context)) return input.uploadHistory ? ["There is no local history to upload."] : [];
  return [
    "The local history was not uploaded. Until the first push or scan, you can: defwatch enroll --upload-history",
  ];
}

function consentNote(coversRemote: boolean, { allowCommands }: Settings): string {
  const remote = coversRemote
    ? "Remote servers in your user and system configs are contacted without asking, with the credentials configured for them."
    : "No remote server is contacted without your consent, unless the fleet's settings change.";
  const listed =
    allowCommands.length > 0 ? ` or it is in the admin's list of ${counted(allowCommands.length, "command")}` : "";
  return (
    "Scans and pushes now send this machine's redacted configs, definitions and skills to that worker. " +
    `${remote} A local server is started only if you allowed it${listed}. A project's servers always need your consent.`
  );
}

async function join(context: Context, input: Input, settings: Settings): Promise<Outcome> {
  const chosen = fleetWorker(settings);
  if (!chosen.ok) return chosen.failure === NOT_ENROLLED ? fail(NO_WORKER) : chosen;
  const membership = await membershipWith(context, input, settings, chosen.value);
  if (!membership.ok) return membership;

  const { worker, device, isNew } = membership.value;
  const upload: Result<Uploaded | undefined> = (await wantsUpload(context, input, settings, isNew))
    ? await asDevice(context, membership.value, input, (client) => uploadHistory(context, client))
    : ok(undefined);
  const contactRemoteServers = !settings.remoteServersOff && policyCoversRemote(context.stateFolder, worker);
  const later = loadSettings(context).worker;
  const isOutranked = later !== undefined && !isSameWorker(later.value, worker);
  const status = isNew ? "enrolled" : "already-enrolled";
  const failures = upload.ok ? [] : [upload.failure];
  say(context, { status, worker, device, contactRemoteServers, history: orNothing(upload), failures }, [
    `${isNew ? "Enrolled" : "Already enrolled"} with ${worker}${device === undefined ? "" : ` as device ${device}`}.`,
    consentNote(contactRemoteServers, settings),
    ...(upload.ok ? historyNote(context, input, isNew, upload.value) : []),
    ...(isOutranked ? [`The ${later.from} setting names another worker, and outranks this. See defwatch doctor.`] : []),
    "Report now with `defwatch push`, and every hour with `defwatch schedule`. To leave: defwatch enroll --leave",
  ]);
  if (upload.ok) return ok(EXIT.clean);
  context.stderr.write(page([drawError(upload.failure, context.stderr.style)]));
  return ok(EXIT.incomplete);
}

export const enroll: Action<Input> = async (context, given) => {
  const input = given.key === "-" ? { ...given, key: await text(process.stdin) } : given;
  // Settings are read under the lock, so that of two runs at once the second finds the first's enrolment.
  const outcome = await whileLocked(fleetFile(context.stateFolder, "run"), async () => {
    const settings = loadSettings(context, input);
    return input.leave ? leave(context, settings) : join(context, input, settings);
  });
  return outcome ?? fail(BUSY);
};
