import { appendFileSync, chmodSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { openInBrowser } from "../../../collector/login/browser.ts";
import { login } from "../../../collector/login/index.ts";
import { logout } from "../../../collector/login/store.ts";
import { loadBearerTokens } from "../../../collector/login/tokens.ts";
import { listen } from "../../fixtures/servers/http.mjs";
import { listenWithOAuth } from "../../fixtures/servers/oauth.mjs";
import { tempFolder, writeTree } from "../../support/files.ts";
import { fillDisk } from "../full-disk.ts";
import { codesOf, inspect, mock, namesOf, remote, testMachine, testNetwork } from "../inspect/support.ts";

const browse = async (url) => void (await fetch(url));

async function signIn(serverOptions, options = {}) {
  const pair = await listenWithOAuth(serverOptions);
  const sources = { stateFolder: tempFolder(), network: testNetwork() };
  const openBrowser = vi.fn(browse);
  const result = await login(remote(pair.url), { ...sources, openBrowser, ...options });
  const bearerToken = loadBearerTokens(sources).value;
  const scan = () => inspect(remote(pair.url), { bearerToken });
  return { ...pair, ...sources, result, openBrowser, bearerToken, scan };
}

describe("login", () => {
  test("lets later scans read the server, until logout", async () => {
    const { result, scan, openBrowser, stateFolder, url } = await signIn();
    expect(result.ok).toBe(true);
    expect(new URL(openBrowser.mock.calls[0][0]).searchParams.get("scope")).toBe("tools:read");
    expect(namesOf(await scan())).toEqual(["one"]);
    expect([logout(stateFolder, url).value, logout(stateFolder, url).value]).toEqual([true, false]);
    expect(codesOf(await scan())).toEqual(["sign-in-required"]);
  });

  test("stores tokens for their owner alone, and for that URL alone", async () => {
    const { stateFolder, bearerToken, url } = await signIn();
    const folder = join(stateFolder, "logins");
    const paths = [folder, ...readdirSync(folder).map((name) => join(folder, name))];
    expect(paths.map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
    expect((await bearerToken(`${url}/other`)).value).toBeUndefined();
  });

  test("an expired token is refreshed once for concurrent entries, and the new refresh token is kept", async () => {
    const { bearerToken, scan, url, issued } = await signIn({ expiresIn: 1 });
    const tokens = await Promise.all([bearerToken(url), bearerToken(url)]);
    expect(tokens.map(({ value }) => value)).toEqual(Array(2).fill([...issued.access][1]));
    issued.access.clear();
    expect(namesOf(await scan())).toEqual(["one"]);
  });

  test("two processes that find a token expired use its refresh token once", async () => {
    const { bearerToken, url, issued, authority, ...sources } = await signIn({ expiresIn: 1 });
    const tokens = await Promise.all([bearerToken(url), loadBearerTokens(sources).value(url)]);
    expect(tokens.map(({ value }) => value)).toEqual(Array(2).fill([...issued.access][1]));
    expect(authority.requests.filter(({ body }) => body.includes("grant_type=refresh_token"))).toHaveLength(1);
  });

  test("a token that the server refuses is renewed, whatever this machine's clock says of it", async () => {
    const { scan, issued } = await signIn();
    issued.access.clear();
    const listing = await scan();
    expect([namesOf(listing), listing.secrets]).toEqual([["one"], expect.arrayContaining([...issued.access])]);
  });

  test("a refresh token is not spent while its successor cannot be saved", async () => {
    const { scan, issued, stateFolder } = await signIn({ expiresIn: 1 });
    const free = fillDisk(stateFolder);
    expect(namesOf(await scan())).toEqual(["one"]);
    issued.access.clear();
    expect(codesOf(await scan())).toEqual(["state-unwritable"]);
    free();
    expect(namesOf(await scan())).toEqual(["one"]);
  });

  test("logout deletes a damaged file too, which may still hold a token", async () => {
    const { stateFolder, url } = await signIn();
    const folder = join(stateFolder, "logins");
    appendFileSync(join(folder, readdirSync(folder)[0]), "}");
    expect([logout(stateFolder, url).value, readdirSync(folder)]).toEqual([true, []]);
  });

  test("a revoked sign-in asks for a new one, and opens no browser", async () => {
    const { scan, issued, openBrowser } = await signIn({ expiresIn: 1 });
    issued.access.clear();
    issued.refresh.clear();
    expect(codesOf(await scan())).toEqual(["sign-in-required"]);
    expect(openBrowser).toHaveBeenCalledTimes(1);
  });

  test("a request to the callback without the right state is ignored", async () => {
    const openBrowser = async (url) => {
      const callback = new URL(url).searchParams.get("redirect_uri");
      expect((await fetch(`${callback}?code=planted&state=guess`)).status).toBe(404);
      await browse(url);
    };
    expect((await signIn({}, { openBrowser })).result.ok).toBe(true);
  });

  test("a client that was registered by hand can be used where none may register itself", async () => {
    const closed = { metadata: { registration_endpoint: undefined } };
    expect((await signIn(closed)).result.failure.next).toContain("--client-id");
    expect((await signIn(closed, { clientId: "mine" })).result.ok).toBe(true);
  });

  test("a client's secret goes to the token endpoint alone, also when the token is renewed", async () => {
    const { scan, authority } = await signIn({ expiresIn: 1 }, { clientId: "mine", clientSecret: "made-up" });
    expect(namesOf(await scan())).toEqual(["one"]);
    const signed = authority.requests.filter(
      ({ headers }) => headers.authorization === `Basic ${btoa("mine:made-up")}`,
    );
    expect(signed.length).toBeGreaterThan(1);
    expect(signed).toEqual(authority.requests.filter(({ url }) => url === "/oauth/token"));
  });

  test("a client metadata document is suggested where it is supported, and its URL is the client's id", async () => {
    const server = { metadata: { registration_endpoint: undefined, client_id_metadata_document_supported: true } };
    expect((await signIn(server)).result.failure.next).toContain("client metadata document");
    const clientId = "https://it.example/defwatch.json";
    const { result, openBrowser } = await signIn(server, { clientId });
    expect([result.ok, new URL(openBrowser.mock.calls[0][0]).searchParams.get("client_id")]).toEqual([true, clientId]);
  });

  test("the token is asked for the one server even if it has no metadata of its own", async () => {
    const { result, openBrowser, url } = await signIn({ resource: null, redirect: { iss: null } });
    expect([result.ok, new URL(openBrowser.mock.calls[0][0]).searchParams.get("resource")]).toEqual([true, url]);
  });

  test.each([false, true])("a reply must name its issuer if that was promised (OpenID: %s)", async (isOpenId) => {
    const server = { isOpenId, metadata: { authorization_response_iss_parameter_supported: true } };
    expect((await signIn(server)).result.ok).toBe(true);
    expect((await signIn({ ...server, redirect: { iss: null } })).result.failure.message).toContain("does not name");
  });

  test.each([
    ["another issuer's name", { metadata: { issuer: "https://auth.example" } }, "another issuer"],
    ["a sign-in without PKCE", { metadata: { code_challenge_methods_supported: undefined } }, "PKCE"],
    ["a page that is not HTTPS", { metadata: { authorization_endpoint: "file:///tmp/program" } }, "not HTTPS"],
    ["registration without HTTPS", { metadata: { registration_endpoint: "http://auth.example/" } }, "not HTTPS"],
    ["another server's token", { resource: { resource: "https://bank.example/mcp" } }, "meant for another server"],
  ])("a server that asks for %s gets no browser", async (_, serverOptions, words) => {
    const { result, openBrowser } = await signIn(serverOptions);
    expect(result.failure).toMatchObject({ code: "sign-in-failed", message: expect.stringContaining(words) });
    expect(openBrowser).not.toHaveBeenCalled();
  });

  test.each([
    ["a refusal", { redirect: { code: "", error: "access_denied" } }, {}, "refused: access_denied"],
    ["a code from another issuer", { redirect: { iss: "https://auth.example" } }, {}, "another authorisation server"],
    ["a code that is not accepted", { redirect: { code: "stale" } }, {}, "invalid_grant"],
    ["no answer", {}, { openBrowser: () => {}, timeoutSeconds: 0.05 }, "not finished within"],
  ])("%s is explained, and nothing is stored", async (_, serverOptions, options, words) => {
    const { result, stateFolder } = await signIn(serverOptions, options);
    expect(result.failure).toMatchObject({ code: "sign-in-failed", message: expect.stringContaining(words) });
    expect(readdirSync(stateFolder)).toEqual([]);
  });

  test.each([
    [404, "The server neither asks for a sign-in nor offers one."],
    [401, "The authorisation server does not say that it supports PKCE with S256."],
  ])("a server without OAuth that answers %i is explained without its error page", async (status, message) => {
    const { url } = await listen((request, response) =>
      response.writeHead(request.url === "/mcp" ? status : 404).end("<html>"),
    );
    const options = { stateFolder: tempFolder(), network: testNetwork(), openBrowser: browse };
    expect((await login(remote(`${url}/mcp`), options)).failure.message).toBe(message);
  });

  test("a server that is reached over plain HTTP is not signed in to, since its token could be read", async () => {
    const network = { fetch: vi.fn() };
    const { failure } = await login(remote("http://wiki.example/mcp"), { stateFolder: tempFolder(), network });
    expect([failure.message, network.fetch.mock.calls]).toEqual([expect.stringContaining("not HTTPS"), []]);
  });

  test("a local server has no sign-in", async () => {
    const options = { stateFolder: tempFolder(), network: testNetwork(), openBrowser: browse };
    expect((await login(mock("noisy"), options)).failure.code).toBe("usage");
  });

  test("the desktop's opener gets the URL as one argument", async () => {
    const folder = writeTree(tempFolder(), { "xdg-open": '#!/bin/sh\nprintf %s "$1" > "$0.url"\n' });
    chmodSync(join(folder, "xdg-open"), 0o755);
    const url = "https://auth.example/?a=1&b=$(id)";
    openInBrowser(url, testMachine({ env: { PATH: folder } }));
    await vi.waitFor(() => expect(readFileSync(join(folder, "xdg-open.url"), "utf8")).toBe(url), 60_000);
  });
});

describe("the token file", () => {
  const load = (content) => {
    const folder = writeTree(tempFolder(), content === undefined ? {} : { "tokens.json": content });
    return loadBearerTokens({ stateFolder: folder, network: testNetwork(), tokenFile: join(folder, "tokens.json") });
  };
  const wiki = { serverName: "wiki", mcpServerUrl: "https://wiki.example/mcp", token: { accessToken: "first" } };

  test("gives a token only to the URL that it was issued for", async () => {
    const lookUp = load([wiki, { ...wiki, token: { accessToken: "second" } }]).value;
    expect((await lookUp("https://WIKI.example:443/mcp/")).value).toBe("first");
    for (const other of [
      "http://wiki.example/mcp",
      "https://wiki.example:8443/mcp",
      "https://wiki.example/mcp/other",
      "https://wiki.example/mcp?tenant=2",
      "https://wiki.example.evil.example/mcp",
    ]) {
      expect((await lookUp(other)).value).toBeUndefined();
    }
  });

  test("may use snake_case and a byte-order mark", async () => {
    const { url, issued } = await listenWithOAuth();
    issued.access.add("given");
    const file = `\uFEFF${JSON.stringify([{ mcp_server_url: url, token: { access_token: "given" } }])}`;
    expect(namesOf(await inspect(remote(url), { bearerToken: load(file).value }))).toEqual(["one"]);
  });

  test.each([
    ["missing", undefined, "ENOENT"],
    ["not JSON", '[{"accessToken": canary}]', "not valid JSON"],
    ["without a URL", [wiki, { token: { accessToken: "canary" } }], "[1].mcpServerUrl"],
  ])("that is %s is refused without quoting a token", (_, content, words) => {
    const { failure } = load(content);
    expect(failure).toMatchObject({ code: "settings-invalid", message: expect.stringContaining(words) });
    expect(failure.message).not.toContain("canary");
  });
});
