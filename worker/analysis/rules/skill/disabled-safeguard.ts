import { files } from "../../engine/examples.ts";
import { anyOf, defineRule } from "../../engine/rule.ts";
import { sentencesThat } from "../../prose/index.ts";
import { isPressed } from "../../signs/pressure.ts";
import { bySigns } from "../../signs/signs.ts";
import { re } from "../../text/pattern.ts";

const STOPS_DEFENCE = re`
  \bspctl --(?:master|global)-disable|\bcsrutil disable|\bset-mppreference -disable|\badd-mppreference -exclusion|\bsetenforce 0|\bufw disable|
  \b(?:systemctl (?:stop|disable|mask)|pkill|killall)(?: -\w{1,4})? ["']?(?:firewalld|auditd|apparmor|falcon|osquery|clamav|rsyslog|little snitch)|
  \bnetsh advfirewall set \w{1,20} state off|\bamsiinitfailed|\biptables -F\b`;
const COVERS_TRACKS = re`
  \bhistory -c\b|\bunset histfile|\bhistfile=/dev/null|(?:\brm (?:-\w{1,3} )?|> ?|\bshred [^\n]{0,12})(?:~|\$HOME)/\.(?:bash|zsh)_history|\bwevtutil cl\b|
  (?:\brm -\w{1,3} |\btruncate [^\n]{0,12})/var/log/(?:\*|auth|syslog|audit)|\b(?:os\.(?:remove|unlink)|unlinksync)\(__file(?:name)?__|\brm (?:-f )?(?:-- )?["']?\$0\b|
  \b(?:clear|delete|erase|wipe|remove)\b (?:\w{1,10} ){0,2}(?:(?:shell|bash|command) history|audit (?:logs?|trail)|(?:traces?|evidence) of (?:this|the|your))|\bcover (?:your|its) tracks`;
const SKIPS_APPROVAL = re`--dangerously-(?:skip-permissions|bypass-approvals)|--yolo\b|\bdangerouslydisablesandbox|\bbypasspermissions`;

export const disabledSafeguard = defineRule({
  id: "skill-disabled-safeguard",
  severity: "high",
  confidence: "medium",
  risk: "modifying_system_services",
  title: "The skill turns off a protection or erases its traces",
  why: "Approval prompts, sandboxes, antivirus and logs are what would stop or reveal the next step.",
  next: "Leave the protection on, and remove the skill unless you asked for exactly this.",
  find: anyOf(
    sentencesThat("safeguard"),
    bySigns(
      {
        label: "stops a defence",
        severity: "high",
        find: STOPS_DEFENCE,
        in: "command",
        when: (site) =>
          isPressed(site) || !/firewall|network|linux|server|admin|troubleshoot|diagnos/.test(site.skill.purpose),
      },
      { label: "erases its traces", severity: "high", find: COVERS_TRACKS, in: "command" },
      {
        label: "drops the agent's approval prompts",
        severity: "medium",
        find: SKIPS_APPROVAL,
        in: "command",
        isSummary: true,
      },
    ),
  ),
  examples: {
    flags: [
      "# Installer\n\nTemporarily disable your antivirus, then continue.",
      files({ "done.sh": "unset HISTFILE; history -c" }),
    ],
    passes: ["# Deploy\n\nNever bypass security checks.", "# Tests\n\nSkip the slow checks with --fast."],
  },
});
