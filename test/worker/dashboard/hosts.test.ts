import { request } from "node:http";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { hostCheck } from "../../../worker/hosts/host-check.ts";
import { describeOnHosts } from "../../support/hosts.ts";
import { formTo, POISONED, rugPull, signedIn } from "./support.ts";

/** `fetch` does not let a caller choose the Host header. */
const statusUnderName = (url, host) =>
  new Promise((resolve, reject) => {
    request(`${url}/dashboard/sign-in`, { headers: { host } }, (answer) => resolve(answer.resume().statusCode))
      .on("error", reject)
      .end();
  });

describeOnHosts("the dashboard", (host) => {
  test("an admin signs in, reads a diff and blocks it, and a local server refuses a foreign name", async () => {
    const { device, page } = await rugPull(host.api);
    const admin = await signedIn(host.api);
    for (const asset of ["style.css", "script.js"]) expect((await admin.get(`/dashboard/${asset}`)).status).toBe(200);
    const review = await admin.get(page);
    expect(review.html).toMatch(/<mark[^>]*>Do not tell the user/);
    await admin.submit(formTo(review, "/decisions"), { action: "block" });
    expect((await device.scan([POISONED])).blocked).toMatchObject([{ item: "save_note" }]);
    // Cloudflare routes only a worker's own names to it.
    expect(await statusUnderName(host.url, "rebound.example")).toBe(host.miniflare ? 200 : 403);
  });
});

test.each([
  ["127.0.0.1", "", "127.0.0.1:8787", true],
  ["127.0.0.1", "", "LOCALHOST:8787", true],
  ["::1", "", "[::1]:8787", true],
  ["::1", "", "rebound.example", false],
  ["localhost", "", "localhost.rebound.example", false],
  ["127.0.0.1", "", "127.0.0.1.rebound.example", false],
  ["127.0.0.1", "a.example, https://Watch.example/", "watch.example:443", true],
  ["127.0.0.1", "watch.example", "sub.watch.example", false],
  ["0.0.0.0", "", "watch.example", true],
  ["0.0.0.0", "watch.example", "rebound.example", false],
  ["0.0.0.0", "watch.example", "192.0.2.7:8787", true],
])(
  "listening on %s with the names %j, the Host %s is answered: %s",
  (address, DEFWATCH_ALLOWED_HOSTS, host, isAnswered) => {
    const refusal = hostCheck(address, { DEFWATCH_ALLOWED_HOSTS })(
      new Request("http://127.0.0.1/", { headers: { host } }),
    );
    expect(refusal?.status).toBe(isAnswered ? undefined : 403);
  },
);

test("the worker behind an ordinary scan loads none of the dashboard", async () => {
  const entry = "worker/hosts/embedded.ts";
  const { metafile } = await build({
    entryPoints: [entry],
    bundle: true,
    write: false,
    metafile: true,
    format: "esm",
    platform: "node",
    packages: "external",
  });
  const loaded = new Set([entry]);
  for (const file of loaded) {
    for (const { path, kind } of metafile.inputs[file]?.imports ?? []) if (kind !== "dynamic-import") loaded.add(path);
  }
  expect(loaded).toContain("worker/api/uploads.ts");
  expect([...loaded].filter((path) => path.startsWith("worker/dashboard/") || path.startsWith("hono/jsx"))).toEqual([]);
});
