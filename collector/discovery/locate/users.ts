import { execFileSync } from "node:child_process";
import { basename, join, resolve } from "node:path";
import { failure } from "../../../shared/failure.ts";
import { listFolder, readBytes, realPath } from "../../machine/disk.ts";
import type { Platform } from "../../machine/machine.ts";
import { type Account, variableOf } from "../accounts.ts";
import { DISCOVERY_LIMITS } from "../limits.ts";
import type { Survey } from "../survey.ts";

const NOT_PEOPLE = /^(\..*|shared|guest|public|default|default user|all users|lost\+found|nobody)$/i;
const FIRST_PERSON_UID = 1_000;
const WSL_LIST_TIMEOUT_MS = 10_000;

const accountAt = (home: string, platform: Platform, user = basename(home)): Account => ({
  user,
  home,
  platform,
  env: {},
  isOwn: false,
});

function foldersIn(survey: Survey, folder: string): string[] {
  if (survey.kindOf(folder) === "absent") return [];
  const entries = listFolder(folder);
  if (!entries.ok) survey.addFailure(folder, entries.failure);
  const paths = entries.ok ? entries.value.map(({ name }) => join(folder, name)) : [];
  return paths.filter(
    (path) => !NOT_PEOPLE.test(basename(path)) && ["folder", "unreadable"].includes(survey.kindOf(path)),
  );
}

/** Finds homes outside `/home`. Users of a directory service are not listed here, but are usually in `/home`. */
function inPasswordFile(root: string): Account[] {
  const file = readBytes(join(root, "etc/passwd"), DISCOVERY_LIMITS.configBytes);
  return (file.ok ? file.value.toString() : "").split("\n").flatMap((line) => {
    const [user = "", , uid, , , home = ""] = line.split(":");
    return Number(uid) >= FIRST_PERSON_UID && !NOT_PEOPLE.test(user) && home.length > 1
      ? [accountAt(resolve(join(root, home)), "linux", user)]
      : [];
  });
}

/** The root folders of WSL's distributions. Their network share cannot be listed, so wsl.exe is asked. */
function distributions(survey: Survey, own: Account): string[] {
  const { systemRoot } = survey.machine;
  if (systemRoot !== "") return foldersIn(survey, resolve(systemRoot, "wsl.localhost"));
  const wsl = join(variableOf(own, "SystemRoot") ?? "C:\\Windows", "System32", "wsl.exe");
  try {
    const listed = execFileSync(wsl, ["--list", "--quiet"], {
      env: { ...own.env, WSL_UTF8: "1" },
      stdio: "pipe",
      timeout: WSL_LIST_TIMEOUT_MS,
      windowsHide: true,
    });
    // Older releases answer in UTF-16 whatever they are asked for.
    const names =
      listed
        .toString()
        .replaceAll("\0", "")
        .match(/[\w.-]+/g) ?? [];
    return names.flatMap(
      (name) =>
        ["wsl.localhost", "wsl$"]
          .map((host) => `\\\\${host}\\${name}\\`)
          .find((root) => survey.kindOf(root) === "folder") ?? [],
    );
  } catch (error) {
    // wsl.exe also fails where WSL is not set up, and then there is nothing to report.
    if ((error as NodeJS.ErrnoException).code !== "ETIMEDOUT") return [];
    survey.addFailure(
      wsl,
      failure(
        "file-unreadable",
        "WSL did not list its distributions, so they were not checked.",
        "Scan inside each distribution.",
      ),
    );
    return [];
  }
}

/** One person has a home on each side of WSL, so those on the far side are named `user@side`. */
const acrossWsl = (homes: string[], platform: Platform, side: string, reach: Account["reach"]): Account[] =>
  homes.map((home) => ({ ...accountAt(home, platform, `${basename(home)}@${side}`), reach }));

function everyAccount(survey: Survey, own: Account): Account[] {
  const { systemRoot, platform } = survey.machine;
  const root = resolve(systemRoot || (platform === "win32" ? `${variableOf(own, "SystemDrive") ?? "C:"}\\` : "/"));
  const homes = foldersIn(survey, join(root, platform === "linux" ? "home" : "Users")).map((home) =>
    accountAt(home, platform),
  );
  if (platform === "darwin") return homes;
  if (platform === "win32") {
    const inside = distributions(survey, own).flatMap((folder) =>
      acrossWsl(
        foldersIn(survey, join(folder, "home")),
        "linux",
        folder.split(/[\\/]/).findLast(Boolean) ?? "wsl",
        (path) => join(folder, path),
      ),
    );
    return [...homes, ...inside];
  }
  const onDrive = (path: string): string =>
    join(root, "mnt", path.replace(/^([A-Z]):/, (_whole, drive: string) => drive.toLowerCase()).replaceAll("\\", "/"));
  return [
    ...inPasswordFile(root),
    ...homes,
    ...acrossWsl(foldersIn(survey, join(root, "mnt/c/Users")), "win32", "windows", onDrive),
  ];
}

/** Everyone else with a home on this machine. */
export function otherAccounts(survey: Survey, own: Account): Account[] {
  const seen = new Set([realPath(own.home) ?? own.home]);
  return everyAccount(survey, own).filter(
    ({ home }) => survey.kindOf(home) !== "absent" && seen.size < seen.add(realPath(home) ?? home).size,
  );
}
