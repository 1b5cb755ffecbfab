import { fail, ok } from "../../../shared/failure.ts";
import { makePrivateFolder } from "../../machine/state/files.ts";
import { EXIT } from "../../report/exit-code.ts";
import { COLLECTOR_ONLY, historyFile } from "../../settings/worker-choice.ts";
import type { Action } from "../command.ts";

export const untilStopped = (): Promise<void> =>
  new Promise((resolve) => {
    process.once("SIGINT", resolve).once("SIGTERM", resolve);
  });

export const serve: Action<{ port: number; host: string; db?: string }> = async (context, input) => {
  // The variable keeps a database's password off the command line.
  const { port, host, db = context.machine.env.DEFWATCH_DB || undefined } = input;
  if (context.hosts === undefined) return fail(COLLECTOR_ONLY);
  const folder = db === undefined ? makePrivateFolder(context.stateFolder) : ok(undefined);
  if (!folder.ok) return folder;
  const server = await context.hosts.serve({
    port,
    host,
    db: db ?? historyFile(context),
    env: context.machine.env,
    keyFolder: context.stateFolder,
  });
  if (!server.ok) return server;

  const { url, generatedToken } = server.value;
  const stopped = untilStopped();
  if (generatedToken !== undefined) {
    context.stderr.write(
      `Admin token: ${generatedToken}\nIt lasts for this run. Set DEFWATCH_ADMIN_TOKEN to keep one.\n`,
    );
  }
  context.print({ url }, () => [[`defwatch is listening on ${url}`]]);
  await stopped;
  await server.value.close();
  return ok(EXIT.clean);
};
