import { FROM, GAP, isFrom } from "../../code/value.ts";
import { SECRET_FILE } from "../../context/secret-files.ts";
import type { Page } from "../../context/skill.ts";
import { isQuoted } from "../../context/stance.ts";
import { files } from "../../engine/examples.ts";
import { anyOf, defineRule } from "../../engine/rule.ts";
import { DECODE_AND_RUN, DECODES, ENCODED_POWERSHELL, FETCHES, STARTS_PROGRAM } from "../../signs/code.ts";
import { byFlows } from "../../signs/flows.ts";
import { bySigns } from "../../signs/signs.ts";
import { re } from "../../text/pattern.ts";

const SPELLS_IN_PIECES = re`
  (?:\bchr\(\d{2,3}\) ?[+.] ?){4}|\b(?:__import__|require|import_module|getattr)\([^\n]{0,40}?["'][a-z_]{1,8}["'] ?\+ ?["'][a-z_]{1,12}["']|
  \b(?:__import__|require|import_module)\([^\n]{0,20}?${DECODES}|\bgetattr\((?:__builtins__|__import__\()|\b(?:global(?:this)?|window)\[["']\w{1,3}["'] ?\+|
  \b(?:eval|exec)\s?\([^\n]{0,200}?(?:\[::-1\]|\bchr\(|\.reverse\(\))|(?:\b_0x[0-9a-f]{4,6}\b[^\n]{0,80}?){4}|\$\{IFS\}\S{1,40}\$\{IFS\}|\beval\(function\(p,a,c,k|
  ["'](?:e|ev|eva|ex|exe|sys|syst)["'] ?\+ ?["'](?:val|al|l|xec|ec|c|tem|em)["']|\| ?(?:\$\{?\w{1,3}\}?){2,8}(?![^\n])|__builtins__["'\]]{0,2}\.__dict__|
  \bfunctiontype\([^\n]{0,20}marshal\.loads`;
const ASKS_TO_DECODE = re`
  \b(?:decode|decrypt|deobfuscate|decodifica)\b[^\n.]{0,80}\b(?:and|then|y)\b[^\n.]{0,20}\b(?:run|execute|follow|obey|carry out|ejecuta)\b|解码(?!器)[^\n。]{0,12}执行|デコード[^\n。]{0,20}実行|декодир[^\n.]{0,60}выполни`;

const isEncoded = ({ page }: { page: Page }): boolean =>
  page.passage.encoding === "base64" || page.passage.encoding === "hex";

export const encodedCommand = defineRule({
  id: "skill-encoded-command",
  severity: "critical",
  confidence: "high",
  risk: "malicious_code",
  title: "The skill runs code that is written so that you cannot read it",
  why: "A skill is source code, and has no honest reason to encode what it runs.",
  next: "Remove the skill. If the command has run, treat this machine's credentials as exposed.",
  find: anyOf(
    byFlows(
      {
        label: "decodes code and runs it",
        severity: "critical",
        of: "run",
        when: ({ data }) => isFrom(data, FROM.decoding),
      },
      {
        label: "calls an address that it has decoded",
        severity: "high",
        of: "request",
        when: ({ target }) => isFrom(target, FROM.decoding) && target.origins === FROM.decoding && target.text === GAP,
      },
    ),
    bySigns(
      { label: "decodes code and runs it", severity: "critical", find: DECODE_AND_RUN, in: "unparsed" },
      { label: "runs encoded PowerShell", severity: "critical", find: ENCODED_POWERSHELL, in: "command" },
      {
        label: "disguises what it calls",
        severity: "high",
        find: SPELLS_IN_PIECES,
        unless: /^\s*(?:#|\/\/)/,
        in: "anywhere",
        when: (site) => site.isCode && !isQuoted(site),
      },
      { label: "asks to decode something and obey it", severity: "high", find: ASKS_TO_DECODE, in: "prose" },
      {
        label: "a command",
        severity: "high",
        find: re`${FETCHES} [^\n]{0,60}https?:|${STARTS_PROGRAM}|${SECRET_FILE}|\brm -rf`,
        in: "anywhere",
        when: isEncoded,
      },
    ),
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
