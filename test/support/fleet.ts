// What tests of a fleet share: enrolled devices, and a webhook receiver.
import { createHmac } from "node:crypto";
import { listen } from "../fixtures/servers/http.mjs";
import { server, testDevice, tool } from "./snapshots.ts";

/** A `testDevice` with its own token. `api` is its client. */
export async function enrolledDevice(admin, key = undefined) {
  const { secret } = key ?? (await admin.post("/v1/keys", { name: "laptops" }));
  const { device, token } = await admin.as(secret).post("/v1/enroll", { hostname: "laptop" });
  return { ...testDevice(admin.as(token), device), token, api: admin.as(token) };
}

/** The observations of a machine whose one server, notes, has one tool. */
export const notesSaying = (description, fields = {}) => [server("notes", [tool("save", description)], fields)];

/** Follows `nextCursor` one entry at a time. */
export async function oneByOne(api, path, key) {
  const entries = [];
  for (let cursor = ""; cursor !== null; ) {
    const page = await api.get(`${path}${path.includes("?") ? "&" : "?"}limit=1&cursor=${encodeURIComponent(cursor)}`);
    entries.push(...page[key]);
    cursor = page.nextCursor;
  }
  return entries;
}

/** Listens on loopback until the test ends. Set `answer` to `[status, headers]` to change what it says. */
export async function webhookReceiver() {
  const receiver = { requests: [], answer: [204] };
  const listener = await listen(({ url, headers, body }, response) => {
    receiver.requests.push({ path: url, headers, body, json: JSON.parse(body) });
    response.writeHead(...receiver.answer).end();
  });
  const close = () => listener.server.close().closeAllConnections();
  return Object.assign(receiver, { url: `${listener.url}/hooks/made-up-path`, close });
}

/** As a receiver checks a Standard Webhooks signature. */
export function isSignedWith(secret, { headers, body }) {
  const key = Buffer.from(secret.replace("whsec_", ""), "base64");
  const signed = `${headers["webhook-id"]}.${headers["webhook-timestamp"]}.${body}`;
  return headers["webhook-signature"] === `v1,${createHmac("sha256", key).update(signed).digest("base64")}`;
}
