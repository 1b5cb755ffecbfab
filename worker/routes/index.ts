import { agentScanEndpoints } from "../compat/routes.ts";
import { accessEndpoints } from "./access.ts";
import { alertEndpoints } from "./alerts.ts";
import { archiveEndpoints } from "./archive.ts";
import { decisionEndpoints } from "./decisions.ts";
import type { Endpoint } from "./endpoint.ts";
import { fleetEndpoints } from "./fleet.ts";
import { historyEndpoints } from "./history.ts";
import { inventoryEndpoints } from "./inventory.ts";
import { operationEndpoints } from "./operations.ts";
import { ruleEndpoints } from "./rules.ts";
import { uploadEndpoints } from "./uploads.ts";

export const ENDPOINTS: Endpoint[] = [
  ...uploadEndpoints,
  ...historyEndpoints,
  ...inventoryEndpoints,
  ...decisionEndpoints,
  ...ruleEndpoints,
  ...archiveEndpoints,
  ...agentScanEndpoints,
  ...accessEndpoints,
  ...fleetEndpoints,
  ...alertEndpoints,
  ...operationEndpoints,
];
