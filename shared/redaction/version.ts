/** Raise it whenever the same input would be redacted differently, so that the worker does not report a change. */
export const REDACTOR_VERSION = 2;
