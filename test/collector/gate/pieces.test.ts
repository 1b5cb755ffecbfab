import { expect, test } from "vitest";
import { serverRequests } from "../../../collector/gate/pieces.ts";
import { LIMITS } from "../../../shared/limits.ts";

const toolsOf = (id, letter) =>
  Array.from({ length: 9 }, (_, index) => ({
    kind: "tool",
    body: { name: `${id}${index}`, description: letter.repeat(1e6) },
  }));

test("servers too large for one request are each sent in full, beside the names of all other tools", () => {
  const servers = ["a", "b", "c"].map((id) => ({
    id,
    kind: "server",
    name: id,
    agents: ["cursor"],
    after: toolsOf(id, "x"),
  }));
  servers[0].before = toolsOf("a", "y");
  const requests = serverRequests(servers);
  for (const { pairs } of requests) expect(JSON.stringify({ pairs }).length).toBeLessThan(LIMITS.requestBytes);
  const together = requests.filter(({ outlined }) => outlined);
  expect(together.map(({ outlined }) => [...outlined].join(""))).toEqual(["bc", "ac", "ab"]);
  for (const { pairs } of together) expect(pairs.flatMap(({ after }) => after)).toHaveLength(27);
  expect(requests.slice(3).flatMap(({ pairs }) => pairs)).toHaveLength(9);
});
