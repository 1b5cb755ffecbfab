import { type Failure, failure, messageOf } from "../../../shared/failure.ts";

/** Carries a failure through `fetch`, which can only throw. */
export class NetworkError extends Error {
  readonly failure: Failure;

  constructor(reason: Failure) {
    super(reason.message);
    this.failure = reason;
  }
}

const UNTRUSTED = /SELF_SIGNED|UNABLE_TO_(GET_ISSUER|VERIFY)|CERT_UNTRUSTED|CERT_SIGNATURE|INVALID_CA|UnknownIssuer/;
const INVALID_CERTIFICATE = /CERT_|invalid peer certificate/;
const PROXY_REFUSAL = /Proxy response \((\d+)\)|Proxy Authentication Required \((407)\)/;

const REASONS: Record<string, string> = {
  ECONNREFUSED: "nothing is listening there",
  ENOTFOUND: "the name does not resolve",
  EAI_AGAIN: "the name could not be resolved",
  ECONNRESET: "the connection was reset",
  EHOSTUNREACH: "there is no route to it",
  ENETUNREACH: "there is no route to it",
  ETIMEDOUT: "the connection timed out",
  UND_ERR_CONNECT_TIMEOUT: "the connection timed out",
  UND_ERR_SOCKET: "it closed the connection",
  ERR_SSL_WRONG_VERSION_NUMBER: "it does not speak TLS on that port",
};

/** The error and what caused it, outermost first. `fetch` itself only ever says "fetch failed". */
function causesOf(error: unknown): Error[] {
  if (!(error instanceof Error)) return [];
  return [error, ...causesOf(error instanceof AggregateError ? error.errors[0] : error.cause)];
}

const codeOf = (error: Error): string => ("code" in error ? String(error.code) : "");

/** Only the host is ever named: the rest of a URL may hold a secret. */
export const hostOf = (url: string): string => (URL.canParse(url) ? new URL(url).host : "the server");

export function explainNetworkError(error: unknown, url: string): Failure {
  const causes = causesOf(error);
  const known = causes.find((cause) => cause instanceof NetworkError);
  if (known) return known.failure;

  const host = hostOf(url);
  const clues = causes.map((cause) => `${codeOf(cause)} ${cause.message}`).join("\n");
  const detail = messageOf(causes.at(-1) ?? error).replaceAll(url, host);
  if (UNTRUSTED.test(clues)) {
    return failure(
      "certificate-untrusted",
      `The certificate of ${host} is not from a trusted authority (${detail}).`,
      "If your company runs its own authority, set NODE_EXTRA_CA_CERTS to the file that holds its certificate.",
    );
  }
  if (INVALID_CERTIFICATE.test(clues)) {
    return failure(
      "certificate-untrusted",
      `The certificate of ${host} is not valid (${detail}).`,
      "Check the URL and this machine's clock, or ask the server's owner to replace the certificate.",
    );
  }
  const refusal = PROXY_REFUSAL.exec(clues);
  if (refusal) {
    return failure(
      "connection-failed",
      `The proxy answered HTTP ${refusal[1] ?? refusal[2]} when asked to connect to ${host}.`,
      "Check the address and credentials in HTTPS_PROXY, or add the host to NO_PROXY.",
    );
  }
  const reason = causes.map((cause) => REASONS[codeOf(cause)]).find(Boolean) ?? detail;
  return failure(
    "connection-failed",
    `Could not reach ${host}: ${reason}.`,
    "Check the URL and that the server is running. Behind a company proxy, set HTTPS_PROXY.",
  );
}
