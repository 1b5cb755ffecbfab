import { type Failure, failure, messageOf } from "../../shared/failure.ts";

export const urlOf = (host: string, port: number): string =>
  `http://${host.includes(":") ? `[${host}]` : host}:${port}`;

/** `settings` names what chose the address on this host. */
export const cannotListen = (error: unknown, settings: string): Failure =>
  failure("settings-invalid", `The worker could not listen: ${messageOf(error)}`, `Choose another ${settings}.`);
