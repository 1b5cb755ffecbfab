import { readFileSync } from "node:fs";
import tls from "node:tls";
import type { Environment } from "../machine.ts";

const CA_VARIABLES = ["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"];

export type Trust = {
  /** Absent when the runtime's own list is all there is. */
  ca?: string[];
  /** Settings that name a file with no certificate to be read. They matter only once a certificate is refused. */
  unusable: string[];
};

function certificatesIn(file: string): string[] {
  try {
    return readFileSync(file, "utf8").match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [];
  } catch {
    return [];
  }
}

/** The runtime's authorities, the operating system's (from Node 22.15), and those in the files that settings name. */
export function loadTrust(env: Environment, caFile?: string): Trust {
  const settings = [...CA_VARIABLES.map((name) => ({ name, file: env[name] })), { name: "the CA file", file: caFile }];
  const read = settings.flatMap(({ name, file }) => (file ? [{ name, file, found: certificatesIn(file) }] : []));
  const extra = [...(tls.getCACertificates?.("system") ?? []), ...read.flatMap(({ found }) => found)];
  return {
    ca: extra.length > 0 ? [...new Set([...tls.rootCertificates, ...extra])] : undefined,
    unusable: read.filter(({ found }) => found.length === 0).map(({ name, file }) => `${name} (${file})`),
  };
}
