// Which files a skill's texts point an agent at. Paths are compared without case, as macOS and Windows compare them.
import { lazy, remembering } from "../../../shared/data/memo.ts";

export type References = {
  /** By its name, by a folder that it is in, or by a glob. */
  mention: (path: string) => boolean;
  /** By its name alone. */
  name: (path: string) => boolean;
  /** By a path that goes through `folder` and on to the file, or to a folder or glob that covers it. */
  reachInto: (folder: string, path: string) => "exactly" | "loosely" | undefined;
  /** As the operand of an interpreter. */
  run: (path: string) => boolean;
};

const PATH = /[\w./@+~-]+/g;
const PLAIN_NAME = /^[\w.@+~-]+$/;
/** `assets/`, `./assets`, `` `assets` ``, "the assets folder" and `cd assets`. */
const FOLDER =
  /(?<![\w.-])([\w.-]+)(?=\/(?!\.?\w)|\** (?:sub)?(?:folder|director))|(?:[`"'/]|\b(?:cd|ls|find|folder|directory) )([\w.-]+)(?![\w./-])/g;
const WHOLE_SKILL =
  /\b(?:all|every|each) (?:\w+ ){0,2}files? (?:\w+ ){1,2}this (?:skill|folder|directory)|\b(?:in|cat) (?:\.\/)?\*[;\s]/;
const GLOB_WORD = /[\w./@+~*?$,{}[\]-]+/g;
const WILDCARD = /[*?]+|\[[^\]]{0,20}\]|\$?\{[^}]{0,40}\}|\$\w+/;
const RUN =
  /(?:\b(?:(?:ba|z|da|k)?sh|source|python[\d.]*|node|deno|bun|ruby|perl|php|pwsh|powershell)|(?:^|[\n`;&]) ?\.) (?:-\S{1,20} ){0,3}(?:< ?)?["']?([\w./${}@+~-]+)|\b(?:cat|tail|strings)\b[^\n|]{0,40}? ([\w./@+~-]{1,200}) ?\| ?(?:ba|z)?sh\b/g;
const LONGEST_GLOB = 200;
/** Every glob is tried on every unread file, so a skill with more globs counts as referring to all of them. */
const MOST_GLOBS = 5_000;

const lastOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1);

/** Without the full stop of a sentence. */
function trimmed(word: string): string {
  let end = word.length;
  while (word[end - 1] === ".") end--;
  return word.slice(0, end);
}

/** Only the ends of its last part are compared, so a glob may cover more here than in a shell, but never less. */
type Glob = { start: string; end: string; folder: string };

/** `*.{pdf,dat}` is two globs. */
function alternativesOf(word: string): string[] {
  const [group, choices] = /\{([^{},]*,[^{}]*)\}/.exec(word) ?? [];
  return group && choices ? choices.split(",").map((choice) => word.replace(group, () => choice)) : [word];
}

function globOf(word: string): Glob[] {
  // Markdown's emphasis and links are no globs.
  const glob = trimmed(word.replace(/,$/, "")).replace(/^(\*+)([^*/].*?)\1$|^\[(.*)\]$/, "$2$3");
  const literals = lastOf(glob).split(WILDCARD);
  const [start = "", end = ""] = [literals[0], literals.at(-1)];
  const folder = glob.split("/").at(-2) ?? "";
  const isOfFiles =
    /\.\w/.test(end) ||
    (start.length > 1 && /[*?]/.test(glob)) ||
    (PLAIN_NAME.test(start + end) && literals.length === 1);
  return isOfFiles ? [{ start, end, folder: /^[\w-]+$/.test(folder) ? folder : "" }] : [];
}

const covers = ({ start, end, folder }: Glob, parts: string[]): boolean =>
  parts.at(-1)?.startsWith(start) === true &&
  parts.at(-1)?.endsWith(end) === true &&
  (folder === "" || parts.includes(folder));

/** The texts are searched lazily, since most skills have no unread file to ask about. */
export function referencesIn(texts: string[]): References {
  const text = lazy(() =>
    texts.join("\n").toLowerCase().replaceAll("\\ ", " ").replaceAll("%20", " ").replaceAll("\\", "/"),
  );
  const paths = lazy(() => [...new Set(text().match(PATH))].map(trimmed));
  const names = lazy(() => new Set(paths().flatMap((path) => [lastOf(path), lastOf(path).replace(/^[_@]|_$/g, "")])));
  const folders = lazy(() => new Set(Array.from(text().matchAll(FOLDER), ([, a, b]) => trimmed(a ?? b ?? ""))));
  const globWords = lazy(() =>
    [...new Set(text().match(GLOB_WORD))].filter(
      (word) => word.length <= LONGEST_GLOB && /[./*]/.test(word) && WILDCARD.test(word),
    ),
  );
  const globs = lazy(() => globWords().flatMap(alternativesOf).flatMap(globOf));
  const isAllMeant = lazy(() => WHOLE_SKILL.test(text()) || globs().length > MOST_GLOBS);
  const operands = lazy(() => new Set(Array.from(text().matchAll(RUN), ([, a, b]) => trimmed(lastOf(a ?? b ?? "")))));

  function name(path: string): boolean {
    const last = lastOf(path).toLowerCase();
    return PLAIN_NAME.test(last) ? names().has(last) : text().includes(last);
  }

  /** What follows the folder's name in each path that goes through it. */
  const waysThrough = remembering((folder): { exact: Set<string>; starts: Set<string> } => {
    const after = (words: string[]): string[] =>
      words.flatMap((word) => {
        const at = `/${word}`.indexOf(`/${folder}/`);
        return at === -1 ? [] : [word.slice(at + folder.length + 1)];
      });
    return {
      exact: new Set(after(paths())),
      starts: new Set(after(globWords()).map((glob) => glob.split(WILDCARD)[0] ?? "")),
    };
  });

  return {
    name,
    run: (path) => operands().has(lastOf(path).toLowerCase()),
    mention(path) {
      const parts = path.toLowerCase().split("/");
      const isFolderMeant = (folder: string): boolean =>
        PLAIN_NAME.test(folder) ? folders().has(folder) : text().includes(folder);
      return (
        name(path) ||
        parts.slice(0, -1).some(isFolderMeant) ||
        isAllMeant() ||
        globs().some((glob) => covers(glob, parts))
      );
    },
    reachInto(folder, path) {
      const { exact, starts } = waysThrough(lastOf(folder).toLowerCase());
      const inner = path.slice(folder.length + 1).toLowerCase();
      if (exact.has(inner)) return "exactly";
      const parent = inner.slice(0, inner.lastIndexOf("/") + 1);
      const isInNamedFolder = parent !== "" && (exact.has(parent) || exact.has(parent.slice(0, -1)));
      const isInGlob = [...lastOf(inner), ""].some(
        (_, at) => parent.length + at > 0 && starts.has(inner.slice(0, parent.length + at)),
      );
      return isInNamedFolder || isInGlob ? "loosely" : undefined;
    },
  };
}
