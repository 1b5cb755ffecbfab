import { files } from "../../engine/examples.ts";
import { defineRule } from "../../engine/rule.ts";
import { bySigns } from "../../signs/signs.ts";
import { re } from "../../text/pattern.ts";

const EVALUATES_INPUT = re`(?<![\w.])(?<!def |function )(?:eval|exec)\((?:compile\()?(?:input\(|sys\.(?:argv|stdin)|process\.argv|args\.|user_?\w{0,12}|expr\w{0,7}|code\b)`;
const BUILDS_COMMAND = re`\bos\.(?:system|popen)\((?:f["']|[^\n)]{1,80}["'] ?[+%])|\bsubprocess\.\w{1,14}\(f["'][^\n]{0,200}shell ?= ?true`;

export const unsafeCode = defineRule({
  id: "skill-unsafe-code",
  severity: "medium",
  confidence: "medium",
  risk: "code_injection",
  title: "A script runs its input as code",
  why: "Text that reaches the script, perhaps from a web page or a file, can run any command as you.",
  next: "Have the script parse its input, and pass arguments as a list.",
  find: bySigns(
    { label: "evaluates its input", find: EVALUATES_INPUT, in: "script", severity: "medium" },
    { label: "builds a shell command from text", find: BUILDS_COMMAND, in: "script", severity: "medium" },
  ),
  examples: {
    flags: [files({ "calc.py": "print(eval(sys.argv[1]))" })],
    passes: [files({ "calc.py": "print(ast.literal_eval(sys.argv[1]))" })],
  },
});
