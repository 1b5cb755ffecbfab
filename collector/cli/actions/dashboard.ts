import { ok, type Result } from "../../../shared/failure.ts";
import { SIGN_IN_LINKS_PATH, SIGN_IN_PATH, SignInLink } from "../../../shared/http/dashboard.ts";
import type { Context } from "../../context.ts";
import { openInBrowser } from "../../login/browser.ts";
import { makePrivateFolder } from "../../machine/state/files.ts";
import { EXIT } from "../../report/exit-code.ts";
import { createClient, type WorkerClient } from "../../send/client.ts";
import { withWorker } from "../../send/connection.ts";
import type { WorkerFlags } from "../../settings/flags.ts";
import { chooseWorker, type WorkerChoice } from "../../settings/worker-choice.ts";
import type { Action, Outcome } from "../command.ts";
import { untilStopped } from "./serve.ts";

type Input = WorkerFlags & { port: number; browser: boolean };

async function signInLink(client: WorkerClient): Promise<Result<string>> {
  const link = await client.post(SIGN_IN_LINKS_PATH, SignInLink, {});
  return link.ok ? ok(client.url + link.value.path) : link;
}

function offer(context: Context, { browser }: Input, url: string, note: string): void {
  context.print({ url }, (style) => [[url, style.paint("dim", note)]]);
  if (browser && context.terminal) openInBrowser(url, context.machine);
}

const ONE_TIME = "This link signs you in once, within five minutes.";

async function serveOwnHistory(
  context: Context,
  input: Input,
  { hosts, file }: WorkerChoice & { kind: "embedded" },
): Promise<Outcome> {
  const folder = makePrivateFolder(context.stateFolder);
  if (!folder.ok) return folder;
  // The token is made for this run and never shown, so the link is the only way in.
  const env = { ...context.machine.env, DEFWATCH_ADMIN_TOKEN: undefined };
  const server = await hosts.serve({
    port: input.port,
    host: "127.0.0.1",
    db: file,
    env,
    adminName: context.machine.user,
  });
  if (!server.ok) return server;
  try {
    const { url, generatedToken } = server.value;
    const stopped = untilStopped();
    const link = await signInLink(
      createClient({ url, fetch, headers: { authorization: `Bearer ${generatedToken}` }, compress: false }),
    );
    if (!link.ok) return link;
    offer(context, input, link.value, `${ONE_TIME} Press Ctrl-C to stop the dashboard.`);
    await stopped;
    return ok(EXIT.clean);
  } finally {
    await server.value.close();
  }
}

export const dashboard: Action<Input> = async (context, input) => {
  const choice = chooseWorker(context, input);
  if (!choice.ok) return choice;
  if (choice.value.kind === "embedded") return serveOwnHistory(context, input, choice.value);
  return withWorker(context, input, async (client) => {
    const link = await signInLink(client);
    // An enrolled machine holds only a device's token, and its user may have a better one.
    if (!link.ok && link.failure.code !== "unauthenticated") return link;
    if (link.ok) offer(context, input, link.value, ONE_TIME);
    else offer(context, input, client.url + SIGN_IN_PATH, "Sign in there with an admin's or a reader's token.");
    return ok(EXIT.clean);
  });
};
