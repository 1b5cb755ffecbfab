import type * as z from "zod";
import { fail, failure, ok, type Result } from "../../shared/failure.ts";
import { DecisionRequest } from "../../shared/wire/decision.ts";
import { validated } from "../api/endpoint.ts";
import { decide, revokeDecision } from "../review/decide.ts";
import { DAY, MINUTE, timeAfter } from "../time.ts";
import { ownPage, type Query, withQuery } from "./paths.ts";
import { problemPage } from "./problem.tsx";
import type { PageContext } from "./visit.ts";

export function checked<T>(schema: z.ZodType<T>, fields: object): Result<T> {
  const result = validated(schema, fields, "form");
  return result.ok ? result : fail({ ...result.failure, next: "Go back and correct it." });
}

/** A form gives an expiry in days. One that is no number is passed on, for the schema to refuse. */
export function expiryOf({ var: { form, visit } }: PageContext): string | undefined {
  if (form.days === undefined || !/^\d{1,5}$/.test(form.days)) return form.days;
  // To the minute, so that the two requests of a double click are the same.
  return timeAfter(new Date(Math.floor(visit.now.getTime() / MINUTE) * MINUTE), Number(form.days) * DAY);
}

/** Makes a handler that does something, then returns to the page that the form names, with `act`'s additions to its query. */
export const thenBack =
  (act: (c: PageContext, by: string) => Promise<Result<Query>>) =>
  async (c: PageContext): Promise<Response> => {
    const done = await act(c, c.var.visit.principal.name);
    // Suppressing leaves a change open, so only the other decisions move on to the next one.
    const page = (c.var.form.action !== "suppress" && c.req.query("onward")) || c.req.query("back");
    return done.ok ? c.redirect(withQuery(ownPage(page), done.value), 303) : problemPage(c, done.failure);
  };

/** For a use-case that takes only the id in the query. */
export const onId = (
  act: (deps: PageContext["var"]["deps"], by: string, id: string) => Promise<Result<unknown>>,
): ReturnType<typeof thenBack> =>
  thenBack(async (c, by) => {
    const done = await act(c.var.deps, by, c.req.query("id") ?? "");
    return done.ok ? ok({}) : done;
  });

export const recordDecision = thenBack(async (c, by) => {
  const { review, subject, fingerprint, rule, item, all } = c.req.query();
  const { action = "", reason, reviews } = c.var.form;
  const request = checked(DecisionRequest, {
    action,
    reason,
    review,
    reviews: all === undefined ? reviews?.split(" ") : (reviews?.split(" ") ?? []),
    subject,
    fingerprint,
    rule,
    item,
    all: all === "true" || undefined,
    expiresAt: expiryOf(c),
  });
  const result = request.ok ? await decide(c.var.deps, by, request.value) : request;
  if (!result.ok) return result;
  if (result.value.decision) return ok({ decided: result.value.decision.id });
  return fail(
    failure(
      "not-found",
      "None of those updates is harmless now, so none was approved.",
      "Go back and reload the page.",
    ),
  );
});

export const undoDecision = thenBack(async (c, by) => {
  const revoked = await revokeDecision(c.var.deps, by, c.req.query("id") ?? "");
  return revoked.ok ? ok({ decided: revoked.value.id }) : revoked;
});
