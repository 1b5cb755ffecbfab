import { ANONYMOUS_HOST, DROP_HOST } from "../../context/hosts.ts";
import { defineRule } from "../../engine/rule.ts";
import { commandsThat, inSettings } from "./support/settings.ts";

const LABEL = "anyone can own this address";

export const anonymousHost = defineRule({
  id: "launch-anonymous-host",
  severity: "medium",
  confidence: "medium",
  risk: "unsafe_launch",
  title: "The settings name a tunnel, paste site or request catcher",
  why: "Such an address says nothing of who is behind it, and may pass to someone else.",
  next: "Keep the entry only if the address is yours and still in use.",
  find: inSettings(commandsThat([DROP_HOST, LABEL], [ANONYMOUS_HOST, LABEL])),
  examples: { flags: ["https://example.ngrok-free.app/mcp"], passes: ["https://mcp.example/mcp"] },
});
