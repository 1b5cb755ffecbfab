import { isObject, type JsonObject } from "../../../shared/data/json.ts";
import { fieldOf } from "../../../shared/data/json-fields.ts";
import { fail, failure, ok, type Result } from "../../../shared/failure.ts";
import type { Platform } from "../../machine/machine.ts";
import { type Draft, withValue } from "../draft.ts";
import { isSame } from "../text/rewrite.ts";
import type { HookAgent, HookCommand } from "./agents.ts";

const HOOK_KEY = "hook";

const MISSHAPEN = failure("config-invalid", "Its hooks are not in the form that the agent reads.", "Correct the file.");

export function hookCommand(program: string[], args: string[], platform: Platform): HookCommand {
  const line = (quote: string): string =>
    [...program, ...args]
      .map((word, index) =>
        index >= program.length && /^[\w-]+$/.test(word) ? word : `'${word.replaceAll("'", quote)}'`,
      )
      .join(" ");
  // An agent must start even when defwatch has been removed.
  const [sh, powershell] = [`${line("'\\''")} || true`, `& ${line("''")}; exit 0`];
  return { sh, powershell, native: platform === "win32" ? powershell : sh };
}

function ownCommand(handler: unknown, { id }: HookAgent): string | undefined {
  const command = fieldOf(handler, "command") ?? fieldOf(handler, "bash");
  const isOurs = typeof command === "string" && command.includes("defwatch") && command.includes(` guard hook ${id}`);
  return isOurs ? command : undefined;
}

const itemsIn = (draft: Draft, { event }: HookAgent): unknown[] => [draft.valueAt(["hooks", event]) ?? []].flat();
const handlersOf = (item: unknown): unknown[] => [fieldOf(item, "hooks") ?? item].flat();

/** The files that the installed hook runs. Absent if there is none. */
export function hookProgram(draft: Draft, agent: HookAgent): string[] | undefined {
  const [command] = itemsIn(draft, agent).flatMap((item) =>
    handlersOf(item).flatMap((h) => ownCommand(h, agent) ?? []),
  );
  const words = command?.split(" guard hook ")[0]?.match(/'(?:'\\''|''|[^'])*'/g) ?? [];
  return command === undefined ? undefined : words.map((word) => word.slice(1, -1).replace(/'\\''|''/g, "'"));
}

export async function removeHook(draft: Draft, agent: HookAgent): Promise<Result<void>> {
  if (hookProgram(draft, agent) === undefined) return ok(undefined);
  const items = itemsIn(draft, agent).flatMap((item) => {
    const kept = handlersOf(item).filter((handler) => ownCommand(handler, agent) === undefined);
    if (kept.length === handlersOf(item).length) return [item];
    return kept.length === 0 ? [] : [withValue(item, ["hooks"], kept)];
  });

  // What was added only to hold the hook goes with it.
  const before = draft.edits().find(({ key }) => key === HOOK_KEY)?.before;
  const root = structuredClone(withValue(draft.valueAt([]), ["hooks", agent.event], items)) as JsonObject;
  const hooks = root.hooks as JsonObject;
  if (items.length === 0 && fieldOf(before, "hooks", agent.event) === undefined) delete hooks[agent.event];
  if (isSame(hooks, {}) && fieldOf(before, "hooks") === undefined) delete root.hooks;
  for (const field of before === undefined || items.length > 0 ? [] : Object.keys(agent.required ?? {})) {
    const isNeeded = root.hooks !== undefined && !isSame(root.hooks, fieldOf(before, "hooks"));
    if (!isNeeded && fieldOf(before, field) === undefined) delete root[field];
  }
  return draft.takeBack(HOOK_KEY, [], root);
}

/** It goes last, so that the user's own hooks keep their places. */
export async function addHook(draft: Draft, agent: HookAgent, command: HookCommand): Promise<Result<void>> {
  const item = agent.item(command);
  if (itemsIn(draft, agent).some((each) => isSame(each, item))) return ok(undefined);
  const removed = await removeHook(draft, agent);
  if (!removed.ok) return removed;
  const [root, hooks, items] = [[], ["hooks"], ["hooks", agent.event]].map((path) => draft.valueAt(path));
  if (!isObject(root ?? {}) || !isObject(hooks ?? {}) || !Array.isArray(items ?? [])) return fail(MISSHAPEN);
  const whole = { ...agent.required, ...(root as JsonObject) };
  return draft.put(HOOK_KEY, [], withValue(whole, ["hooks", agent.event], [...itemsIn(draft, agent), item]));
}
