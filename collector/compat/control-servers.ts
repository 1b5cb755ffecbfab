import * as z from "zod";
import { isConfidential } from "../../shared/http/loopback.ts";
import { visible } from "../../shared/text/visible.ts";
import { VERSION } from "../../shared/version.ts";
import type { Context } from "../context.ts";
import { createNetwork } from "../machine/network/index.ts";
import { redactText } from "../redact/index.ts";
import { createClient } from "../send/client.ts";
import type { Flags } from "./run.ts";

const originOf = (address = ""): string | undefined => (URL.canParse(address) ? new URL(address).origin : undefined);

/** v0.5 uploads its results to every control server, and a failure leaves its exit code alone. */
export async function pushToControlServers(
  { machine, stderr }: Context,
  flags: Flags,
  results: object[],
): Promise<void> {
  const { fetch, close } = createNetwork({ env: machine.env, skipTlsVerification: flags.skipSslVerify });
  const warn = (text: string): void => stderr.write(`warning: ${visible(redactText(text, machine))}\n`);
  for (const { url, identifier, headers } of flags.controlServer ?? []) {
    if (!URL.canParse(url) || !isConfidential(new URL(url))) {
      warn("A control server's URL is not https, so nothing was sent to it.");
      continue;
    }
    // The worker that analysed the scan has recorded it already.
    if (originOf(url) === originOf(flags.worker || machine.env.DEFWATCH_WORKER_URL)) continue;
    const { origin, pathname, search } = new URL(url);
    const sent = await createClient({ url: origin, fetch, headers, compress: false }).post(
      pathname + search,
      z.unknown(),
      {
        scan_path_results: results,
        scan_user_info: {
          hostname: machine.hostname,
          username: [machine.user],
          identifier,
          ip_address: null,
          anonymous_identifier: null,
        },
        scan_metadata: { cli_version: `defwatch ${VERSION}` },
      },
    );
    if (!sent.ok) warn(`The upload to ${origin} failed. ${sent.failure.message}`);
  }
  await close();
}
