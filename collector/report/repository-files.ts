export const LOCKFILE = "defwatch.lock";
export const ACCEPTED_FILE = "defwatch-accepted.json";
