import type { Context } from "hono";
import type * as z from "zod";
import { TO_THE_FIRST_FAULT } from "../../shared/checking.ts";
import { fail, failure, ok, type Result } from "../../shared/failure.ts";
import { LIMITS } from "../../shared/limits.ts";
import type { Principal, Role } from "../access/principal.ts";
import type { Deps } from "../deps.ts";
import { checkWork, readJson } from "./body.ts";
import { failureResponse } from "./respond.ts";

type Input<Params, Query, Body, Noted> = {
  deps: Deps;
  principal: Principal;
  params: Params;
  query: Query;
  body: Body;
  noted: Noted;
};

type Parse<Noted> = (text: string, deps: Deps) => Promise<{ value: unknown; noted: Noted }>;

type Spec<Params, Query, Body, Answer, Noted> = {
  method: "get" | "post" | "put" | "delete";
  /** In OpenAPI's form, such as `/v1/definitions/{fingerprint}`. */
  path: string;
  summary: string;
  roles: readonly Role[];
  params?: z.ZodObject & z.ZodType<Params>;
  query?: z.ZodObject & z.ZodType<Query>;
  body?: z.ZodType<Body>;
  /** In place of `JSON.parse`. What it notes is passed on with the body. */
  parse?: Parse<Noted>;
  /** The lists in a body whose every entry is fingerprinted and analysed, which costs far more than its bytes. */
  workIn?: (body: Body, noted: NoInfer<Noted>) => ({ length: number } | null | undefined)[];
  answer: z.ZodType<Answer>;
  /** Of the answer. JSON unless given. */
  mediaType?: string;
  /** For a success. 200 unless given. */
  status?: 200 | 201;
  /** A `Response` is passed on as it is, for an answer that is not JSON. */
  handle: (input: Input<Params, Query, Body, NoInfer<Noted>>) => Promise<Result<NoInfer<Answer>> | Response>;
};

/** One description gives a route its checks, its place in the OpenAPI document and its row in the access tests. */
export type Endpoint = Omit<Spec<unknown, unknown, unknown, unknown, unknown>, "handle" | "parse" | "workIn"> & {
  serve: (c: Context, deps: Deps, principal: Principal) => Promise<Response>;
};

export const ANY_ROLE: readonly Role[] = ["device", "reader", "admin"];

/** A union reports every branch; the one that got furthest is the one that the sender meant. */
function causeOf(issue: z.core.$ZodIssue): string {
  const firsts = issue.code === "invalid_union" ? issue.errors.flatMap((branch) => branch.slice(0, 1)) : [];
  const [inner] = firsts.toSorted((a, b) => b.path.length - a.path.length);
  if (inner) return causeOf({ ...inner, path: [...issue.path, ...inner.path] });
  return issue.path.length === 0 ? issue.message : `${issue.path.join(".")}: ${issue.message}`;
}

export function validated<T>(schema: z.ZodType<T> | undefined, value: unknown, part: string): Result<T> {
  const parsed = schema?.safeParse(value, TO_THE_FIRST_FAULT);
  if (parsed?.success !== false) return ok(parsed?.data as T);
  const causes = parsed.error.issues.slice(0, 3).map(causeOf).join("; ").slice(0, 1000);
  return fail(
    failure("invalid-request", `The request's ${part} is not valid. ${causes}`, "See /openapi.json for its shape."),
  );
}

const plainly: Parse<never> = async (text) => ({ value: JSON.parse(text), noted: undefined as never });

export function endpoint<Params, Query, Body, Answer, Noted = never>({
  handle,
  parse = plainly,
  workIn,
  ...spec
}: Spec<Params, Query, Body, Answer, Noted>): Endpoint {
  const call = async (c: Context, deps: Deps, principal: Principal): Promise<Result<Answer> | Response> => {
    if (!spec.roles.includes(principal.role)) {
      return fail(
        failure(
          "forbidden",
          `A ${principal.role}'s token may not do this.`,
          `Use the token of: ${spec.roles.join(", ")}.`,
        ),
      );
    }
    const params = validated(spec.params, c.req.param(), "path");
    if (!params.ok) return params;
    // `?cursor=` is how a poller with no cursor yet fills in the documented URL.
    const query = validated(
      spec.query,
      Object.fromEntries(Object.entries(c.req.query()).filter(([, v]) => v !== "")),
      "query",
    );
    if (!query.ok) return query;
    const json = spec.body
      ? await readJson(c.req.raw, LIMITS.requestBytes, deps.share, (text) => parse(text, deps))
      : ok({ value: undefined, noted: undefined as never });
    if (!json.ok) return json;
    const { value, noted } = json.value;
    const body = validated(spec.body, value, "body");
    if (!body.ok) return body;
    const work = checkWork(workIn?.(body.value, noted) ?? []);
    if (!work.ok) return work;
    return handle({ deps, principal, params: params.value, query: query.value, body: body.value, noted });
  };
  return {
    ...spec,
    serve: async (c, deps, principal) => {
      const result = await call(c, deps, principal);
      if (result instanceof Response) return result;
      return result.ok ? c.json(result.value as object, spec.status ?? 200) : failureResponse(c, result.failure);
    },
  };
}
