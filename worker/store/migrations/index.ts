import { format4 } from "./format-4.ts";
import { format5 } from "./format-5.ts";

/** Earlier formats were never released. */
export const OLDEST_FORMAT = 4;

/**
 * Each brings a store to its format. A released one is never edited, and every store runs the same SQL.
 * A new table goes into archive/tables.ts, and a migration that reshapes rows must do the same in archive/import.ts.
 */
export const MIGRATIONS: { format: number; statements: string[] }[] = [format4, format5].map((statements, index) => ({
  format: OLDEST_FORMAT + index,
  statements,
}));

export const CURRENT_FORMAT = OLDEST_FORMAT + MIGRATIONS.length - 1;
