import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { onTestFinished } from "vitest";

/** Until the test ends or the result is called, a write of any bytes below `folder` leaves an empty file and fails. */
export function fillDisk(folder) {
  const { writeFileSync } = fs;
  const use = (write) => {
    fs.writeFileSync = write;
    syncBuiltinESMExports();
  };
  use((path, data, options) => {
    const isFull = String(path).startsWith(folder) && data.length > 0;
    writeFileSync(path, isFull ? "" : data, options);
    if (isFull) throw Object.assign(new Error("ENOSPC: no space left on device, write"), { code: "ENOSPC" });
  });
  const free = () => use(writeFileSync);
  onTestFinished(free);
  return free;
}
