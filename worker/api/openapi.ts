import { OpenAPIRegistry, OpenApiGeneratorV31 } from "@asteasolutions/zod-to-openapi";
import * as z from "zod";
import { DASHBOARD_PATH, SIGN_IN_LINKS_PATH, SignInLink } from "../../shared/http/dashboard.ts";
import { SEVERITIES } from "../../shared/severity.ts";
import { VERSION } from "../../shared/version.ts";
import { ErrorBody } from "../../shared/wire/result.ts";
import { ANY_ROLE, type Endpoint } from "./endpoint.ts";

const asJson = (schema: z.ZodType): { "application/json": { schema: z.ZodType } } => ({
  "application/json": { schema },
});

/** What programs call beside the endpoints. These have sign-ins of their own, and are served elsewhere. */
const OTHER_ROUTES: Omit<Endpoint, "call" | "serve">[] = [
  {
    method: "get",
    path: `${DASHBOARD_PATH}/changes.atom`,
    summary: "The newest distinct changes as an Atom feed. The token can also be the password of Basic authentication.",
    roles: ["reader", "admin"],
    query: z.object({ severity: z.enum(SEVERITIES).optional().meta({ description: "The least that is listed" }) }),
    answer: z.string(),
    mediaType: "application/atom+xml",
  },
  {
    method: "post",
    path: SIGN_IN_LINKS_PATH,
    summary: "A one-time link that signs a browser in to the dashboard with this token",
    roles: ["reader", "admin"],
    answer: SignInLink,
    status: 201,
  },
  {
    method: "get",
    path: "/openapi.json",
    summary: "This document",
    roles: ANY_ROLE,
    answer: z.looseObject({}),
  },
];

export function openApiDocument(endpoints: Endpoint[]): object {
  const registry = new OpenAPIRegistry();
  registry.registerComponent("securitySchemes", "token", { type: "http", scheme: "bearer" });
  registry.registerPath({
    method: "get",
    path: "/healthz",
    summary: "Whether the worker and its store answer",
    responses: { 200: { description: "Both are up" }, 503: { description: "The store failed, or did not answer" } },
  });
  for (const route of [...endpoints, ...OTHER_ROUTES]) {
    const { method, path, summary, roles, params, query, body, answer, mediaType, status = 200 } = route;
    registry.registerPath({
      method,
      path,
      summary,
      description: `Roles: ${roles.join(", ")}.`,
      security: [{ token: [] }],
      request: { params, query, body: body && { required: true, content: asJson(body) } },
      responses: {
        [status]: { description: "Success", content: mediaType ? { [mediaType]: { schema: answer } } : asJson(answer) },
        default: { description: "A failure, with its cause and the next step", content: asJson(ErrorBody) },
      },
    });
  }
  return new OpenApiGeneratorV31(registry.definitions).generateDocument({
    openapi: "3.1.0",
    info: { title: "defwatch", version: VERSION },
  });
}
