import type * as z from "zod";

/**
 * How outside data is checked. zod would otherwise describe every wrong element, of which there can be millions, and
 * generate code for each schema, which takes longer than checking one snapshot does.
 */
export const TO_THE_FIRST_FAULT: z.core.ParseContextInternal<z.core.$ZodIssue> = { abortEarly: true, jitless: true };
