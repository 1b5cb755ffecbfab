// Text can repeat an attack without end, and every finding is stored and sent back. The gravest are kept. Leaving out
// one that matters is a failure, so that what is over a bound can never come out clean, even with the rest suppressed.
import { uniqueBy } from "../../shared/data/collections.ts";
import { perObject } from "../../shared/data/memo.ts";
import { type Failure, failure } from "../../shared/failure.ts";
import { LIMITS } from "../../shared/limits.ts";
import type { Detection } from "../../shared/wire/finding.ts";
import type { PackageUse } from "../analysis/packages-used.ts";
import { distinctDetections, worstFirst } from "../history/findings.ts";
import type { Share } from "../pace.ts";

/** `packages` are those that the commands in its files fetch. Absent if there are none, and for a server. */
export type Analysis = { detections: Detection[]; failures: Failure[]; packages?: PackageUse[] };

const TOO_MANY_FINDINGS = failure(
  "limit-exceeded",
  "It has more findings than the worker lists at once. The gravest are shown, and the rest were left out.",
  "Treat all of it as unreviewed. Remove it, or scan it alone to see more.",
);

const TOO_MANY_PACKAGES = failure(
  "limit-exceeded",
  `Not all packages that it fetches were matched against advisories: the limit is ${LIMITS.packagesPerFiles}, and ${LIMITS.packagesPerRequest} in one scan.`,
  "Treat it as unreviewed, or scan it alone.",
);

/** In characters, with the line that names it. */
const PACKAGE_SIZE = 500;

export const NOT_REACHED = failure(
  "limit-exceeded",
  `It was not analysed, because one request analyses at most ${LIMITS.analysedPerRequest} characters.`,
  "Scan again: what has been analysed is kept, and the next scan goes on from there.",
);

export const TOO_LARGE = failure(
  "limit-exceeded",
  `It was not analysed, because its definitions together are over the limit of ${LIMITS.requestBytes} characters.`,
  "Treat it as unreviewed: nothing ordinary comes near this limit.",
);

/** What its neighbours give a server that does not fit beside them. */
export const UNCOMPARED: Analysis = {
  detections: [],
  failures: [
    failure(
      "limit-exceeded",
      "It was not compared with its agent's other servers, because together they are over the limit.",
      "Remove or disable the largest servers, then scan again.",
    ),
  ],
};

const sizeOf = perObject((detection: Detection): number => JSON.stringify(detection).length);

/** At most `room` characters of findings, though never none. Each definition gets one before any gets a second. */
export function within(room: number, { detections, failures }: Analysis): Analysis & { size: number } {
  const whole = detections.reduce((size, detection) => size + sizeOf(detection), 0);
  if (whole <= room) return { detections, failures, size: whole };
  const all = distinctDetections(detections);
  const firsts = uniqueBy(all, ({ fingerprint }) => fingerprint);
  const ranked = worstFirst([...new Set([...firsts, ...all])]);
  let [count, size] = [0, 0];
  for (const detection of ranked) {
    if (count > 0 && size + sizeOf(detection) > room) break;
    count += 1;
    size += sizeOf(detection);
  }
  // Low findings only say what something can do.
  const matters = ranked.slice(count).some(({ severity }) => severity !== "low");
  const isTold = failures.some(({ message }) => message === TOO_MANY_FINDINGS.message);
  return {
    detections: ranked.slice(0, count),
    failures: matters && !isTold ? [...failures, TOO_MANY_FINDINGS] : failures,
    size,
  };
}

/** Beyond a request's room, for the gravest finding of each installation that came too late for any. */
const LAST_RESERVE = 1_000_000;

/** What one request has left to spend. */
export class Budget {
  readonly #share: Share;
  #findings: number = LIMITS.findingsPerRequest;
  #packages: number = LIMITS.packagesPerRequest;
  #reading: number = LIMITS.analysedPerRequest;

  constructor(share: Share) {
    this.#share = share;
  }

  /** Whether `characters` more may be analysed, which are then spent. */
  mayRead(characters: number): boolean {
    if (characters > this.#reading) return false;
    this.#reading -= characters;
    return true;
  }

  /** What is kept of an analysis that `copies` installations report. It gets half of what is left, so others get some. */
  async keep(analysis: Analysis, copies = 1): Promise<Analysis> {
    const { size, ...kept } = within(this.#findings / 2 / copies, analysis);
    // Even one finding each is too much in the end.
    if (size * copies > this.#findings + LAST_RESERVE && kept.detections.length > 0) {
      return { detections: [], failures: uniqueBy([...kept.failures, TOO_MANY_FINDINGS], ({ message }) => message) };
    }
    this.#findings -= size * copies;
    await this.#share.hold(size * copies);
    return analysis.packages ? this.#withPackages(kept, analysis.packages, copies) : kept;
  }

  async #withPackages(kept: Analysis, all: PackageUse[], copies: number): Promise<Analysis> {
    const packages = all.slice(0, Math.min(LIMITS.packagesPerFiles, Math.floor(this.#packages / copies)));
    this.#packages -= packages.length * copies;
    await this.#share.hold(packages.length * PACKAGE_SIZE);
    return {
      ...kept,
      packages,
      failures: [...kept.failures, ...(packages.length < all.length ? [TOO_MANY_PACKAGES] : [])],
    };
  }
}

/** Of servers that an agent loads together, those that fit in memory together, in their order. The largest are left out. */
export function comparable<T>(servers: T[], sizeOfServer: (server: T) => number): { fitting: T[]; size: number } {
  const bySize = servers.map((server) => ({ server, size: sizeOfServer(server) })).sort((a, b) => a.size - b.size);
  const fits = new Set<T>();
  let total = 0;
  for (const { server, size } of bySize) {
    if (total + size > LIMITS.comparedTogether) break;
    total += size;
    fits.add(server);
  }
  return { fitting: servers.filter((server) => fits.has(server)), size: total };
}

/** What a server or a definition costs to compare however little it says, counted in characters. */
export const ENTRY_SIZE = 150;
