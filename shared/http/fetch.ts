/** The only way in which the collector reaches the worker, and in which the worker reaches out. */
export type Fetch = (url: string, init?: RequestInit) => Promise<Response>;
