import { remembering } from "../../shared/data/memo.ts";
import type { Failure } from "../../shared/failure.ts";
import type { Source } from "../../shared/wire/snapshot.ts";
import { type RememberedDisk, rememberDisk } from "../machine/disk.ts";
import type { Machine } from "../machine/machine.ts";
import type { Account } from "./accounts.ts";
import type { Parsed } from "./formats/document.ts";
import { readDocument } from "./formats/index.ts";
import type { Discovery, FoundServer, FoundSkill } from "./types.ts";

/** One run of discovery: what it has learnt of the disk, and what it has found. Whatever is found twice counts once. */
export type Survey = RememberedDisk & {
  machine: Machine;
  wantsSkills: boolean;
  wantsComponents: boolean;
  /** The cache of agents' expanded `folders`, for one user and target. */
  foldersFor: (account: Account, target: string | undefined) => Map<string, string[]>;
  documentAt: (path: string, agentUsesJson5?: boolean) => Promise<Parsed>;
  addServer: (server: FoundServer) => void;
  addSkill: (skill: FoundSkill) => void;
  addSource: (account: Account, path: string, complete: boolean) => void;
  /** It is given `longName` if another of its kind in the same project, plugin or home has its name. */
  addComponent: (component: FoundSkill, longName: string) => void;
  /** Says that the components of a project, plugin or home were looked for. */
  addRoot: (account: Account, path: string, complete: boolean) => void;
  addFailure: (source: string, reason: Failure, line?: number) => void;
  result: Discovery;
};

export function startSurvey(machine: Machine, wantsSkills: boolean, wantsComponents = wantsSkills): Survey {
  const result: Discovery = { servers: [], skills: [], sources: [], roots: [], failures: [] };
  const documents = new Map<string, Promise<Parsed>>();
  const sources = new Map<string, Discovery["sources"][number]>();
  const folders = remembering(() => new Map<string, string[]>());
  const seen = new Set<string>();
  const isNew = (...parts: unknown[]): boolean => seen.size < seen.add(JSON.stringify(parts)).size;
  const isNewPlace = ({ place }: FoundServer | FoundSkill): boolean =>
    isNew(place.kind, place.user, place.source, place.project, place.name);

  function addSource(added: Source): void {
    const key = JSON.stringify([added.user, added.path, added.ofComponents]);
    const source = sources.get(key) ?? added;
    if (!sources.has(key)) result[added.ofComponents ? "roots" : "sources"].push(source);
    source.complete &&= added.complete;
    sources.set(key, source);
  }

  return {
    machine,
    wantsSkills,
    wantsComponents,
    result,
    ...rememberDisk(),
    foldersFor: ({ home }, target) => folders(`${home}\0${target}`),
    documentAt(path, agentUsesJson5) {
      const document = documents.get(path) ?? readDocument(path, agentUsesJson5);
      documents.set(path, document);
      return document;
    },
    addServer(server) {
      if (isNewPlace(server)) result.servers.push(server);
    },
    addSkill(skill) {
      // Skills folders can overlap, as when a plugin lies in one.
      const { user, path, name } = skill.place;
      if (isNew(user, path, name.split("/").at(-1)) && isNewPlace(skill)) result.skills.push(skill);
    },
    addComponent(component, longName) {
      const { kind, user, path } = component.place;
      if (!isNew(kind, user, path)) return;
      const renamed = { ...component, place: { ...component.place, name: longName } };
      result.skills.push(...[[component, renamed].find(isNewPlace) ?? []].flat());
    },
    addSource: ({ user }, path, complete) => addSource({ user, path, complete }),
    addRoot({ user }, path, complete) {
      if (wantsComponents) addSource({ user, path, complete, ofComponents: true });
    },
    addFailure(source, reason, line) {
      if (isNew(source, reason.message)) result.failures.push({ ...reason, source, ...(line ? { line } : {}) });
    },
  };
}
