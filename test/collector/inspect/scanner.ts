// A process that only inspects the connection in its argument, and prints the listing. Tests signal and bundle it.
import { inspectServer } from "../../../collector/inspect/index.ts";
import { thisMachine } from "../../../collector/machine/machine.ts";
import { createNetwork } from "../../../collector/machine/network/index.ts";

const machine = thisMachine();
const network = createNetwork({ env: machine.env });
const listing = await inspectServer(JSON.parse(process.argv[2]), { machine, network, timeoutSeconds: 90 });
await network.close();
console.log(JSON.stringify(listing));
