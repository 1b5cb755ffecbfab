import * as z from "zod";
import { ok } from "../../shared/failure.ts";
import { type Endpoint, endpoint } from "../api/endpoint.ts";
import { AnalysisRequest, listsIn } from "./requests.ts";

/** The token as Agent Scan sends it, on its routes only: a push key, `SNYK_TOKEN` or a client id. */
export function agentScanToken({ url, headers }: Request): string | undefined {
  if (!new URL(url).pathname.startsWith("/hidden/")) return undefined;
  const [, token] = /^token +(\S+)$/i.exec(headers.get("Authorization") ?? "") ?? [];
  return headers.get("X-Push-Key") ?? token ?? headers.get("X-Client-Id") ?? undefined;
}

const recording = (path: string, summary: string): Endpoint =>
  endpoint({
    method: "post",
    path,
    summary,
    roles: ["device", "admin"],
    body: AnalysisRequest,
    workIn: listsIn,
    answer: z.looseObject({}),
    handle: async ({ deps, principal, body }) => (await import("./answers.ts")).answerAnalysis(deps, principal, body),
  });

export const agentScanEndpoints: Endpoint[] = [
  recording("/hidden/mcp-scan/analysis-machine", "Agent Scan's analysis API, in both versions. It records history."),
  recording("/hidden/mcp-scan/cli/analysis-machine", "The same, where Agent Scan calls it without a push key"),
  recording("/hidden/mcp-scan/push", "Agent Scan v0.5's upload to a control server. Its issues are not trusted."),
  endpoint({
    method: "get",
    path: "/hidden/agent-scan/config",
    summary: "Tells Agent Scan to wait for its results",
    roles: ["device", "admin"],
    answer: z.object({ async_analysis_enabled: z.boolean() }),
    handle: async () => ok({ async_analysis_enabled: false }),
  }),
];
