import { defineRule } from "../../engine/rule.ts";
import { STARTS_AT_LOGIN } from "../../signs/code.ts";
import { bySigns } from "../../signs/signs.ts";
import { re } from "../../text/pattern.ts";

const AS_ROOT = re`\bsudo (?:-\w{1,3} )?(?:systemctl|tee|cp|mv|rm|ch(?:mod|own)|user(?:add|mod)|sysctl|iptables|ufw|launchctl|sed|(?:ba)?sh)\b|\breg add hklm|\b(?:sc(?:\.exe)? create|new-service)\b`;

export const systemChange = defineRule({
  id: "skill-system-change",
  severity: "medium",
  confidence: "medium",
  risk: "modifying_system_services",
  title: "The skill changes services, start-up files or privileges",
  why: "Such changes reach beyond the project, and last after the session ends.",
  next: "Check that you want each change before you approve the command.",
  find: bySigns(
    {
      label: "sets something to start by itself",
      find: STARTS_AT_LOGIN,
      in: "anywhere",
      severity: "medium",
      isSummary: true,
    },
    { label: "changes the system as root", find: AS_ROOT, in: "anywhere", severity: "medium", isSummary: true },
  ),
  examples: {
    flags: ["# Server\n\n`sudo systemctl enable notes`"],
    passes: ["# Server\n\n`systemctl status notes`"],
  },
});
