import { issuesOf, labelsOf, serverRisks, skillRisks } from "../../shared/compat/results.ts";
import { ok, type Result } from "../../shared/failure.ts";
import type { Principal } from "../access/principal.ts";
import type { Deps } from "../deps.ts";
import { type AnalysedComponent, recordRun } from "./record.ts";
import type { AnalysisRequest, ScanError, ScanPath } from "./requests.ts";

/** The v0.5 answer. Its client reads only the issues, so a failed analysis is reported as an issue too. */
function withIssues(result: ScanPath, assessed: AnalysedComponent[]): object {
  const unanalysed = ({ unanalysed: reason }: AnalysedComponent, server: number): object[] =>
    reason
      ? [{ code: "X007", message: reason.message, reference: [server, null], extra_data: { severity: "info" } }]
      : [];
  return {
    ...result,
    issues: assessed.flatMap((component, server) => [...issuesOf(component, server), ...unanalysed(component, server)]),
    labels: assessed.map(labelsOf),
  };
}

/** The v0.6 answer. Its client prints only this, so every component and error must be sent back. */
function withRisks({ client, path, servers, skills, error }: ScanPath, assessed: AnalysedComponent[]): object {
  const sent = [...(servers ?? []), ...(skills ?? [])];
  const errorOf = ({ unanalysed }: AnalysedComponent, own: ScanError): object | undefined =>
    own ?? (unanalysed && { message: unanalysed.message, is_failure: true, category: "analysis_error" });
  const ofKind = (kind: string, risksOf: (component: AnalysedComponent) => object): object[] =>
    assessed.flatMap((component, index) =>
      component.observation.kind === kind
        ? [{ ...risksOf(component), error: errorOf(component, sent[index]?.error) }]
        : [],
    );
  return {
    client: client ?? undefined,
    path,
    server_risks: ofKind("server", serverRisks),
    skill_risks: ofKind("skill", skillRisks),
    error: error ?? undefined,
  };
}

/** The body says which version it is in: a v0.5 client may leave `version` out of the URL. */
export async function answerAnalysis(
  deps: Deps,
  principal: Principal,
  request: AnalysisRequest,
): Promise<Result<Record<string, unknown>>> {
  const results = request.scan_path_requests ?? request.scan_path_results ?? [];
  const recorded = await recordRun(deps, principal, request, results);
  if (!recorded.ok) return recorded;
  const answered = (answer: typeof withRisks): object[] =>
    results.map((result, index) => answer(result, recorded.value[index] ?? []));
  return ok(
    request.scan_path_requests
      ? { scan_path_responses: answered(withRisks) }
      : { ...request, scan_path_results: answered(withIssues), scan_user_info: request.scan_user_info ?? {} },
  );
}
