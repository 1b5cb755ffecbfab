import { mkdirSync, rmSync, statSync, utimesSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fail, ok, type Result } from "../../../shared/failure.ts";
import { makePrivateFolder, stateUnwritable } from "./files.ts";

/** A lock is held for one read and one write, so one this old was left by a process that was killed. */
const ABANDONED_AFTER_MS = 10_000;
const RETRY_MS = 15;

const release = (lock: string): void => rmSync(lock, { recursive: true, force: true });

function tryLock(lock: string): boolean {
  try {
    mkdirSync(lock);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    const takenAt = statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (Math.abs(Date.now() - takenAt) > ABANDONED_AFTER_MS) release(lock);
    return false;
  }
}

/** Gives false if the lock was still held after `patienceMs`. */
async function takeLock(file: string, patienceMs: number): Promise<Result<boolean>> {
  const folder = makePrivateFolder(dirname(file));
  if (!folder.ok) return folder;
  const deadline = performance.now() + patienceMs;
  try {
    while (!tryLock(`${file}.lock`)) {
      if (performance.now() > deadline) return ok(false);
      await sleep(RETRY_MS);
    }
    return ok(true);
  } catch (error) {
    return fail(stateUnwritable(file, error));
  }
}

/** Runs a quick read-then-write of `file` while no other defwatch process does. */
export async function withLock<T>(file: string, update: () => Result<T>): Promise<Result<T>> {
  const taken = await takeLock(file, Number.POSITIVE_INFINITY);
  if (!taken.ok) return taken;
  try {
    return update();
  } finally {
    release(`${file}.lock`);
  }
}

function keepFresh(lock: string): void {
  try {
    utimesSync(lock, new Date(), new Date());
  } catch {
    // Another process removed the lock as abandoned, as can happen after the machine slept.
  }
}

/** As `withLock`, for long work. It outwaits a killed holder, and gives undefined if a live one keeps the lock. */
export async function whileLocked<T>(file: string, work: () => Promise<Result<T>>): Promise<Result<T> | undefined> {
  const taken = await takeLock(file, ABANDONED_AFTER_MS * 1.5);
  if (!taken.ok) return taken;
  if (!taken.value) return undefined;
  const heartbeat = setInterval(keepFresh, ABANDONED_AFTER_MS / 10, `${file}.lock`).unref();
  try {
    return await work();
  } finally {
    clearInterval(heartbeat);
    release(`${file}.lock`);
  }
}
