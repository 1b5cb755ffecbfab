/** From format 4. It is not released yet, so a change of the schema is appended here. */
export const format5: string[] = [];
