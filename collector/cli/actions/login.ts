import { type Failure, fail, ok } from "../../../shared/failure.ts";
import { visible } from "../../../shared/text/visible.ts";
import { isTargetItself, type ServerName, serversNamed } from "../../collect/named.ts";
import { refusalsFor } from "../../collect/servers.ts";
import { openInBrowser } from "../../login/browser.ts";
import { login as signIn } from "../../login/index.ts";
import { logout as forgetLogin } from "../../login/store.ts";
import { createNetwork } from "../../machine/network/index.ts";
import { redactorFor } from "../../redact/index.ts";
import { EXIT } from "../../report/exit-code.ts";
import type { Action, Outcome } from "../command.ts";

type LoginInput = ServerName & {
  browser: boolean;
  forget?: boolean;
  clientId?: string;
  callbackPort?: number;
  skipSslVerify?: boolean;
};

export const login: Action<LoginInput> = async (context, input) => {
  const { machine, stateFolder } = context;
  const servers = await serversNamed(machine, input);
  if (!servers.ok) return servers;
  const [server] = servers.value;
  // Any user can read a command line, so the secret is not a flag.
  const clientSecret = machine.env.DEFWATCH_CLIENT_SECRET || undefined;
  const redactor = redactorFor(server, clientSecret ? [clientSecret] : []);
  const failed = (reason: Failure): Outcome => fail({ ...reason, message: redactor.text(reason.message) });
  const name = redactor.label(server.place.name);
  const done = (signedIn: boolean, message: string): Outcome => {
    context.print({ name, signedIn }, () => [[visible(message)]]);
    return ok(EXIT.clean);
  };
  if (!server.connection.ok) return failed(server.connection.failure);
  const connection = server.connection.value;

  if (connection.transport !== "stdio" && input.forget) {
    const forgotten = forgetLogin(stateFolder, connection.url);
    return forgotten.ok ? done(false, `No sign-in is stored for ${name} any more.`) : failed(forgotten.failure);
  }
  // Typing the name is consent enough, unless a project chose what stands behind it.
  const isOwnChoice =
    isTargetItself(input.name) || server.place.scope !== "project" || connection.transport === "stdio";
  const [refusal] = await refusalsFor(context, [server], { preConsented: () => isOwnChoice });
  if (refusal) return failed(refusal);

  const network = createNetwork({ env: machine.env, skipTlsVerification: input.skipSslVerify });
  const openBrowser = (url: string): void => {
    context.stderr.write(`Sign in to ${visible(name)} on this page:\n  ${visible(url)}\n`);
    if (input.browser && context.terminal) openInBrowser(url, machine);
  };
  const { clientId, callbackPort } = input;
  const signedIn = await signIn(connection, {
    stateFolder,
    network,
    openBrowser,
    clientId,
    clientSecret,
    callbackPort,
  });
  await network.close();
  return signedIn.ok ? done(true, `Signed in to ${name}. Scans will use this sign-in.`) : failed(signedIn.failure);
};
