// The one way in for the collector, which redacts what it read, and the worker, which redacts what it receives.
import type { Definition } from "../definition.ts";
import { redactJson } from "./json.ts";
import { redactLaunch } from "./launch.ts";
import type { Secret } from "./span.ts";
import { redactDefinitionText } from "./text.ts";

type HideHome = (text: string) => string;
const asWritten: HideHome = (text) => text;

/**
 * `known` are credentials found elsewhere, from `credentialsAmong`. A second pass changes nothing, and markers that are
 * already there stay. The caller bounds depth.
 */
export function redactDefinition(definition: Definition, known: Secret[] = [], hideHome = asWritten): Definition {
  const { kind, body } = definition;
  if (kind === "launch") return { kind, body: redactLaunch(body, hideHome) };
  return { kind, body: redactJson(body, (text) => hideHome(redactDefinitionText(text, known))) } as Definition;
}

/** All the definitions of one server or skill, in order. */
export const redactDefinitions = (
  definitions: Definition[],
  known: Secret[] = [],
  hideHome = asWritten,
): Definition[] => definitions.map((definition) => redactDefinition(definition, known, hideHome));
