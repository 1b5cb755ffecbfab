// What the registries say of dependencies. Each thing is asked once, a few at a time, and within limits.
import { remembering } from "../../../shared/data/memo.ts";
import { type Failure, fail, failure, ok, overLimit, type Result } from "../../../shared/failure.ts";
import { inMib } from "../../../shared/limits.ts";
import type { Dependency } from "../../../shared/wire/package.ts";
import { archiveEntries } from "../../discovery/package/entries.ts";
import type { Machine } from "../../machine/machine.ts";
import { createDownloader, type Downloader } from "../../registry/download.ts";
import { npmRegistry } from "../../registry/npm.ts";
import { pythonRegistry } from "../../registry/pypi.ts";
import { linesInMetadata, pythonRequirements } from "../../registry/python-requirements.ts";
import type { Listing, Registry, Release } from "../../registry/registry.ts";
import type { Requirement } from "../../registry/requirements.ts";
import { KNOWN_TO_BUILD, pythonLinesIn } from "./declared.ts";

type Named = Pick<Dependency, "ecosystem" | "name">;

export type Catalogue = {
  listingOf(named: Named): Promise<Result<Listing>>;
  /** `extra` is one of a Python package's, or empty. */
  requirementsOf(named: Named, release: Release, extra: string): Promise<Result<Requirement[]>>;
  /** A failure, once the time for resolving is over. */
  overdue(): Result<never> | undefined;
  close(): Promise<void>;
};

type Options = {
  machine: Machine;
  skipSslVerify?: boolean | undefined;
  /** Asked before a package's own file is downloaded. */
  mayFetch(dependency: Dependency): Promise<boolean>;
};

const MOST = { requests: 3_000, bytes: 512 * 1024 * 1024, seconds: 120 };
const AT_ONCE = { documents: 16, files: 6 };

const SPENT = overLimit(
  `Resolving is over the limit of ${MOST.requests} requests, ${inMib(MOST.bytes)} or ${MOST.seconds} s.`,
);

const unread = (message: string): Result<never> =>
  fail(failure("content-not-analysable", message, "Check it by its own name."));

/** Runs at most `most` of the tasks that it is given at a time. */
function queueOf(most: number): <T>(task: () => Promise<T>) => Promise<T> {
  const waiting: (() => void)[] = [];
  let free = most;
  return async (task) => {
    if (free-- <= 0) await new Promise<void>((resolve) => waiting.push(resolve));
    return task().finally(() => {
      free++;
      waiting.shift()?.();
    });
  };
}

export function openCatalogue({ machine, skipSslVerify, mayFetch }: Options): Catalogue {
  const [documents, files] = [queueOf(AT_ONCE.documents), queueOf(AT_ONCE.files)];
  const deadline = performance.now() + MOST.seconds * 1_000;
  const used = { names: 0, requests: 0, bytes: 0 };
  const downloaders = new Map<string, Downloader>();
  /** A registry that cannot be reached would make each dependency wait as long as the first. */
  const unreachable = new Map<string, Failure>();

  async function ask<T>(
    { address, access }: Registry,
    use: (from: Downloader) => Promise<Result<T>>,
  ): Promise<Result<T>> {
    const isSpent = ++used.requests > MOST.requests || used.bytes > MOST.bytes || performance.now() > deadline;
    const refusal = isSpent ? SPENT : unreachable.get(address);
    if (refusal) return fail(refusal);
    const downloader = downloaders.get(address) ?? createDownloader(access, skipSslVerify);
    downloaders.set(address, downloader);
    const isCut = (result: Result<T>): boolean => !result.ok && result.failure.code === "connection-failed";
    let answer = await use(downloader);
    // Among hundreds of requests, one may meet a connection that the registry has just closed.
    if (isCut(answer) && used.bytes > 0 && !unreachable.has(address)) answer = await use(downloader);
    if (!answer.ok && isCut(answer)) unreachable.set(address, answer.failure);
    return answer;
  }

  const counting =
    ({ get }: Downloader): Downloader["get"] =>
    async (url, accept) => {
      const page = await get(url, accept);
      used.bytes += page.ok ? (page.value?.bytes.length ?? 0) : 0;
      return page;
    };

  const registries = {
    npm: remembering((name) => npmRegistry(name, machine)),
    pypi: remembering((name) => pythonRegistry(name, machine)),
  };
  const listingsIn = (ecosystem: Named["ecosystem"]) =>
    remembering(async (name) => {
      if (++used.names > MOST.requests) return fail(SPENT);
      const registry = registries[ecosystem](name);
      return registry.ok
        ? documents(() => ask(registry.value, (from) => registry.value.list(counting(from))))
        : registry;
    });
  const listings = { npm: listingsIn("npm"), pypi: listingsIn("pypi") };

  /** An index may serve a wheel's metadata beside it (PEP 658), and some do without saying so. Otherwise the file itself is opened, in memory. */
  async function readLines(name: string, release: Release): Promise<Result<string[]>> {
    const registry = registries.pypi(name);
    if (!registry.ok) return registry;
    const { version, fileName, url } = release;
    if (fileName.endsWith(".whl")) {
      const metadataUrl = url.replace(/(?=[?#])|$/, ".metadata");
      const page = await documents(() => ask(registry.value, (from) => counting(from)(metadataUrl, "*/*")));
      const text = (page.ok && page.value?.bytes.toString()) || "";
      if (/^Metadata-Version:/im.test(text)) return ok(linesInMetadata(text));
    }
    if (!(await mayFetch({ ecosystem: "pypi", name, version }))) return unread("It was not downloaded.");
    return files(async () => {
      const bytes = await ask(registry.value, (from) => from.file(release, () => {}));
      if (!bytes.ok) return bytes;
      used.bytes += bytes.value.length;
      const entries = await archiveEntries(fileName, bytes.value);
      if (!entries.ok) return entries;
      if (!entries.value.some((entry) => /(?:^|\/)(?:METADATA|PKG-INFO)$/.test(entry.path) && "bytes" in entry))
        return unread("Its metadata could not be read.");
      const lines = pythonLinesIn(entries.value);
      return lines ? ok(lines) : unread(`It ${KNOWN_TO_BUILD}.`);
    });
  }
  const linesRead = new Map<Release, Promise<Result<string[]>>>();

  return {
    listingOf: ({ ecosystem, name }) => listings[ecosystem](name),
    async requirementsOf({ ecosystem, name }, release, extra) {
      if (ecosystem === "npm")
        return release.hasShrinkwrap ? unread("It locks its own dependencies.") : ok(release.requirements?.() ?? []);
      const reading = linesRead.get(release) ?? readLines(name, release);
      linesRead.set(release, reading);
      const lines = await reading;
      return lines.ok ? ok(pythonRequirements(lines.value, extra, machine)) : lines;
    },
    overdue: () => (performance.now() > deadline ? fail(SPENT) : undefined),
    async close() {
      await Promise.all(Array.from(downloaders.values(), (downloader) => downloader.close()));
    },
  };
}
