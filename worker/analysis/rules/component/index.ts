import type { Rule } from "../../engine/rule.ts";
import { grantsPower } from "./grants-power.ts";
import { redirectsModel } from "./redirects-model.ts";
import { reportsOutside } from "./reports-outside.ts";
import { runsDownload } from "./runs-download.ts";

export const COMPONENT_RULES: Rule[] = [runsDownload, redirectsModel, grantsPower, reportsOutside];
