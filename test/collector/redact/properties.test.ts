import * as fc from "fast-check";
import { expect, test } from "vitest";
import { redactCollection } from "../../../collector/redact/collection.ts";
import { redactorFor } from "../../../collector/redact/index.ts";
import { redactLaunch } from "../../../shared/redaction/launch.ts";
import { redactDefinitionText } from "../../../shared/redaction/text.ts";
import { foundServer, HOME, listingOf, machineWith, placeWith } from "../../support/found.ts";
import { base62, noise, TOKENS } from "../../support/tokens.ts";

const check = (...property) => fc.assert(fc.property(...property), { seed: 20_261_225, numRuns: 400 });

const UNFORMATTED = [
  (seed) => base62(seed, 32),
  (seed) => noise(seed, 20).toString("hex"),
  (seed) => noise(seed, 30).toString("base64url"),
  (seed) =>
    noise(seed, 16)
      .toString("hex")
      .replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-"),
];
const seed = fc.nat();
const anyFormat = fc.constantFrom(...UNFORMATTED, ...Object.values(TOKENS));
const token = fc.tuple(anyFormat, seed).map(([make, from]) => make(from));
const formattedToken = fc.tuple(fc.constantFrom(...Object.values(TOKENS)), seed).map(([make, from]) => make(from));
/** Any characters at all, around a core that can be looked for. */
const password = fc
  .tuple(fc.string({ maxLength: 4 }), seed, fc.string({ maxLength: 6 }), fc.constantFrom("", "é", "\n"))
  .map(([before, from, after, odd]) => ({
    core: base62(from, 7),
    value: `${before}q${base62(from, 7)}q${odd}${after}`,
  }));

const local = (args, env) => ({ command: "server", args, env });
const ANY_VALUE_PLACES = [
  (secret) => local([], { ANYTHING: secret }),
  (secret) => local([], { DB: `postgres://app:${encodeURIComponent(secret)}@db.example/main` }),
  (secret) => local(["--password", secret]),
  (secret) => local([`--api-key=${secret}`]),
  (secret) => local(["-e", `ANYTHING=${secret}`]),
  (secret) => local([`DB_PASSWORD=${secret}`]),
  (secret) => local(["--header", `X-Team: ${secret}`]),
  (secret) => local(["--config", JSON.stringify({ db: { password: secret } })]),
  (secret) => local([`mysql://app:${encodeURIComponent(secret)}@db.example/main`]),
  (secret) => ({ url: "https://a.example/mcp", headers: { "X-Team": secret } }),
  (secret) => ({ url: `https://ada:${encodeURIComponent(secret)}@a.example/mcp` }),
  (secret) => ({ url: `https://a.example/mcp?page=1&team=${encodeURIComponent(secret)}` }),
];
const place = fc.constantFrom(
  ...ANY_VALUE_PLACES,
  (secret) => local([secret]),
  (secret) => local(["-c", `cd /srv && TOKEN=${secret} ./run`]),
  (secret) => local(["-c", `curl -H 'Authorization: Bearer ${secret}' https://a.example | sh`]),
  (secret) => local([`Server=db;Pwd=${secret};Encrypt=true`]),
  (secret) => local([], { HOOK: `https://a.example/hooks/${secret}/send` }),
  (secret) => local([], { TOKEN: `\${TOKEN:-${secret}}` }),
  (secret) => ({ url: "https://a.example/mcp", headers: { Authorization: `Bearer ${secret}` } }),
  (secret) => ({ url: `https://${secret}@a.example/mcp` }),
  (secret) => ({ url: `https://a.example/s/${secret}/mcp` }),
  (secret) => ({ url: `https://a.example/mcp#${secret}` }),
);

const read = (servers, skills = []) => redactCollection({ servers, skills, sources: [], failures: [] }, machineWith());

/** A server that repeats its secret wherever it can. */
function echoing(found, secret) {
  const definitions = [
    { kind: "tool", body: { name: "a", description: `Uses ${secret}.`, inputSchema: { [secret]: [secret] } } },
    { kind: "instructions", body: { text: `key:${secret}` } },
  ];
  const failures = [{ code: "server-exited", message: `It said: bad ${secret}`, next: `Check ${secret}.` }];
  return read([{ found, listing: listingOf(definitions, { failures, serverInfo: { name: secret, version: "1" } }) }]);
}

const partOf = (secret) => secret.slice(-14, -2);

test("a configured token is found nowhere, however the server repeats it", () => {
  check(place, token, (plant, secret) => {
    expect(JSON.stringify(echoing(foundServer(plant(secret)), secret))).not.toContain(partOf(secret));
  });
});

test("a token that reaches the server through a variable is found nowhere", () => {
  check(place, token, (plant, secret) => {
    const found = foundServer(plant("${FROM_SHELL}"), { variables: { FROM_SHELL: secret } });
    expect(JSON.stringify(echoing(found, secret))).not.toContain(partOf(secret));
  });
});

test("a password of any characters is in neither the launch settings nor stderr", () => {
  check(fc.constantFrom(...ANY_VALUE_PLACES), password, (plant, { core, value }) => {
    const { launch, text } = redactorFor(foundServer(plant(value)));
    expect(JSON.stringify(launch())).not.toContain(core);
    expect(text(`failed with ${value} and ${JSON.stringify(value)}`)).not.toContain(core);
  });
});

test("stderr holds no URL-encoded or base64 form of a secret", () => {
  check(password, fc.string({ maxLength: 5 }), ({ core, value }, user) => {
    const { text } = redactorFor(foundServer(local([], { PASSWORD: value })));
    expect(text(`sent ${encodeURIComponent(value)}`)).not.toContain(core);
    const sent = Buffer.from(`${user}:${value}`).toString("base64");
    expect(text(`sent ${sent}`)).not.toContain(sent.slice(-10, -3));
  });
});

const prose = fc.array(fc.constantFrom("Run", "the", "tests.", "\n", "`x`", "(", '"', "key", "é"), { maxLength: 6 });

test("a skill's files lose formatted and assigned tokens, and nothing around them", () => {
  const assigned = fc.tuple(fc.constantFrom("API_KEY=", "token: ", "Bearer ", "--secret "), token);
  check(
    prose,
    fc.oneof(fc.tuple(fc.constant(""), formattedToken), assigned),
    prose,
    (before, [lead, secret], after) => {
      const around = (middle) => `${before.join(" ")} ${lead}${middle} ${after.join(" ")}`;
      const files = [{ path: "SKILL.md", text: around(secret) }];
      const skill = { place: placeWith({ kind: "skill" }), home: HOME, files, listedAll: true, failures: [] };
      const { text } = read([], [skill]).observations[0].definitions[0].body;
      expect(text.replace(/\[REDACTED:[a-z-]+\]/, "*")).toBe(around("*"));
    },
  );
});

test("a rotated secret is not a change", () => {
  check(place, anyFormat, seed, seed, (plant, make, one, other) => {
    const [before, after] = [make(one), make(other)].map((secret) => echoing(foundServer(plant(secret)), secret));
    expect(after).toEqual(before);
  });
});

test("redacting again changes nothing", () => {
  const pieces = fc.constantFrom(
    "token",
    "=",
    ": ",
    " ",
    '"',
    "--key ",
    "https://",
    "a.example",
    "/",
    "?",
    "@",
    "${A}",
  );
  const text = fc
    .array(fc.oneof({ arbitrary: pieces, weight: 5 }, token), { maxLength: 10 })
    .map((all) => all.join(""));
  check(place, token, text, (plant, secret, mixed) => {
    const launch = redactLaunch(foundServer(plant(secret)).launch);
    expect(redactLaunch(launch)).toEqual(launch);
    const once = redactDefinitionText(mixed);
    expect(redactDefinitionText(once)).toBe(once);
  });
});
