// Writes docs/reference/commands.md and routes.md from the declarations that the product runs on.
import { writeFileSync } from "node:fs";
import type { Command } from "commander";
import { createProgram } from "../collector/cli/main.ts";
import { ENDPOINTS } from "../worker/endpoints.ts";

const GENERATED = "`npm run docs` writes this page.";

const table = (heads: string[], rows: string[][]): string =>
  [heads, heads.map(() => "---"), ...rows]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`)
    .join("\n");

function sectionsOf(command: Command, path: string): string[] {
  const help = command.createHelp();
  const rows = [
    ...command.registeredArguments.map((argument) => [`\`${argument.name()}\``, help.argumentDescription(argument)]),
    ...command.options.map((option) => [`\`${option.flags}\``, help.optionDescription(option)]),
  ];
  return [
    `## ${path}`,
    command.description(),
    ...(rows.length > 0 ? [table(["Argument or flag", "Meaning"], rows)] : []),
    ...command.commands.flatMap((child) => sectionsOf(child, `${path} ${child.name()}`)),
  ];
}

const page = (blocks: string[]): string => `${blocks.join("\n\n")}\n`;

export const REFERENCE_PAGES: Record<string, string> = {
  "docs/reference/commands.md": page([
    "# Commands",
    GENERATED,
    ...createProgram(() => async () => {}).commands.flatMap((command) =>
      sectionsOf(command, `defwatch ${command.name()}`),
    ),
  ]),
  "docs/reference/routes.md": page([
    "# Routes",
    `${GENERATED} [Using the API](../api.md) says what they have in common.`,
    table(
      ["Route", "Does", "Roles", "Query"],
      ENDPOINTS.map(({ method, path, summary, roles, query }) => [
        `\`${method.toUpperCase()} ${path}\``,
        summary,
        roles.join(", "),
        Object.keys(query?.shape ?? {})
          .map((name) => `\`${name}\``)
          .join(", "),
      ]),
    ),
  ]),
};

if (process.argv[1] === import.meta.filename) {
  for (const [file, text] of Object.entries(REFERENCE_PAGES)) writeFileSync(file, text);
}
