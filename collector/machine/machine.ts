import { homedir, hostname, userInfo } from "node:os";

export type Platform = "darwin" | "linux" | "win32";
export type Environment = Record<string, string | undefined>;

/** Everything that the collector assumes about where it runs. Tests pass a made-up one. */
export type Machine = {
  platform: Platform;
  env: Environment;
  /** Put in front of system-wide locations such as `/etc`. Empty, unless a mounted image or a fixture is scanned. */
  systemRoot: string;
  home: string;
  cwd: string;
  user: string;
  hostname: string;
};

const NO_HOME = "/dev/null/home";

function currentUser(): string {
  try {
    return userInfo().username;
  } catch {
    // A container's user often has no entry in the password file.
    return process.env.USER ?? process.env.USERNAME ?? "unknown";
  }
}

/** A container's user may have no home at all. An empty name would make the current folder pass for it. */
function currentHome(): string {
  try {
    return homedir() || NO_HOME;
  } catch {
    return NO_HOME;
  }
}

export const thisMachine = (): Machine => ({
  platform: process.platform === "darwin" || process.platform === "win32" ? process.platform : "linux",
  env: process.env,
  systemRoot: process.env.DEFWATCH_SYSTEM_ROOT ?? "",
  home: currentHome(),
  cwd: process.cwd(),
  user: currentUser(),
  hostname: hostname(),
});
