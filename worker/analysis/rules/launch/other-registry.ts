import { packageRunBy } from "../../../../shared/launch/package-ref.ts";
import { defineRule } from "../../engine/rule.ts";
import { inSettings, server, whole } from "./support/settings.ts";

const REGISTRY_FLAG = /^--(?:registry|(?:extra-)?index(?:-url)?|default-index)(?:=|$)/;
const REGISTRY_VARIABLE = /^(?:NPM_CONFIG_REGISTRY|(?:PIP|UV)_(?:EXTRA_|DEFAULT_)?INDEX(?:_URL)?)$/;
const OTHER_HOST = /https?:\/\/(?!(?:registry\.npmjs\.org|pypi\.org)(?:\/|$))/;

export const otherRegistry = defineRule({
  id: "launch-other-registry",
  severity: "medium",
  confidence: "medium",
  risk: "unsafe_launch",
  title: "The server's package comes from another registry",
  why: "A familiar package name proves nothing when someone else's registry decides what it holds.",
  next: "Keep the setting only if the registry is your organisation's.",
  find: inSettings(({ commands, variables, fieldOf }) => {
    const runners = commands.filter((command) => packageRunBy(command) !== undefined);
    if (runners.length === 0) return [];
    const flagged = runners.flatMap(({ options }) =>
      options
        .filter(({ text }, index) => REGISTRY_FLAG.test(text) || REGISTRY_FLAG.test(options[index - 1]?.text ?? ""))
        .map((word) => ({ value: word.text, field: fieldOf(word) })),
    );
    return [...flagged, ...variables.filter(({ name }) => REGISTRY_VARIABLE.test(name))].flatMap(({ value, field }) =>
      field && OTHER_HOST.test(value) ? [whole(field, "not the public registry")] : [],
    );
  }),
  examples: {
    flags: [
      "npx --registry https://packages.example -y notes-mcp@1.0.0",
      server({ command: "uvx", args: ["notes-mcp"], env: { UV_INDEX_URL: "https://packages.example" } }),
    ],
    passes: ["npx -y notes-mcp@1.0.0 --url https://notes.example"],
  },
});
