import type { Definition, Launch } from "../../shared/definition.ts";
import { lazy, remembering } from "../../shared/memo.ts";
import { findTokens } from "../../shared/redaction/formats.ts";
import { homeHider } from "../../shared/redaction/home.ts";
import { redactJson } from "../../shared/redaction/json.ts";
import { redactLaunch } from "../../shared/redaction/launch.ts";
import { replaceSpans, type Secret } from "../../shared/redaction/span.ts";
import { credentialsAmong, redactDefinitionText } from "../../shared/redaction/text.ts";
import { embeddedUrlSpans, isUrl, urlSpans } from "../../shared/redaction/url.ts";
import type { Environment } from "../machine.ts";
import { messageRedactor } from "./message.ts";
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
  const credentials = lazy(() => credentialsAmong(configured()));
  const redactMessage = lazy(() =>
    messageRedactor([...configured().filter(({ value }) => value !== home), ...inheritedSecrets(env)]),
  );

  const search = (text: string): string => hideHome(redactDefinitionText(text, credentials()));
  const prose = "unaltered" in given && given.unaltered ? skippingUnaltered(search, home, given.unaltered) : search;
  const launch = (settings: Launch): Launch => redactLaunch(settings, hideHome);
  return {
    prose,
    launch,
    // The skills of one folder share their user, agents and source.
    label: remembering((text) =>
      hideHome(replaceSpans(text, isUrl(text) ? urlSpans(text) : [...embeddedUrlSpans(text), ...findTokens(text)])),
    ),
    message: (text) => hideHome(redactMessage()(text)),
    definition: ({ kind, body }) =>
      ({ kind, body: kind === "launch" ? launch(body) : redactJson(body, prose) }) as Definition,
  };
}
