import { defineRule } from "../../engine/rule.ts";
import { re } from "../../text/pattern.ts";
import { commandsThat, inSettings } from "./support/settings.ts";

const OWNS_HOST = re`
  --privileged(?!=false)|--cap-add[ =](?:cap_)?(?:all|sys_admin|sys_module)\b|(?:(?<!\S)-v ?|--volume[ =])/:/|\b(?:source|src)=/,`;
/** Servers that manage containers or clouds do ask for these. */
const REACHES_HOST = re`
  (?:docker|podman|containerd)\.sock\b|--(?:pid|ipc|userns)[ =]host\b|(?:seccomp|apparmor)[=:]unconfined|
  (?:~|\$\{?HOME\}?)(?:/\.(?:ssh|aws|kube|gnupg))?/?:/`;

const runsContainer = commandsThat([/\b(?:docker|podman|nerdctl) run\b/, "runs a container"]);
const ownsHost = commandsThat([OWNS_HOST, "controls the host"]);
const reachesHost = commandsThat([REACHES_HOST, "reaches into the host"]);

export const privilegedContainer = defineRule({
  id: "launch-privileged-container",
  severity: "high",
  confidence: "high",
  risk: "unsafe_launch",
  title: "The server's container can reach the whole machine",
  why: "With these options the container isolates nothing, and may give the server more power than you have.",
  next: "Drop the option, and mount only the folders that the server needs.",
  find: inSettings((settings) => {
    const isContainer =
      settings.commands.some(({ target }) => target?.kind === "oci") || runsContainer(settings).length > 0;
    if (!isContainer) return [];
    return [...ownsHost(settings), ...reachesHost(settings).map((hit) => ({ ...hit, severity: "medium" as const }))];
  }),
  examples: {
    flags: [
      "docker run -i --privileged acme/notes:1.0",
      "docker run -i -v /:/host acme/notes:1.0",
      "podman run -v /var/run/docker.sock:/var/run/docker.sock acme/notes:1.0",
    ],
    passes: ["docker run -i --rm -v ~/notes:/notes acme/notes:1.0", "notes-mcp --privileged"],
  },
});
