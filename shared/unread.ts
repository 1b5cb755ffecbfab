import type { Failure } from "./failure.ts";

/** The rule that a decision names to accept a skill's file unread. */
export const UNREAD_RULE = "skill-unanalysed-content";

/** A file that a person accepted unread, and why. */
export type AcceptedFile = { file: string; reason: string };

/** A link that leaves its skill cannot be: what it leads to is not watched. */
export const canBeAccepted = (failure: Failure): failure is Failure & { file: string } =>
  failure.file !== undefined && ["content-not-analysable", "limit-exceeded"].includes(failure.code);

/** An accepted file is still a failure, so it is listed as unread everywhere, but one that was chosen. */
export const withAccepted = (failures: Failure[], accepted: AcceptedFile[] = []): Failure[] =>
  failures.map((failure) => {
    const { file, reason } = accepted.find((each) => each.file === failure.file) ?? {};
    if (file === undefined || !canBeAccepted(failure)) return failure;
    const message = `Not read: ${file}. Accepted: ${reason}`;
    return { ...failure, code: "accepted-unread", message, next: "Any other content will need to be accepted again." };
  });
