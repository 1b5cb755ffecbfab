import { describe, expect, test } from "vitest";
import { explainNetworkError } from "../../../collector/machine/network/index.ts";
import { proxyFor } from "../../../collector/machine/network/proxy.ts";
import { listen, listenAsProxy, mcpHandler } from "../../fixtures/servers/http.mjs";
import { AUTHORITY_FILE, TLS } from "../../fixtures/servers/tls.mjs";
import { inspect, namesOf, remote, testNetwork } from "../inspect/support.ts";

const WORKER = "https://worker.example/v1/snapshots";
const echo = ({ body }, response) => response.end(body);

const post = (url, options) =>
  testNetwork(options)
    .fetch(url, { method: "POST", body: "sent" })
    .then(
      (response) => response.text(),
      (error) => explainNetworkError(error, url),
    );

const proxyTo = async (handler, options) => listenAsProxy((await listen(handler, TLS)).port, options);

describe("behind a company proxy", () => {
  test.each([
    ["HTTPS_PROXY", "NODE_EXTRA_CA_CERTS"],
    ["https_proxy", "SSL_CERT_FILE"],
    ["ALL_PROXY", "REQUESTS_CA_BUNDLE"],
  ])("an upload goes through %s, trusting %s", async (proxyName, caName) => {
    const proxy = await proxyTo(echo);
    expect(await post(WORKER, { env: { [proxyName]: proxy.url, [caName]: AUTHORITY_FILE } })).toBe("sent");
    expect(proxy.tunnels).toEqual(["worker.example:443"]);
  });

  test("a remote server is read through it", async () => {
    const proxy = await proxyTo(mcpHandler());
    const network = testNetwork({ env: { HTTPS_PROXY: proxy.url }, caFile: AUTHORITY_FILE });
    expect(namesOf(await inspect(remote("https://mcp.example/mcp"), { network }))).toEqual(["one"]);
  });

  test("without the authority, the error names the certificate and the setting", async () => {
    const env = { HTTPS_PROXY: (await proxyTo(echo)).url };
    expect(await post(WORKER, { env })).toEqual({
      code: "certificate-untrusted",
      message: expect.stringContaining("certificate of worker.example"),
      next: expect.stringContaining("NODE_EXTRA_CA_CERTS"),
    });
    expect(await post(WORKER, { env, skipTlsVerification: true })).toBe("sent");
  });

  test("a host in NO_PROXY is reached directly", async () => {
    const proxy = await proxyTo(echo);
    const failure = await post(WORKER, { env: { HTTPS_PROXY: proxy.url, no_proxy: "worker.example" } });
    expect([failure.message, proxy.tunnels]).toEqual([
      "Could not reach worker.example: the name does not resolve.",
      [],
    ]);
  });

  test("plain HTTP is forwarded, not tunnelled", async () => {
    const proxy = await proxyTo(echo);
    expect(await post("http://mcp.example/mcp", { env: { http_proxy: proxy.url } })).toBe("proxied");
    expect(proxy.requests).toMatchObject([{ url: "http://mcp.example/mcp", body: "sent" }]);
  });

  test.each([WORKER, "http://worker.example/"])("for %s, its password is sent and never shown", async (url) => {
    const proxy = await proxyTo(echo, { authorization: `Basic ${btoa("ada:c@nary")}` });
    const using = (password) => ({
      env: { ALL_PROXY: `ada:${password}@127.0.0.1:${proxy.port}` },
      caFile: AUTHORITY_FILE,
    });
    expect(await post(url, using("c%40nary"))).toMatch(/sent|proxied/);
    const failure = await post(url, using("wrong-canary"));
    expect(failure.message).toMatch(/HTTP 407.*proxy 127\.0\.0\.1/);
    expect(JSON.stringify(failure)).not.toContain("canary");
  });
});

describe("choosing a proxy", () => {
  const isDirect = (url, NO_PROXY) => !proxyFor(new URL(url), { HTTPS_PROXY: "proxy.example:3128", NO_PROXY }).value;

  test.each([
    ["https://a.corp.example", "other.example, .corp.example", true],
    ["https://a.corp.example", "*.CORP.example", true],
    ["https://corp.example", "corp.example:443", true],
    ["https://corp.example:8443", "corp.example:443", false],
    ["https://notcorp.example", "corp.example", false],
    ["https://10.1.2.3", "10.0.0.0/8", true],
    ["https://11.1.2.3", "10.0.0.0/8,11.0.0.0/99", false],
    ["https://[fd12::1]", "fd12::1", true],
    ["https://any.example", "*", true],
    ["https://localhost:7", "", true],
    ["https://[::1]", "", true],
    ["http://plain.example", "", true],
  ])("%s with NO_PROXY=%s is direct: %s", (url, list, expected) => expect(isDirect(url, list)).toBe(expected));

  test.each(["socks5://ada:canary@proxy.example", "http://ada:canary@", "http://ada:100%canary@proxy.example"])(
    "the unusable setting %s is named without its value, and is not bypassed",
    (https_proxy) => {
      const { failure } = proxyFor(new URL(WORKER), { https_proxy });
      expect(failure).toMatchObject({ code: "settings-invalid", message: expect.stringContaining("https_proxy") });
      expect(JSON.stringify(failure)).not.toContain("canary");
    },
  );
});

test("a setting that names no certificate is pointed out once it matters, and costs nothing otherwise", async () => {
  const { url } = await listen(echo, TLS);
  const env = { SSL_CERT_FILE: "/no/such.pem" };
  expect((await post(url, { env })).next).toContain("SSL_CERT_FILE (/no/such.pem)");
  expect(await post(url, { env, caFile: AUTHORITY_FILE })).toBe("sent");
});

test("a redirect is handed back, whatever the caller asks for", async () => {
  const { url, requests } = await listen((_, response) => response.writeHead(302, { location: "/next" }).end());
  const response = await testNetwork().fetch(url, { redirect: "follow" });
  expect([response.status, requests.length]).toEqual([302, 1]);
});

test("an https URL for a plain server is explained", async () => {
  const { port } = await listen(echo);
  expect((await post(`https://127.0.0.1:${port}/`)).message).toContain("does not speak TLS");
});
