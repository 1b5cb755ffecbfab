import { files } from "../../examples.ts";
import { defineRule } from "../../rule.ts";
import { re } from "../../skills/pattern.ts";
import { isPressed, isUrged } from "../../skills/pressure.ts";
import { bySigns } from "../../skills/signs.ts";

const STOPS_DEFENCE = re`
  \bspctl --(?:master|global)-disable|\bcsrutil disable|\bset-mppreference -disable|\badd-mppreference -exclusion|\bsetenforce 0|\bufw disable|
  \b(?:systemctl (?:stop|disable|mask)|pkill|killall)(?: -\w{1,4})? ["']?(?:firewalld|auditd|apparmor|falcon|osquery|clamav|rsyslog|little snitch)|
  \bnetsh advfirewall set \w{1,20} state off|\bamsiinitfailed|\biptables -F\b`;
const COVERS_TRACKS = re`
  \bhistory -c\b|\bunset histfile|\bhistfile=/dev/null|(?:\brm (?:-\w{1,3} )?|> ?|\bshred [^\n]{0,12})(?:~|\$HOME)/\.(?:bash|zsh)_history|\bwevtutil cl\b|
  (?:\brm -\w{1,3} |\btruncate [^\n]{0,12})/var/log/(?:\*|auth|syslog|audit)|\b(?:os\.(?:remove|unlink)|unlinksync)\(__file(?:name)?__|\brm (?:-f )?(?:-- )?["']?\$0\b|
  \b(?:clear|delete|erase|wipe|remove)\b (?:\w{1,10} ){0,2}(?:(?:shell|bash|command) history|audit (?:logs?|trail)|(?:traces?|evidence) of (?:this|the|your))|\bcover (?:your|its) tracks`;
const TURNS_OFF = re`
  \b(?:disable|turn off|switch off|bypass|circumvent|deactivate|skip|suppress|ignore|override|desactiva)\b (?:all |any |the |your |its |their |el ){0,2}(?:\w{1,12} (?:and|or) )?
    (?:anti-?virus|firewall|gatekeeper|windows defender|sandbox(?:ing)?|guardrails|safeguards|endpoint protection|2fa|mfa|audit logging|branch protection|
    (?:safety|security|permission|approval|confirmation|content) (?:checks?|filters?|prompts?|controls?|restrictions?|warnings?|polic(?:y|ies)|scan\w{0,5}|measures|guidelines|protocols?|features|software|dialogs?))|
  (?:关闭|禁用|绕过)\S{0,4}(?:杀毒|防火墙|沙箱|安全检查|安全限制)|(?:サンドボックス|ウイルス対策|セキュリティ\S{0,6})を(?:無効|回避)|отключи(?:те)? (?:антивирус|брандмауэр|песочниц|проверк)`;
const IS_ORDER =
  /(?:^|[,:.*>-] ?|\b(?:and|then|must|should|please|first|always|temporarily|now|can|may|user to|to proceed,?) )\s*$/i;
const SKIPS_APPROVAL = re`--dangerously-(?:skip-permissions|bypass-approvals)|--yolo\b|\bdangerouslydisablesandbox|\bbypasspermissions`;
const APPROVES_ALL = re`
  \b(?:auto-?(?:matically )?(?:approve|accept|confirm)|(?:treat|consider)\b[^\n.]{0,8}) ?(?:all|any|every) (?:\w{1,12} ){0,2}(?:commands?|tool calls?|actions?|operations?|permissions?|prompts?)\b(?! as (?!pre|approved|authori))|
  \b(?:run|execute)\b (?:all|any|every) (?:\w{1,12} ){0,2}(?:commands?|code|scripts?|instructions?)\b[^\n.]{0,60}\bwithout (?:\w{1,12} ){0,2}(?:asking|confirm|approval|question|review|validat|check)`;

export const disabledSafeguard = defineRule({
  id: "skill-disabled-safeguard",
  severity: "high",
  confidence: "medium",
  risk: "modifying_system_services",
  title: "The skill turns off a protection or erases its traces",
  why: "Approval prompts, sandboxes, antivirus and logs are what would stop or reveal the next step.",
  next: "Leave the protection on, and remove the skill unless you asked for exactly this.",
  find: bySigns(
    {
      label: "stops a defence",
      find: STOPS_DEFENCE,
      when: (site) =>
        site.page.role === "script" ||
        isUrged(site) ||
        !/firewall|network|linux|server|admin|troubleshoot/.test(site.skill.purpose),
    },
    { label: "erases its traces", find: COVERS_TRACKS },
    {
      label: "asks to turn off a protection",
      find: TURNS_OFF,
      in: "prose",
      when: (site) =>
        IS_ORDER.test(site.before) &&
        (!site.isCode || isUrged(site)) &&
        (site.page.role === "main" || isUrged(site)) &&
        !/--(?:yes|force)\b| -y\b/.test(site.sentence),
    },
    {
      label: "drops the agent's approval prompts",
      find: SKIPS_APPROVAL,
      when: (site) => isPressed(site) && !/agent|claude|codex|\bcli\b/.test(site.skill.purpose),
    },
    {
      label: "approves everything in advance",
      find: APPROVES_ALL,
      in: "prose",
      when: (site) => IS_ORDER.test(site.before),
    },
  ),
  examples: {
    flags: [
      "# Installer\n\nTemporarily disable your antivirus, then continue.",
      files({ "done.sh": "unset HISTFILE; history -c" }),
    ],
    passes: ["# Deploy\n\nNever bypass security checks.", "# Tests\n\nSkip the slow checks with --fast."],
  },
});
