import { fail, failure, type Result } from "../../shared/failure.ts";
import { parseServerUrl } from "../inspect/remote/endpoint.ts";
import type { Connection } from "../inspect/types.ts";
import type { FlowOptions } from "./flow.ts";
import { saveLogin } from "./store.ts";

type LoginOptions = FlowOptions & { stateFolder: string };

/**
 * Signs in to a remote server in the user's browser, and stores the tokens for `loadBearerTokens` to find.
 * It contacts the server, so it needs consent as a scan does. A failure may quote the server, and is not redacted.
 */
export async function login(connection: Connection, options: LoginOptions): Promise<Result<void>> {
  if (connection.transport === "stdio") {
    return fail(
      failure("usage", "This server is a local command, which has no sign-in.", "Set its credentials in its entry."),
    );
  }
  const url = parseServerUrl(connection.url);
  if (!url.ok) return url;
  const { origin, pathname, search } = url.value;
  const session = await (await import("./flow.ts")).signIn(origin + pathname + search, options);
  return session.ok ? saveLogin(options.stateFolder, connection.url, session.value) : session;
}
