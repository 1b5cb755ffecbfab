// Analysis of tools that neither scanner has seen, in this process.
import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { bundle } from "../../../scripts/bundle.ts";
import { ordinaryServer } from "../../support/ordinary.ts";
import { timed } from "../measure.ts";
import { upTo } from "./home.ts";
import { inTurn } from "./processes.ts";
import { row } from "./row.ts";

const [SERVERS, ROUNDS] = [100, 7];

function unseenServers(round) {
  return upTo(SERVERS, (index) => ordinaryServer(round * SERVERS + index)).map(({ name, definitions }) => ({
    server: name,
    tools: definitions.filter(({ kind }) => kind === "tool").map(({ body }) => body),
  }));
}

/** No two scanners are given the same tools, since two of them share this process's copy of defwatch. */
function roundsOf(scanner, index) {
  let round = index * ROUNDS;
  return async () => {
    const servers = unseenServers(round++);
    const before = process.cpuUsage();
    const { milliseconds } = await timed(async () => {
      for (const server of servers) assert.equal((await scanner.server(server)).failed, false);
    });
    const { user, system } = process.cpuUsage(before);
    return { elapsed: milliseconds, cpu: (user + system) / 1000 };
  };
}

/** As it is shipped: run from source, it would pay for tsx on each dynamic import and each closure. */
async function builtScanners(folder) {
  const outfile = join(folder, "scanners.mjs");
  symlinkSync(resolve("node_modules"), join(folder, "node_modules"));
  await bundle("test/bench/scanners.ts", { file: outfile }, { external: ["libsql", "@aimarket/warden"] });
  return import(pathToFileURL(outfile).href);
}

export async function analysisRows(folder) {
  const { openDefwatch, openWarden } = await builtScanners(folder);
  const [defwatch, warden] = [await openDefwatch(), openWarden()];
  const scanners = [defwatch.withoutHttp, defwatch, warden];
  const [called, routed, theirs] = await inTurn(ROUNDS, scanners.map(roundsOf));
  await defwatch.close();
  return [
    row(`Uncached analysis of 2,000 tools as a function, against ${warden.name}`, called, theirs, { most: 1 }),
    row("The same through `POST /v1/analyze`", routed, theirs, { most: 1 }),
  ];
}
