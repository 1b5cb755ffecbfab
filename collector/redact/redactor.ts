import { lazy, remembering } from "../../shared/data/memo.ts";
import { redactDefinition, redactDefinitions } from "../../shared/redaction/definition.ts";
import { echoesAmong } from "../../shared/redaction/echoes.ts";
import { homeHider } from "../../shared/redaction/home.ts";
import { redactLabel } from "../../shared/redaction/label.ts";
import { redactLaunch } from "../../shared/redaction/launch.ts";
import type { Secret } from "../../shared/redaction/span.ts";
import { redactDefinitionText } from "../../shared/redaction/text.ts";
import type { Definition, Launch } from "../../shared/wire/definition.ts";
import type { Environment } from "../machine/machine.ts";
import { messageRedactor, spellings } from "./message.ts";
import { inheritedSecrets } from "./secrets.ts";
import { skippingUnaltered, type Unaltered } from "./unaltered.ts";

/** Redaction for one server or skill, at the strength that suits each sort of text. */
export type Redactor = {
  /** Names and paths. They identify an installation, so the result depends on no configured value. */
  label(text: string): string;
  /** Text that is analysed, or that we wrote. */
  prose(text: string): string;
  /** Stderr, logs and errors. */
  message(text: string): string;
  launch(launch: Launch): Launch;
  definition(definition: Definition): Definition;
  /** All of one server or skill, since what one file shows to be a secret is withheld in the others. */
  definitions(definitions: Definition[]): Definition[];
};

const hiderOf = remembering(homeHider);

/** `configured` gives a server's private values. Only a redactor without any can use `unaltered`. */
export function createRedactor(
  home: string,
  env: Environment,
  given: { configured: () => Secret[] } | { unaltered?: Unaltered } = {},
): Redactor {
  const hideHome = hiderOf(home);
  // A server that was not contacted has said nothing in which to look for them.
  const configured = lazy(() => ("configured" in given ? given.configured() : []));
  const credentials = lazy(() =>
    echoesAmong(configured()).flatMap((secret) => spellings(secret.value).map((value) => ({ ...secret, value }))),
  );
  const redactMessage = lazy(() =>
    messageRedactor(
      [...configured().filter(({ value }) => value !== home), ...inheritedSecrets(env)],
      "configured" in given,
    ),
  );

  const prose = (text: string): string => hideHome(redactDefinitionText(text, credentials()));
  const search = "unaltered" in given && given.unaltered ? skippingUnaltered(given.unaltered) : undefined;
  const knownFor = (definitions: Definition[]): Secret[] =>
    definitions.every(({ kind }) => kind === "launch") ? [] : credentials();
  const launch = (settings: Launch): Launch => redactLaunch(settings, hideHome);
  return {
    prose,
    launch,
    // The skills of one folder share their user, agents and source.
    label: remembering((text) => hideHome(redactLabel(text))),
    message: (text) => hideHome(redactMessage()(text)),
    definition: (one) => redactDefinition(one, knownFor([one]), hideHome),
    definitions: (all) => redactDefinitions(all, knownFor(all), hideHome, search),
  };
}
