import type { Deps } from "../deps.ts";
import { unlogged } from "../store/logging.ts";
import { auditWrites } from "../store/queries/audit.ts";
import {
  ENDING_WRITES,
  hasRenames,
  LEFTOVER_DELETION,
  loadPage,
  loadProgress,
  type Progress,
  progressWrite,
} from "../store/queries/clean-up.ts";
import { alertsStep, refusalsStep } from "./alerts.ts";
import { manifestsStep } from "./content.ts";
import { listingStep } from "./findings.ts";
import { auditStep, changesStep, reviewsStep, targetsStep, versionsStep } from "./history.ts";
import type { Step } from "./page.ts";
import {
  analysesStep,
  devicesStep,
  findingsStep,
  installationsStep,
  sentManifestsStep,
  unreadSubjectsStep,
} from "./state.ts";

/** A table comes after those whose fingerprints and ids it cites. Versions raise alerts, and so follow the old ones. */
const STEPS: Step[] = [
  manifestsStep,
  installationsStep,
  reviewsStep,
  changesStep,
  alertsStep,
  versionsStep,
  findingsStep,
  listingStep,
  targetsStep,
  auditStep,
  refusalsStep,
  devicesStep,
  sentManifestsStep,
  unreadSubjectsStep,
  analysesStep,
];

const NAMES = STEPS.map(({ name, table }) => name ?? table.name);

const REMOVAL = { by: "upgrade", action: "history.remove-secrets", target: "history" };

async function rewritePage(deps: Deps, { turn, step: name, lastKey }: Progress): Promise<Progress> {
  const index = NAMES.indexOf(name);
  const { table, rewrite } = STEPS[index] as Step;
  const { rows, isLast } = await loadPage(deps.store, table, lastKey);
  const { taken, writes } = rows.length === 0 ? { taken: 0, writes: [] } : await rewrite(deps, rows);
  const next: Progress =
    isLast && taken === rows.length
      ? { turn: turn + 1, step: NAMES[index + 1] ?? "compacting", lastKey: [] }
      : { turn: turn + 1, step: name, lastKey: table.key.map((column) => rows[taken - 1]?.[column] ?? null) };
  const ending = next.step === "compacting" ? [...LEFTOVER_DELETION, ...ENDING_WRITES] : [];
  // The removal is logged, but not the rows that it writes: they rest on `renames`, which anyone could have stored.
  const logged = next.step === "compacting" && (await hasRenames(deps.store)) ? auditWrites(deps.now(), REMOVAL) : [];
  await deps.store.batch([progressWrite(next), ...unlogged(writes), ...ending, ...logged]);
  return next;
}

/** Rewrites one page and notes that in the same batch, so a kill loses nothing and no page is written twice. */
export async function advance(deps: Deps, progress: Progress): Promise<Progress> {
  try {
    return await rewritePage(deps, progress);
  } catch (error) {
    // If another instance got ahead, the guard failed, or rows changed while they were being read.
    const stored = await loadProgress(deps.store);
    if (stored.turn === progress.turn) throw error;
    return stored;
  }
}
