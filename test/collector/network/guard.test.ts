import { expect, test, vi } from "vitest";
import { isRefusedDestination } from "../../../collector/machine/network/guard.ts";
import { explainNetworkError } from "../../../collector/machine/network/index.ts";
import { listen } from "../../fixtures/servers/http.mjs";
import { AUTHORITY_FILE, TLS } from "../../fixtures/servers/tls.mjs";
import { testNetwork } from "../inspect/support.ts";

/** The dialler opens no socket, so nothing is contacted even if the guard lets a request through. */
async function attempt(url, addresses = []) {
  const dial = vi.fn(() => Promise.reject(new Error("dialled")));
  const resolve = vi.fn(async () => addresses.map((address) => ({ address, family: address.includes(":") ? 6 : 4 })));
  const error = await testNetwork({ resolve, dial })
    .fetch(url)
    .catch((thrown) => thrown);
  return { failure: explainNetworkError(error, url), dial, resolve };
}

test.each([
  "169.254.0.0",
  "169.254.169.254",
  "169.254.255.255",
  "100.100.100.200",
  "fe80::1",
  "FEBF:ffff::1",
  "fe80::1%eth0",
  "[fd00:ec2::254]",
  "fd00:0ec2:0:0:0:0:0:0254",
  "::ffff:169.254.169.254",
  "::ffff:a9fe:a9fe",
  "::ffff:100.100.100.200",
  "::169.254.169.254",
  "64:ff9b::a9fe:a9fe",
  "metadata.google.internal.",
])("%s is refused", (host) => expect(isRefusedDestination(host)).toBe(true));

test.each([
  "127.0.0.1",
  "::1",
  "10.0.0.8",
  "192.168.1.1",
  "169.253.255.255",
  "169.255.0.0",
  "100.100.100.201",
  "fec0::1",
  "fd00:ec2::253",
  "::ffff:10.0.0.8",
  "mcp.example",
])("%s is allowed", (host) => expect(isRefusedDestination(host)).toBe(false));

test.each(["169.254.169.254", "2852039166", "0xa9.0xfe.0xa9.0xfe", "0251.0376.43518", "[::ffff:169.254.169.254]"])(
  "a URL that spells a refused address as %s is never dialled",
  async (host) => {
    const { failure, dial } = await attempt(`http://${host}/`);
    expect([failure.code, dial.mock.calls]).toEqual(["destination-refused", []]);
  },
);

test("a name is refused if any one of its addresses is", async () => {
  const { failure, dial } = await attempt("https://mcp.example/", ["192.0.2.1", "fe80::1"]);
  expect(failure).toMatchObject({ code: "destination-refused", message: expect.stringContaining("fe80::1") });
  expect(dial).not.toHaveBeenCalled();
});

test("a name is resolved once, and the dialler is given the addresses that were checked", async () => {
  const { dial, resolve } = await attempt("https://mcp.example/", ["192.0.2.1"]);
  expect(resolve).toHaveBeenCalledTimes(1);
  expect(dial.mock.calls).toMatchObject([[{ hostname: "mcp.example" }, [{ address: "192.0.2.1" }]]]);
});

test("the real dialler goes to the checked address, and still verifies the certificate against the name", async () => {
  const { port } = await listen((_, response) => response.end("reached"), TLS);
  // The system would resolve `localhost` to the server both times. The certificate does not carry that name.
  const to = (address) => testNetwork({ caFile: AUTHORITY_FILE, resolve: async () => [{ address, family: 4 }] });
  const url = `https://localhost:${port}/`;
  await expect(to("127.0.0.2").fetch(url)).rejects.toThrow(/Could not reach/);
  await expect(to("127.0.0.1").fetch(url)).rejects.toThrow(/not valid.*localhost/);
});
