// A fleet's worker behind a gateway that can fail, and machines to enrol with it.
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { openSelfHosted } from "../../worker/hosts/self-hosted.ts";
import { listen } from "../fixtures/servers/http.mjs";
import { ADMIN_TOKEN, apiClient } from "./worker.ts";

export const MANAGED = `system/${process.platform === "darwin" ? "Library/Application Support" : "etc"}/defwatch`;

/** Writes the admin's file with the modes that an admin would give it, whatever the umask. */
export function manage(machine, settings) {
  machine.write({ [`${MANAGED}/managed.json`]: settings });
  for (const path of [`${MANAGED}/..`, `${MANAGED}/../..`, MANAGED, `${MANAGED}/managed.json`]) {
    chmodSync(join(machine.root, path), 0o755);
  }
}

/**
 * `url` is a gateway to the worker of `defwatch serve`, which runs in this process so that its rules are loaded once.
 * Set `instead` to a handler to have something else answer there.
 */
export async function testFleet() {
  const env = { DEFWATCH_ADMIN_TOKEN: ADMIN_TOKEN, DEFWATCH_MAINTENANCE_SECONDS: "0" };
  const { app, close } = (await openSelfHosted(":memory:", env)).value;
  onTestFinished(close);
  const api = apiClient(async (path, init) => app.request(path, init));
  const forward = async ({ method, url, headers, bytes }) =>
    api.fetch(url, { method, headers, body: method === "GET" ? undefined : bytes });
  const fleet = { api, forward, instead: undefined };
  const gateway = await listen(async (request, response) => {
    if (fleet.instead?.(request, response)) return;
    const answer = await forward(request);
    response.writeHead(answer.status, { "content-type": "application/json" }).end(await answer.text());
  });
  const key = await api.post("/v1/keys", { name: "laptops" });
  return Object.assign(fleet, {
    url: gateway.url,
    requests: gateway.requests,
    key: key.secret,
    enroll: (machine, ...flags) => machine.runJson(["enroll", "--worker", gateway.url, "--key", key.secret, ...flags]),
    enrolments: async () => (await api.get("/v1/keys")).keys[0].uses,
    installations: async () => (await api.get("/v1/installations")).installations,
    events: async () => (await api.get("/v1/history")).versions.map(({ event, name }) => `${event} ${name}`),
  });
}

export const hangUp = (_request, response) => response.destroy();
