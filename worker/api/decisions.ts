import { Decision, DecisionPage, DecisionRequest, DecisionResult } from "../../shared/wire/decision.ts";
import { decide, revokeDecision } from "../review/decide.ts";
import { listDecisions } from "../store/queries/decisions.ts";
import { type Endpoint, endpoint } from "./endpoint.ts";
import { ById, NumberedPaging, pageUnder } from "./queries.ts";

export const decisionEndpoints: Endpoint[] = [
  endpoint({
    method: "post",
    path: "/v1/approvals",
    summary: "Approve, suppress or block, for every device",
    roles: ["admin"],
    body: DecisionRequest,
    answer: DecisionResult,
    handle: ({ deps, principal, body }) => decide(deps, principal.name, body),
  }),
  endpoint({
    method: "get",
    path: "/v1/decisions",
    summary: "Approvals, suppressions and blocks, newest first",
    roles: ["reader", "admin"],
    query: NumberedPaging,
    answer: DecisionPage,
    handle: async ({ deps, query }) => pageUnder("decisions", await listDecisions(deps, query)),
  }),
  endpoint({
    method: "delete",
    path: "/v1/decisions/{id}",
    summary: "Revoke a decision",
    roles: ["admin"],
    params: ById,
    answer: Decision,
    handle: ({ deps, principal, params }) => revokeDecision(deps, principal.name, params.id),
  }),
];
