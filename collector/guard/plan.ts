// Works out, without writing anything, what installing or uninstalling would do, and then carries that out.
import { ok, type Result } from "../../shared/failure.ts";
import { unwrapLaunch } from "../discovery/servers/wrap.ts";
import type { FoundServer } from "../discovery/types.ts";
import type { Machine } from "../machine/machine.ts";
import { redactText } from "../redact/index.ts";
import { loadAgentPolicy } from "./agent-policy.ts";
import { type Draft, draftOpener, type OpenDraft } from "./draft.ts";
import { addHook, hookCommand, hookProgram, removeHook } from "./hooks/edit.ts";
import { type Item, maskedLine, serverItem } from "./item.ts";
import type { Hook, Selection } from "./selection.ts";
import { keyOf, launchNow, reasonToLeave, unrecognisedProxy, unwrapServer, wrapServer } from "./servers.ts";
import { isSame } from "./text/rewrite.ts";

export type Step = { item: Item; draft?: Draft; found?: FoundServer };
export type Where = { machine: Machine; stateFolder: string };

export type Installing = {
  program: [string, ...string[]];
  names: string[];
  projectFiles?: boolean;
  /** Flags of `defwatch proxy`. Those of `sandbox` go only to local servers. */
  flags: { policy: string[]; sandbox: string[]; worker: string[] };
};

async function editServer(
  open: OpenDraft,
  found: FoundServer,
  edit: (draft: Draft) => Promise<Result<void>>,
): Promise<Step> {
  const opened = await open(found.place.source);
  if (!opened.ok) return { item: serverItem(found, "failed", opened.failure) };
  const draft = opened.value;
  const before = launchNow(draft, found);
  const edited = await draft.together(() => edit(draft));
  if (!edited.ok) {
    return { item: serverItem(found, edited.failure.code === "not-guardable" ? "left" : "failed", edited.failure) };
  }
  const after = launchNow(draft, found);
  const item = serverItem(found, after && unwrapLaunch(after) ? "guarded" : "unguarded");
  const change = { changed: true, before: maskedLine(found, before), after: maskedLine(found, after) };
  return { found, draft, item: isSame(before, after) ? item : { ...item, ...change } };
}

async function editHook(open: OpenDraft, hook: Hook, edit: (draft: Draft) => Promise<Result<void>>): Promise<Step> {
  const draft = await open(hook.file);
  const before = draft.ok && draft.value.valueAt([]);
  const edited = draft.ok ? await draft.value.together(() => edit(draft.value)) : draft;
  if (!draft.ok || !edited.ok)
    return { item: { ...hook.item, state: "failed", ...(!edited.ok && { reason: edited.failure }) } };
  const state = hookProgram(draft.value, hook.agent) ? "guarded" : "unguarded";
  const isChanged = !isSame(before, draft.value.valueAt([]));
  return { draft: draft.value, item: { ...hook.item, state, ...(isChanged && { changed: true }) } };
}

/** The flags that an entry's proxy has, other than those that say which server it is. */
function flagsIn(args: string[]): string[] {
  const own = args.slice(args.indexOf("proxy") + 1, args.includes("--") ? args.indexOf("--") : undefined);
  const saysWhich = (word = ""): boolean => /^--(name|source|project|url|url-env|header-env|transport)$/.test(word);
  return own.filter((word, index) => !saysWhich(word.split("=")[0]) && !saysWhich(own[index - 1]));
}

export async function planInstall(where: Where, { servers, hooks }: Selection, how: Installing): Promise<Step[]> {
  const { machine, stateFolder } = where;
  const { program, names, projectFiles, flags } = how;
  const open = draftOpener(stateFolder);
  const steps: Step[] = [];
  const policyOver = await loadAgentPolicy(machine, servers);
  for (const found of servers) {
    const bound = policyOver(found);
    const isNamed = names.includes(found.place.name);
    const reason = bound?.reason ?? reasonToLeave(found, { isNamed, projectFiles, stateFolder });
    const edit = async (draft: Draft): Promise<Result<void>> => {
      const launch = launchNow(draft, found);
      const wrapped = launch && unwrapLaunch(launch);
      const isLocal = (wrapped?.launch ?? launch)?.transport === "stdio";
      // Outside the user's own files, a scan does not take an entry that names a worker for a guarded one.
      const given = [
        ...flags.policy,
        ...(isLocal ? flags.sandbox : []),
        ...(found.place.scope === "user" ? flags.worker : []),
      ];
      const present = wrapped ? flagsIn(launch.args ?? []) : [];
      const wanted = given.length > 0 ? given : present;
      if (wrapped && isSame([wrapped.program, present], [program, wanted])) return ok(undefined);
      const unwrapped = await unwrapServer(draft, found);
      return unwrapped.ok ? wrapServer(draft, found, machine, { program, flags: wanted }) : unwrapped;
    };
    const state = bound?.isUndone ? "broken" : "left";
    steps.push(reason ? { item: serverItem(found, state, reason) } : await editServer(open, found, edit));
  }
  for (const hook of hooks) {
    const command = hookCommand(program, ["guard", "hook", hook.agent.id, ...flags.worker], machine.platform);
    const step = await editHook(open, hook, (draft) => addHook(draft, hook.agent, command));
    steps.push(
      step.item.changed ? { ...step, item: { ...step.item, after: redactText(command.native, machine) } } : step,
    );
  }
  return steps;
}

export async function planUninstall({ stateFolder }: Where, { servers, hooks }: Selection): Promise<Step[]> {
  const open = draftOpener(stateFolder);
  const wrapped: [age: number, found: FoundServer][] = [];
  for (const found of servers.filter((each) => each.guard ?? unrecognisedProxy(each))) {
    const draft = await open(found.place.source);
    wrapped.push([draft.ok ? draft.value.edits().findIndex(({ key }) => key === keyOf(found)) : -1, found]);
  }
  const steps: Step[] = [];
  // The latest edit goes first, since it may lie inside the text of an earlier one.
  for (const [, found] of wrapped.toSorted(([a], [b]) => b - a)) {
    const isOthers = found.place.scope === "plugin" || found.place.scope === "system";
    const reason = isOthers ? reasonToLeave(found, { isNamed: true, stateFolder }) : undefined;
    const edit = (draft: Draft): Promise<Result<void>> => unwrapServer(draft, found);
    steps.unshift(reason ? { item: serverItem(found, "left", reason) } : await editServer(open, found, edit));
  }
  for (const hook of hooks) {
    const step = await editHook(open, hook, (draft) => removeHook(draft, hook.agent));
    if (step.item.changed)
      steps.push({ ...step, item: { ...step.item, before: `defwatch guard hook ${hook.agent.id}` } });
    else if (step.item.state === "failed") steps.push(step);
  }
  return steps;
}

/** Each file is replaced whole or not at all. One that fails does not stop the others. */
export function carryOut(steps: Step[], machine: Machine): Step[] {
  const drafts = new Set(steps.flatMap(({ draft }) => (draft?.isChanged() ? [draft] : [])));
  const outcomes = new Map([...drafts].map((draft) => [draft, draft.save()]));
  return steps.map((step) => {
    const saved = step.draft && step.item.changed ? outcomes.get(step.draft) : undefined;
    if (saved === undefined) return step;
    if (saved.ok) return { ...step, item: { ...step.item, backup: saved.value && redactText(saved.value, machine) } };
    const reason = { ...saved.failure, message: redactText(saved.failure.message, machine) };
    return { item: { ...step.item, state: "failed", changed: false, reason } };
  });
}
