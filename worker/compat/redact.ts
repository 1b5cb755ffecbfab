// Redacts what Agent Scan sends unmasked: commands, URLs' paths and user-info, definitions and home folders.

import { LIMITS } from "../../shared/limits.ts";
import { redactDefinitions } from "../../shared/redaction/definition.ts";
import { homeHider } from "../../shared/redaction/home.ts";
import { PLAIN_VALUE, redactionMarker } from "../../shared/redaction/marker.ts";
import { credentialsIn, redactMessage, secretsGiven } from "../../shared/redaction/observation.ts";
import { type Reviser, withRevisions } from "../../shared/redaction/revisions.ts";
import type { Secret } from "../../shared/redaction/span.ts";
import { type Definition, storableText } from "../../shared/wire/definition.ts";
import type { Observation } from "../../shared/wire/snapshot.ts";

/** Converts Agent Scan's markers. It masks all settings and random-looking text, so only the rest mean a secret. */
const inOurMarkers = (text: string): string =>
  text.replace(/\*\*REDACTED(_SECRET_\w{1,60})?\*\*/g, (_, detector = "ENTROPY") =>
    redactionMarker(detector.includes("ENTROPY") ? PLAIN_VALUE : "secret"),
  );

/** For names, paths and messages, which are not analysed. */
export const redactReportedText = (
  text: string,
  home: string,
  length: number = LIMITS.pathLength,
  given: Secret[] = [],
): string => storableText(homeHider(home)(redactMessage(text, given)).slice(0, length));

export function redactReported(observation: Observation, home: string, revise: Reviser): Observation {
  const { name, source, path, serverInfo, failures } = observation;
  const definitions: Definition[] = JSON.parse(inOurMarkers(JSON.stringify(observation.definitions)));
  const credentials = credentialsIn(definitions);
  const short = (text: string): string => redactReportedText(inOurMarkers(text), home, LIMITS.nameLength, credentials);
  const given = secretsGiven(definitions);
  return {
    ...observation,
    name: redactReportedText(name, home, LIMITS.nameLength),
    source: redactReportedText(source, home),
    path: path && redactReportedText(path, home),
    serverInfo: serverInfo && { name: short(serverInfo.name), version: short(serverInfo.version) },
    failures: failures.map((reason) => ({
      ...reason,
      message: redactReportedText(inOurMarkers(reason.message), home, LIMITS.pathLength, given),
    })),
    definitions: withRevisions(name, definitions, redactDefinitions(definitions, credentials, homeHider(home)), revise),
  };
}
