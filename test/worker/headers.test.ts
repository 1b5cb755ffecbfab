import { expect, test } from "vitest";
import { openEmbeddedWorker } from "../../worker/hosts/embedded.ts";

test("no answer may be cached or have its type guessed, whether a success, a refusal or a redirect", async () => {
  const { value: worker } = await openEmbeddedWorker({ file: ":memory:", env: {} });
  for (const path of ["/healthz", "/v1/no-such-route", "/"]) {
    const { headers } = await worker.fetch(`http://worker.invalid${path}`, { headers: { Accept: "text/html" } });
    expect([headers.get("X-Content-Type-Options"), headers.get("Cache-Control")]).toEqual(["nosniff", "no-store"]);
  }
  await worker.close();
});
