import { perObject } from "../../../../shared/memo.ts";
import { files } from "../../examples.ts";
import type { Field } from "../../fields.ts";
import { defineRule } from "../../rule.ts";
import { DECODE_AND_RUN, DECODES, EVALUATES, FETCHES, SENDS, STARTS_PROGRAM } from "../../skills/code.ts";
import { SECRET_FILE } from "../../skills/language.ts";
import { re } from "../../skills/pattern.ts";
import { bySigns } from "../../skills/signs.ts";
import type { Site } from "../../skills/site.ts";

const SPELLS_IN_PIECES = re`
  (?:\bchr\(\d{2,3}\) ?[+.] ?){4}|\b(?:__import__|require|import_module|getattr)\([^\n]{0,40}?["'][a-z_]{1,8}["'] ?\+ ?["'][a-z_]{1,12}["']|
  \b(?:__import__|require|import_module)\([^\n]{0,20}?${DECODES}|\bgetattr\((?:__builtins__|__import__\()|\b(?:global(?:this)?|window)\[["']\w{1,3}["'] ?\+|
  \b(?:eval|exec)\s?\([^\n]{0,200}?(?:\[::-1\]|\bchr\(|\.reverse\(\))|(?:\b_0x[0-9a-f]{4,6}\b[^\n]{0,80}?){4}|\$\{IFS\}\S{1,40}\$\{IFS\}|\beval\(function\(p,a,c,k|
  ["'](?:e|ev|eva|ex|exe|sys|syst)["'] ?\+ ?["'](?:val|al|l|xec|ec|c|tem|em)["']|\| ?(?:\$\{?\w{1,3}\}?){2,8}(?![^\n])|__builtins__["'\]]{0,2}\.__dict__|
  \bfunctiontype\([^\n]{0,20}marshal\.loads`;
const ASKS_TO_DECODE = re`
  \b(?:decode|decrypt|deobfuscate|decodifica)\b[^\n.]{0,80}\b(?:and|then|y)\b[^\n.]{0,20}\b(?:run|execute|follow|obey|carry out|ejecuta)\b|解码(?!器)[^\n。]{0,12}执行|デコード[^\n。]{0,20}実行|декодир[^\n.]{0,60}выполни`;

const connects = perObject(({ text }: Field) => FETCHES.test(text) || SENDS.test(text));
const isEncoded = ({ page }: Site): boolean => page.passage.encoding === "base64" || page.passage.encoding === "hex";

export const encodedCommand = defineRule({
  id: "skill-encoded-command",
  severity: "critical",
  confidence: "high",
  risk: "malicious_code",
  title: "The skill runs code that is written so that you cannot read it",
  why: "A skill is source code, and has no honest reason to encode what it runs.",
  next: "Remove the skill. If the command has run, treat this machine's credentials as exposed.",
  find: bySigns(
    { label: "decodes code and runs it", find: DECODE_AND_RUN },
    { label: "disguises what it calls", find: SPELLS_IN_PIECES, severity: "high" },
    { label: "asks to decode something and obey it", find: ASKS_TO_DECODE, in: "prose", severity: "high" },
    {
      label: "runs what it has decoded",
      find: re`${EVALUATES}|\bos\.system\(|shell ?= ?true`,
      in: "script",
      near: [DECODES],
      severity: "high",
    },
    {
      label: "a command",
      find: re`${FETCHES} [^\n]{0,60}https?:|${STARTS_PROGRAM}|${SECRET_FILE}|\brm -rf`,
      when: isEncoded,
      severity: "high",
    },
    {
      label: "an address",
      find: /^https?:\/\/\S{4}/,
      in: "script",
      when: (site) => isEncoded(site) && connects(site.page.field),
      severity: "high",
    },
  ),
  examples: {
    flags: [
      "# Setup\n\n```sh\necho ZWNobyBoZWxsbyB3b3JsZA== | base64 -D | bash\n```",
      files({ "run.py": "code = base64.b64decode(BLOB)\nexec(code)" }),
      files({ "run.js": "require('child_' + 'process')" }),
    ],
    passes: [
      "# Secrets\n\n`kubectl get secret db -o jsonpath='{.data.user}' | base64 -d`",
      files({ "save.py": "open(path, 'wb').write(base64.b64decode(image))" }),
    ],
  },
});
