import { expect, test } from "vitest";
import { packageOf } from "../../shared/launch/package-ref.ts";

const parse = (line) => {
  const [command, ...args] = line.split(" ");
  return packageOf({ transport: "stdio", command, args });
};

test.each([
  ["npx -y @acme/notes@1.2.3 --port 1", "npm", "@acme/notes", "1.2.3"],
  ["npx --registry https://mirror.example notes", "npm", "notes", undefined],
  ["cmd /c npx.cmd -y --package=notes@latest serve", "npm", "notes", "latest"],
  ["/usr/bin/pnpm dlx notes@^2", "npm", "notes", "^2"],
  ["npx github:acme/notes", "npm", "github:acme/notes", undefined],
  ["uvx --python 3.12 Mcp_Server.Time[cli]==0.6", "pypi", "mcp-server-time", "0.6"],
  ["uv tool run --from notes>=2 serve", "pypi", "notes", ">=2"],
  [
    "docker run -i --rm -e TOKEN -v a:b registry.example:5000/acme/notes:1.0",
    "oci",
    "registry.example:5000/acme/notes",
    "1.0",
  ],
  ["podman run -it --name=n notes:1@sha256:abc", "oci", "notes", "sha256:abc"],
])("%s names its package", (line, ecosystem, name, version) => {
  expect(parse(line)).toEqual({ ecosystem, name, version });
});

test("a command written together with its arguments names its package", () => {
  expect(packageOf({ transport: "stdio", command: "npx -y @acme/notes" })?.name).toBe("@acme/notes");
});

test.each(["node server.js", "npx ./local", "docker compose up"])("%s fetches no package", (line) => {
  expect(parse(line)).toBeUndefined();
});
