// What a user waits for most often, against a Node that does nothing.
import assert from "node:assert/strict";
import { megabytes } from "../measure.ts";
import { makeHome } from "./home.ts";
import { DEFWATCH, inTurn, runNode, runWatched } from "./processes.ts";
import { row } from "./row.ts";

// Enough to outlast a slow spell of a shared machine.
const ROUNDS = 61;
const SCAN = [DEFWATCH, "scan", "--no-connect"];

export async function startRows(folder) {
  const machine = makeHome(folder, { servers: 20, skills: 100 });
  assert.match(runNode(machine, SCAN).stdout, /100 skills.* 20 servers/);
  const [node, help, rescan] = await inTurn(
    ROUNDS,
    [["-e", "0"], [DEFWATCH, "--help"], SCAN].map((args) => () => runNode(machine, args)),
  );
  const { memory } = runWatched(machine, SCAN);
  return [
    row("`--help`, against `node -e 0`", help, node, { most: 3 }),
    row("Unchanged rescan, against `node -e 0`", rescan, node, {
      most: 10,
      memory: megabytes(memory),
      memoryTarget: "under 150 MB",
      fits: memory < 150e6,
    }),
  ];
}
