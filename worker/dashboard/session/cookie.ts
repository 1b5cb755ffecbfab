import type { Context } from "hono";
import { getCookie, setCookie } from "hono/cookie";
import { LIFETIMES } from "./sessions.ts";

const SECURE_NAME = "__Host-defwatch";

/** Browsers share cookies between ports, and two local dashboards must not sign each other out. */
const plainName = (c: Context): string => `defwatch-${new URL(c.req.url).port || "80"}`;

/** Behind a proxy that ends TLS the request's own URL says `http`. A false claim here only makes a cookie stricter. */
const isOverTls = (c: Context): boolean =>
  [c.req.url, c.req.header("Origin"), c.req.header("X-Forwarded-Proto")].some((value) => value?.startsWith("https"));

export const publicOrigin = (c: Context): string => `${isOverTls(c) ? "https" : "http"}://${new URL(c.req.url).host}`;

export const sessionSecret = (c: Context): string | undefined =>
  getCookie(c, SECURE_NAME) || getCookie(c, plainName(c)) || undefined;

/** Lax rather than Strict, so that a link in an alert opens signed in. No GET changes anything. */
export function setSessionSecret(c: Context, secret: string | undefined): void {
  const secure = isOverTls(c);
  setCookie(c, secure ? SECURE_NAME : plainName(c), secret ?? "", {
    httpOnly: true,
    sameSite: "Lax",
    secure,
    path: "/",
    maxAge: secret === undefined ? 0 : LIFETIMES.session / 1000,
  });
}
