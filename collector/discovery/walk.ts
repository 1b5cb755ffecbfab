import type { Dirent } from "node:fs";
import { type Failure, ok, overLimit } from "../../shared/failure.ts";
import { below, listFolder } from "../machine/disk.ts";

/** `name` is the path from where the walk began, with `/` on every platform. */
export type Folder = { path: string; name: string; depth: number };

type Walk = {
  depth: number;
  folders: number;
  /** What the root holds, if the caller has listed it already. */
  listed?: Dirent[];
  /** Gets each folder's entries, and returns those to descend into. */
  visit: (folder: Folder, entries: Dirent[]) => Dirent[];
  /** Called for each folder that could not be read. */
  missed: (folder: Folder, reason: Failure) => void;
};

export const nameIn = ({ name }: Folder, entry: string): string => (name === "" ? entry : `${name}/${entry}`);

/** Walks breadth first, so that a limit cuts off the deepest files and never those at the top. */
export function walk(root: string, { depth, folders, listed, visit, missed }: Walk): void {
  const queue: Folder[] = [{ path: root, name: "", depth: 0 }];
  for (const [count, folder] of queue.entries()) {
    const what = folder.name === "" ? "The folder" : `The folder ${folder.name}`;
    if (count === folders || folder.depth > depth) {
      const limit = count === folders ? `${folders} folders` : `${depth} levels`;
      const reason = overLimit(
        `${what} is beyond the limit of ${limit}, so it and those after it were not read.`,
        "Name it as a target, or review it by hand.",
      );
      missed(folder, reason);
      return;
    }
    const entries = count === 0 && listed ? ok(listed) : listFolder(folder.path, what);
    if (!entries.ok) missed(folder, entries.failure);
    for (const { name } of entries.ok ? visit(folder, entries.value) : []) {
      queue.push({ path: below(folder.path, name), name: nameIn(folder, name), depth: folder.depth + 1 });
    }
  }
}
