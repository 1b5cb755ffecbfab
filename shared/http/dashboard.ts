import * as z from "zod";

export const DASHBOARD_PATH = "/dashboard";
export const SIGN_IN_PATH = `${DASHBOARD_PATH}/sign-in`;
export const SIGN_IN_LINKS_PATH = `${DASHBOARD_PATH}/sign-in-links`;

/** A one-time link. The path is handed to a browser, so a worker may choose nothing in it but the code. */
export const SignInLink = z.object({
  path: z.string().regex(/^\/dashboard\/sign-in\?code=[\w-]{1,256}$/),
  expiresAt: z.string(),
});
export type SignInLink = z.infer<typeof SignInLink>;
