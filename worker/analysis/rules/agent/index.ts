import type { AgentRule } from "../../engine/rule.ts";
import { crossServerShadowing } from "./cross-server-shadowing.ts";
import { toolNameCollision } from "./tool-name-collision.ts";
import { toxicFlow } from "./toxic-flow.ts";

export const AGENT_RULES: AgentRule[] = [crossServerShadowing, toolNameCollision, toxicFlow];
