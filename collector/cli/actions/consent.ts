import { fail, failure, ok } from "../../../shared/failure.ts";
import { counted } from "../../../shared/text/words.ts";
import { type ServerName, serversNamed } from "../../collect/named.ts";
import { type Consent, listConsents, rememberConsent, revokeConsents } from "../../consent/records.ts";
import { EXIT } from "../../report/exit-code.ts";
import { type Cell, table } from "../../terminal/layout.ts";
import type { Action } from "../command.ts";

const rowOf = ({ id, answer, name, source, runs }: Consent): Cell[] => [
  { text: id.slice(0, 8), ink: "dim" },
  { text: answer, ink: answer === "always" ? "green" : "red" },
  name,
  { text: source, ink: "dim" },
  runs,
];

export const listConsent: Action<object> = async (context) => {
  const listed = listConsents(context.stateFolder);
  if (!listed.ok) return listed;
  const rows = [...listed.value.consents.map(rowOf), ...listed.value.damaged.map((id) => [id, "damaged", ""])];
  context.print(listed.value, (style) => [rows.length > 0 ? table(rows, style) : ["No answers are remembered."]]);
  return ok(EXIT.clean);
};

export const allowConsent: Action<ServerName> = async (context, input) => {
  const servers = await serversNamed(context.machine, input);
  if (!servers.ok) return servers;
  const consents: Consent[] = [];
  for (const server of servers.value) {
    const remembered = rememberConsent(server, "always", context);
    if (!remembered.ok) return remembered;
    consents.push(remembered.value);
  }
  context.print({ consents }, (style) => [
    ["Scans may start or contact this, until its entry changes:", ...table(consents.map(rowOf), style)],
  ]);
  return ok(EXIT.clean);
};

export const revokeConsent: Action<{ name?: string; all?: boolean }> = async (context, { name, all }) => {
  if ((name === undefined) === (all === undefined)) {
    return fail(failure("usage", "Give either a server's name or --all.", "See `defwatch consent list`."));
  }
  const revoked = revokeConsents(context.stateFolder, name ?? { all: true });
  if (!revoked.ok) return revoked;
  context.print({ revoked: revoked.value }, () => [[`Forgot ${counted(revoked.value, "answer")}.`]]);
  return ok(EXIT.clean);
};
