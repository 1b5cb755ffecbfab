import { basename, dirname, resolve } from "node:path";
import { isObject } from "../../../shared/data/json.ts";
import { type Failure, failure, overLimit } from "../../../shared/failure.ts";
import { brokenLink, leaves, linkNotFollowed, notAFile } from "../../machine/disk.ts";
import { KEYS, type KeyPath } from "../agent.ts";
import { AGENTS } from "../agents/index.ts";
import { WRAPPED_OR_FLAT } from "../families/dialects.ts";
import type { Document, EntryPath, Parsed } from "../formats/document.ts";
import { select } from "../formats/select.ts";
import { DISCOVERY_LIMITS } from "../limits.ts";
import { type ClaimedPath, placeIn } from "../locate/claims.ts";
import type { Survey } from "../survey.ts";
import { bundleEntry, isBundle } from "./bundle.ts";
import { type Entries, entriesIn } from "./entries.ts";
import { savedDefinitions, savedServer } from "./saved.ts";
import { serverOf } from "./server.ts";
import { switchesFor } from "./switches.ts";

const { serversPerFile } = DISCOVERY_LIMITS;
const USUAL: readonly KeyPath[] = [["mcpServers"]];

const TOO_MANY = overLimit(`The file has over the limit of ${serversPerFile} servers. The rest were not checked.`);

const NOT_A_CONFIG = failure(
  "target-unsupported",
  "The file holds neither MCP servers nor a saved tools/list result, so nothing in it was checked.",
  "Name an agent's config file, a skill, a folder or a saved tools/list result.",
);

function misshapenAt(path: EntryPath): Failure {
  const what = path.length > 0 ? `\`${path.join(".")}\`` : "The file";
  return failure(
    "config-invalid",
    `${what} is not a map of settings, so no server was read from it.`,
    "Correct the file, then scan again.",
  );
}

const isLoose = ({ scope, location }: ClaimedPath): boolean => scope === "target" && location.serversAt === undefined;

/** A file of no known agent is searched wherever any agent keeps servers. */
function blocksOf(claimed: ClaimedPath): KeyPath[] {
  const locations = isLoose(claimed)
    ? [{ serversAt: WRAPPED_OR_FLAT }, ...AGENTS.flatMap(({ configs }) => configs)]
    : [claimed, ...claimed.claims].map(({ location }) => location);
  return locations.flatMap(({ serversAt = USUAL }) => serversAt);
}

/** Values for VS Code's `${input:id}` that the file gives itself. */
function inputDefaults(value: unknown): Map<string, string> {
  const inputs = [...select(value, ["inputs", "*"]), ...select(value, ["mcp", "inputs", "*"])];
  const defaults = inputs.map(({ value: input }) => (isObject(input) ? [input.id, input.default] : []));
  return new Map(
    defaults.flatMap(([id, text]) =>
      typeof id === "string" && typeof text === "string" && text ? [[`input:${id}`, text]] : [],
    ),
  );
}

/** A marketplace lists every plugin on offer. Only an installed one starts its servers, but a target is read whole. */
async function installedBlocks(survey: Survey, { path, within }: ClaimedPath, value: unknown): Promise<KeyPath[]> {
  const record = resolve(path, "../../../../installed_plugins.json");
  const parsed = within === undefined && survey.kindOf(record) === "file" ? await survey.documentAt(record) : undefined;
  const installed = parsed?.ok
    ? select(parsed.value.value, ["plugins", KEYS]).map((one) => String(one.value).split("@")[0])
    : undefined;
  return select(value, ["plugins", "*", "name"])
    .filter((name) => installed?.includes(String(name.value)) ?? true)
    .map((name) => ["plugins", String(name.path[1]), "mcpServers"]);
}

async function entriesOf(survey: Survey, claimed: ClaimedPath, value: unknown): Promise<Entries> {
  const { layout } = claimed.location;
  if (layout === "bundle" || (isLoose(claimed) && isBundle(value))) {
    return { entries: [await bundleEntry(survey, claimed, value)], misshapen: [] };
  }
  if (layout === "marketplace") {
    return entriesIn(value, await installedBlocks(survey, claimed, value), { inPlugin: true, isLoose: false });
  }
  if (layout === "providers") {
    const providers = select(value, ["contributes", "mcpServerDefinitionProviders", "*", "id"]).filter(
      ({ value: id }) => typeof id === "string",
    );
    return {
      entries: providers.map(({ value: id, path }) => ({ name: String(id), raw: {}, path, isOpaque: true })),
      misshapen: [],
    };
  }
  return entriesIn(value, blocksOf(claimed), { inPlugin: claimed.plugin !== undefined, isLoose: isLoose(claimed) });
}

/** Reads a target with no server entries as a saved tool list. Says if that worked; undefined for an empty config. */
function addSaved(survey: Survey, claimed: ClaimedPath, value: unknown): boolean | undefined {
  const saved = savedDefinitions(value);
  if (saved !== undefined) {
    const place = placeIn(claimed, "server", basename(claimed.path).replace(/(?<=.)\.\w+$/, ""));
    survey.addServer(savedServer(place, claimed.account.home, saved));
    return true;
  }
  // A failed export leaves a blank file, which must not read as every tool removed.
  if (value === undefined) return false;
  const isEmpty = isObject(value) && Object.keys(value).length === 0;
  if (isEmpty || blocksOf(claimed).some((keys) => keys.length > 0 && select(value, keys).length > 0)) return undefined;
  survey.addFailure(claimed.path, NOT_A_CONFIG);
  return false;
}

/** Adds the servers of a parsed file, and says whether those are all of them. */
export async function addServers(survey: Survey, found: ClaimedPath, { value, linesOf }: Document): Promise<boolean> {
  const { path } = found;
  const { entries: all, misshapen } = await entriesOf(survey, found, value);
  const isNamed = isLoose(found) && found.within === path;
  const understood = all.length === 0 && isNamed ? addSaved(survey, found, value) : undefined;
  if (understood !== undefined || all.length + misshapen.length === 0) return understood ?? true;

  const claimed = isBundle(value)
    ? { ...found, plugin: { folder: dirname(path), name: basename(dirname(path)) } }
    : found;
  const entries = all.slice(0, serversPerFile);
  const lines = await linesOf([...entries.map((entry) => entry.path), ...misshapen]);
  const isOff = await switchesFor(survey, claimed);
  const supplied = inputDefaults(value);
  entries.forEach((entry, index) => {
    survey.addServer(serverOf(survey, claimed, { supplied, isOff: isOff(entry), ...entry }, lines[index]));
  });
  misshapen.forEach((block, index) => {
    survey.addFailure(path, misshapenAt(block), lines[entries.length + index]);
  });
  if (all.length > serversPerFile) survey.addFailure(path, TOO_MANY);
  return misshapen.length === 0 && all.length <= serversPerFile;
}

async function open(survey: Survey, { path, boundary, agent }: ClaimedPath): Promise<Parsed> {
  const kind = survey.kindOf(path);
  if (kind === "broken-link") return { ok: false, failure: brokenLink("The file") };
  if (kind === "folder" || kind === "special") return { ok: false, failure: notAFile("It") };
  if (leaves(path, boundary)) return { ok: false, failure: linkNotFollowed("The file") };
  return survey.documentAt(path, agent?.usesJson5);
}

export async function readConfig(survey: Survey, claimed: ClaimedPath): Promise<void> {
  const { path, account } = claimed;
  if (survey.kindOf(path) === "absent") return survey.addSource(account, path, true);
  const parsed = await open(survey, claimed);
  if (!parsed.ok) survey.addFailure(path, parsed.failure, parsed.line);
  survey.addSource(account, path, parsed.ok && (await addServers(survey, claimed, parsed.value)));
}
