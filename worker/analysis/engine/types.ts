import type { Result } from "../../../shared/failure.ts";
import type { SubjectKind } from "../../../shared/kinds.ts";
import type { Definition } from "../../../shared/wire/definition.ts";
import type { Detection } from "../../../shared/wire/finding.ts";

export type Fingerprinted = Definition & { name: string; fingerprint: string };

/** All the definitions of one server or skill. It has no name, because results are cached by content. */
export type Unit = { kind: SubjectKind; definitions: Fingerprinted[] };

/** One of the servers that an agent loads together. */
export type AgentServer = { name: string; definitions: Fingerprinted[] };

/** `server` is an index into the servers that were analysed together. */
export type AgentDetection = { server: number; detection: Detection };

/** An optional analyser that calls out, such as the judge. Its successes are cached by fingerprint and `digest`. */
export type RemoteAnalyser = {
  /** Changes whenever its answers might. */
  digest: string;
  /** One result for each definition, in order. A call is one request's worth of work, and budgets apply to it. */
  analyse: (definitions: Fingerprinted[]) => Promise<Result<Detection[]>[]>;
};
