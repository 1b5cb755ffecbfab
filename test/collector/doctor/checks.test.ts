import { expect, test } from "vitest";
import { doctor } from "../../../collector/cli/actions/doctor.ts";
import { thisMachine } from "../../../collector/machine/machine.ts";
import { listen } from "../../fixtures/servers/http.mjs";
import { testMachine } from "../../support/cli.ts";
import { manage } from "../../support/laptops.ts";

/** As the collector alone, which has no built-in worker. */
async function checkupOf({ home, project, state, env }) {
  const machine = { ...thisMachine(), home, cwd: project, env, systemRoot: env.DEFWATCH_SYSTEM_ROOT };
  const printed = [];
  await doctor({ machine, stateFolder: state, print: (value) => printed.push(value) }, {});
  return printed[0];
}

test("doctor finds the damaged device file that would stop every push", async () => {
  const { state } = await checkupOf(testMachine({ "state/device.json": "{" }));
  expect(state.failure.code).toBe("state-damaged");
});

test("before the first push, doctor checks the worker in the admin's file and spends no key", async () => {
  const worker = await listen((_request, response) => response.end('{"version": "1"}'));
  const machine = testMachine();
  manage(machine, { worker: worker.url, key: "dwk_made-up" });
  expect((await checkupOf(machine)).status).toBe("ok");
  expect(worker.requests.map(({ url }) => url)).toEqual(["/healthz"]);
});
