import type { Review } from "../../shared/change.ts";
import { isSubjectKind } from "../../shared/kinds.ts";
import type { View } from "../../shared/snapshot.ts";
import { DAY, HOUR, MINUTE } from "../time.ts";

const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

export const figure = (count: number): string => String(count).replace(/\B(?=(\d{3})+$)/g, ",");
export const counted = (count: number, noun: string): string => `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;
export const capitalised = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);
/** Such as `Rug pull` for `rug-pull`. */
export const labelOf = (code: string): string => capitalised(code.replaceAll("-", " "));
export const clipped = (text: string, most: number): string => (text.length > most ? `${text.slice(0, most)}…` : text);

/** For headings and rows, where a scanned name must not push everything else off the screen. */
export const brief = (name: string): string => clipped(name, 100);

export const exactTime = (time: string): string => `${time.slice(0, 16).replace("T", " ")} UTC`;
export const shortDay = (time: string): string =>
  `${Number(time.slice(8, 10))} ${MONTHS[Number(time.slice(5, 7)) - 1]}`;

export function relativeTime(time: string, now: Date): string {
  const elapsed = now.getTime() - Date.parse(time);
  const span = Math.abs(elapsed);
  if (span < MINUTE) return "just now";
  if (span >= 45 * DAY) return `${shortDay(time)} ${time.slice(0, 4)}`;
  const [unit, noun] = span < HOUR ? [MINUTE, "minute"] : span < DAY ? [HOUR, "hour"] : [DAY, "day"];
  const amount = counted(Math.floor(span / unit), noun);
  return elapsed > 0 ? `${amount} ago` : `in ${amount}`;
}

const NOUNS = new Map([
  ["resourceTemplate", "resource template"],
  ["promptResult", "prompt result"],
  ["launch", "launch settings"],
]);

export const itemNoun = (kind: string): string => NOUNS.get(kind) ?? kind;

/** A server has one of each of these, and they have no name of their own. */
export const isNameless = (kind: string): boolean => kind === "launch" || kind === "instructions";

const isWhole = ({ itemKind }: Pick<Review, "itemKind">): boolean => isSubjectKind(itemKind);

/** Such as `notes › save_note`. */
export function changePath(change: Pick<Review, "subject" | "itemKind" | "item">): string {
  if (isWhole(change)) return brief(change.subject.name);
  return `${brief(change.subject.name)} › ${isNameless(change.itemKind) ? itemNoun(change.itemKind) : brief(change.item)}`;
}

/** Such as `Tool modified`. */
export const changeEvent = ({ itemKind, kind }: Pick<Review, "itemKind" | "kind">): string =>
  `${capitalised(itemNoun(itemKind))} ${kind}`;

/** The one thing to know about a change. */
export function changeSummary({
  brought: [finding],
  meanings: [meaning],
  severity,
}: Pick<Review, "brought" | "meanings" | "severity">): string {
  const leads = finding && (severity === "critical" || finding.severity === severity) && finding.severity !== "low";
  return leads ? `${finding.title}.` : (meaning?.summary ?? "");
}

export function howSeen({ via, afterCalls }: View): string {
  if (via === "live") return afterCalls ? `seen live, after ${counted(afterCalls, "call")}` : "seen live";
  if (via === "probe") return afterCalls ? `seen by a probe, after ${counted(afterCalls, "call")}` : "seen by a probe";
  return via === "compat" ? "sent by Agent Scan" : "seen by a scan";
}

const PLATFORMS = new Map([
  ["darwin", "macOS"],
  ["linux", "Linux"],
  ["win32", "Windows"],
]);

export const platformName = (platform: string): string => PLATFORMS.get(platform) ?? platform;
