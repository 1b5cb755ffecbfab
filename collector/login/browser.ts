import { spawn } from "node:child_process";
import type { Machine, Platform } from "../machine/machine.ts";

/** None of these passes the URL through a shell. */
const OPENERS: Record<Platform, [string, ...string[]]> = {
  darwin: ["open"],
  linux: ["xdg-open"],
  win32: ["rundll32", "url.dll,FileProtocolHandler"],
};

/** Asks the desktop to open a page. There may be no desktop, so show the URL as well. */
export function openInBrowser(url: string, { platform, env }: Machine): void {
  const [command, ...args] = OPENERS[platform];
  spawn(command, [...args, url], { env, stdio: "ignore", detached: true })
    .on("error", () => {})
    .unref();
}
