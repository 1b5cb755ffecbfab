import { analyseAgent, analyseUnit } from "../../worker/analysis/index.ts";
import { contentOf } from "../../worker/history/fingerprint/manifest.ts";

const ROUNDS = 5;
const SERVERS_A_REQUEST = 50;

/** CPU time, of every thread, so that other work on the machine matters less. */
export async function secondsOf(work) {
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1e6;
}

const unitOf = ({ tools }) =>
  contentOf(
    "server",
    tools.map((body) => ({ kind: "tool", body })),
  );

/** The contenders take turns, and each round reads fresh objects, so no result is remembered. */
export async function measureThroughput(rows, defwatch, warden) {
  if (rows.length === 0) return;
  const units = await Promise.all(rows.map(unitOf));
  const contenders = {
    [`${warden.name}, as a library`]: () => async () => {
      for (const row of rows) await warden.server(row);
    },
    "defwatch, as a library": () => {
      const fresh = JSON.parse(JSON.stringify(units));
      return () => {
        for (const { definitions } of fresh) {
          analyseUnit({ kind: "server", definitions });
          analyseAgent([{ name: "server", definitions }]);
        }
      };
    },
    [`defwatch, POST /v1/analyze, ${SERVERS_A_REQUEST} servers a request`]: () => async () => {
      for (let at = 0; at < rows.length; at += SERVERS_A_REQUEST)
        await defwatch.servers(rows.slice(at, at + SERVERS_A_REQUEST));
    },
  };
  const times = Object.values(contenders).map(() => []);
  for (let round = 0; round < ROUNDS; round += 1) {
    for (const [index, prepare] of Object.values(contenders).entries()) times[index].push(await secondsOf(prepare()));
  }
  const tools = rows.reduce((sum, row) => sum + row.tools.length, 0);
  const rates = times.map((seconds) => tools / seconds.sort((a, b) => a - b)[ROUNDS >> 1]);
  console.log(`\nThroughput on ${tools} tools: the median of ${ROUNDS} rounds, by CPU time`);
  console.table(
    Object.fromEntries(
      Object.keys(contenders).map((name, index) => [
        name,
        { "tools a second": Math.round(rates[index]), "times WARDEN's": Number((rates[index] / rates[0]).toFixed(2)) },
      ]),
    ),
  );
}
