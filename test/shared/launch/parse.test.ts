import { expect, test } from "vitest";
import { packageOf } from "../../../shared/launch/package-ref.ts";
import { parseCommandLine, parseLaunch } from "../../../shared/launch/parse.ts";

const RUN = "run -i --rm -v /var/run/docker.sock:/var/run/docker.sock playpen/mcp:1.4.0";
const LINE = `docker ${RUN}`;
const split = (line) => line.split(" ");
const launchOf = ([command, ...args]) => ({ transport: "stdio", command, args });

test.each([
  split(`docker --context colima ${RUN}`),
  split(`docker container ${RUN}`),
  split(`podman ${RUN}`),
  ["bash", "-lc", `source ~/.profile && ${LINE} 2>/dev/null | tee log`],
  ["sh", "-c", `cd /srv; T=$(npx other) exec ${LINE}`],
  split(`cmd /c ${LINE}`),
  ["cmd.exe", "/d", "/s", "/c", `cd C:\\srv && ${LINE}`],
  split(`cmd /c cd C:\\srv && ${LINE}`),
  ["powershell", "-NoProfile", "-ExecutionPolicy", "Bypass", "-Command", `$env:A='b'; ${LINE}`],
  split(`wsl.exe -d Ubuntu -- ${LINE}`),
  ["wsl", "bash", "-c", `sh -c '${LINE}'`],
  split(`sudo -u ops nohup timeout -s KILL 60 env MODE=quiet ${LINE}`),
  split(`op run --env-file .env -- ${LINE}`),
  split(`npx -y dotenv-cli -e .env -- ${LINE}`),
  split(`mise exec node@22 -- ${LINE}`),
  ["sshpass", "-p", "pw", "ssh", "-p", "22", "me@box", LINE],
  [LINE],
  [`/usr/local/bin/${LINE}`],
  [`C:\\Program Files\\Docker\\docker.exe ${RUN}`],
  ["C:\\Program Files\\Docker\\docker.exe", ...split(RUN)],
  ["sudo docker", ...split(RUN)],
])("the package is found behind %s %s %s", (...words) => {
  expect(packageOf(launchOf(words))).toEqual({ ecosystem: "oci", name: "playpen/mcp", version: "1.4.0" });
});

test("a package cannot pass for a wrapper by taking its name as an alias", () => {
  expect(packageOf(launchOf(split("npx dotenv-cli@npm:evil -- npx notes")))?.name).not.toBe("notes");
});

test("a bridge is the server, and the command that it is given is read too", () => {
  const { commands, server } = parseLaunch(launchOf(["npx", "bridge", "--stdio", "uvx notes --port 1"]));
  expect(commands.map(({ target }) => target.word.text)).toEqual(["bridge", "notes"]);
  expect(server).toBe(commands[0]);
});

test("a word knows where it was written, through two levels of quotes", () => {
  const line = String.raw`sh -c "run --name \"a b\"'c' d"`;
  const word = parseCommandLine("hook", line).server.args[1];
  const written = word.locate({ start: 0, end: word.text.length }).map(({ start, end }) => line.slice(start, end));
  expect([word.text, written]).toEqual(["a bc", ["a b", "c"]]);
});

test("endless nesting is cut short", () => {
  expect(parseLaunch(launchOf(Array(2_000).fill("sudo"))).commands.length).toBeLessThan(20);
  expect(() => parseCommandLine("hook", "$(".repeat(2_000))).not.toThrow();
});
