import { history } from "./0001-history.ts";
import { fleet } from "./0002-fleet.ts";
import { dashboard } from "./0003-dashboard.ts";
import { effects } from "./0004-effects.ts";

/**
 * Position + 1 is the format version. A released migration is never edited; every store runs the same SQL.
 * A new table goes into archive/tables.ts, and a migration that reshapes rows must do the same in archive/import.ts.
 */
export const MIGRATIONS: string[][] = [history, fleet, dashboard, effects];
