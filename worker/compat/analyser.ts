// Asks a service that has Agent Scan's analysis API (version 2026-07-10) for a second opinion.
import * as z from "zod";
import { SCORES } from "../../shared/compat/risks.ts";
import { type Failure, fail, failure, ok, type Result } from "../../shared/failure.ts";
import type { Fetch } from "../../shared/http/fetch.ts";
import { isConfidential } from "../../shared/http/loopback.ts";
import { SEVERITIES } from "../../shared/severity.ts";
import type { Detection } from "../../shared/wire/finding.ts";
import type { Fingerprinted, RemoteAnalyser } from "../analysis/engine/types.ts";
import { readJson } from "../api/body.ts";
import { AGENT_SCAN_RULE } from "../findings/agent-scan-rule.ts";

const VERSION = "2026-07-10";
const [DEFINITIONS_A_CALL, CALLS_A_REQUEST, TIMEOUT_MILLISECONDS, EVIDENCE_LENGTH] = [100, 5, 30_000, 500];

const Risks = z.object({
  name: z.string(),
  risk_indexes: z
    .record(z.string().max(64), z.object({ score: z.int().min(0).max(1000), evidence: z.string() }).nullable())
    .default({}),
  error: z.unknown().optional(),
});
const Answer = z.object({
  scan_path_responses: z.array(
    z.object({ server_risks: z.array(Risks).default([]), skill_risks: z.array(Risks).default([]) }),
  ),
});

const failed = (what: string): Failure =>
  failure(
    "analysis-failed",
    `The service at DEFWATCH_AGENT_SCAN_URL ${what}, so its opinion is missing.`,
    "Scan again, or check the URL and DEFWATCH_AGENT_SCAN_TOKEN.",
  );

const LISTS: Record<string, string> = {
  tool: "tools",
  prompt: "prompts",
  resource: "resources",
  resourceTemplate: "resource_templates",
};

/** Only text that a model reads is sent to the service. Launch settings never leave the worker. */
const isSent = ({ kind, body }: Fingerprinted): boolean =>
  kind in LISTS || kind === "instructions" || (kind === "file" && body.text !== undefined);

/** Verdicts are cached by fingerprint, so each definition goes as a server or skill of its own, under that name. */
function requestOf(definitions: Fingerprinted[]): object {
  const servers = definitions.flatMap(({ kind, body, fingerprint: name }) => {
    if (kind === "file") return [];
    const instructions = kind === "instructions" ? body.text : undefined;
    const metadata = {
      protocolVersion: "2025-06-18",
      capabilities: {},
      serverInfo: { name, version: "0" },
      instructions,
    };
    const lists = Object.entries(LISTS).map(([listed, list]) => [list, listed === kind ? [body] : []]);
    const server = { type: "stdio", command: "withheld", args: [] };
    return [{ name, config_path: "withheld", server, signature: { metadata, ...Object.fromEntries(lists) } }];
  });
  const skills = definitions.flatMap(({ kind, body, fingerprint: name }) =>
    kind === "file" ? [{ name, installation_path: name, files: [{ path: body.path, content: body.text }] }] : [],
  );
  return { scan_path_requests: [{ client: "defwatch", path: "defwatch", servers, skills }], scan_user_info: {} };
}

function detectionsOf(
  { kind, name, fingerprint }: Fingerprinted,
  { risk_indexes }: z.infer<typeof Risks>,
): Detection[] {
  const { id: rule, confidence, title, why, next } = AGENT_SCAN_RULE;
  return Object.entries(risk_indexes).flatMap(([risk, found]) => {
    // A file that is sent alone has no manifest beside it.
    if (found === null || risk === "missing_skill_md") return [];
    const severity =
      SEVERITIES.toSorted((a, b) => SCORES[b] - SCORES[a]).find((level) => found.score >= SCORES[level]) ?? "low";
    const place = { itemKind: kind, item: name, fingerprint, field: "", span: { start: 0, end: 0 } };
    const shown = {
      evidence: found.evidence.slice(0, EVIDENCE_LENGTH),
      label: risk,
      context: { line: 1, before: "", after: "" },
    };
    return [{ rule, severity, confidence, risk, title, why, next, ...place, ...shown }];
  });
}

async function ask(
  fetch: Fetch,
  url: URL,
  token: string,
  definitions: Fingerprinted[],
): Promise<Result<z.infer<typeof Risks>[]>> {
  const response = await fetch(url.href, {
    method: "POST",
    headers: { "Content-Type": "application/json", Authorization: `token ${token}` },
    body: JSON.stringify(requestOf(definitions)),
    redirect: "manual",
    signal: AbortSignal.timeout(TIMEOUT_MILLISECONDS),
  }).catch(() => undefined);
  if (response?.status !== 200) {
    await response?.body?.cancel();
    return fail(failed(response ? `answered HTTP ${response.status}` : "did not answer"));
  }
  // `fetch` has already undone any compression, so its headers no longer describe the body.
  const json = await readJson({ body: response.body, headers: new Headers() });
  const answer = Answer.safeParse(json.ok ? json.value : undefined);
  if (!answer.success) return fail(failed("gave an answer that is not understood"));
  return ok(answer.data.scan_path_responses.flatMap((path) => [...path.server_risks, ...path.skill_risks]));
}

async function analyse(
  fetch: Fetch,
  url: URL,
  token: string,
  definitions: Fingerprinted[],
): Promise<Result<Detection[]>[]> {
  const waiting = definitions.filter(isSent);
  const verdicts = new Map<string, z.infer<typeof Risks>>();
  let reason = failed("left a definition out, or was asked about too many at once");
  for (let call = 0; call < CALLS_A_REQUEST && waiting.length > 0; call++) {
    const answer = await ask(fetch, url, token, waiting.splice(0, DEFINITIONS_A_CALL));
    if (!answer.ok) {
      reason = answer.failure;
      break;
    }
    for (const verdict of answer.value.filter(({ error }) => !error)) verdicts.set(verdict.name, verdict);
  }
  return definitions.map((definition) => {
    const verdict = verdicts.get(definition.fingerprint);
    return !isSent(definition) ? ok([]) : verdict ? ok(detectionsOf(definition, verdict)) : fail(reason);
  });
}

export function agentScanAnalyser(address: string, token: string | undefined, fetch: Fetch): Result<RemoteAnalyser> {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!token || !url || !isConfidential(url)) {
    const message =
      "DEFWATCH_AGENT_SCAN_URL must be an https URL (or http on loopback), and needs DEFWATCH_AGENT_SCAN_TOKEN.";
    return fail(failure("settings-invalid", message, "Set both, or neither."));
  }
  url.searchParams.set("version", VERSION);
  return ok({
    digest: `agent-scan ${VERSION} ${url.origin}${url.pathname}`,
    analyse: (definitions) => analyse(fetch, url, token, definitions),
  });
}
