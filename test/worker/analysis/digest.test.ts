import { join } from "node:path";
import { expect, test } from "vitest";
import { writeRulesetDigest } from "../../../scripts/ruleset-digest.ts";
import { tempFolder, writeTree } from "../../support/files.ts";

test("cached findings are renewed when a rule changes, or code that it uses from elsewhere, and not otherwise", () => {
  const root = tempFolder();
  const digestWith = (files) => {
    writeTree(root, files);
    return writeRulesetDigest(join(root, "analysis"));
  };
  const digests = [
    {
      "analysis/rule.ts": 'import {\n  a,\n} from "../shared/near.ts";',
      "shared/near.ts": 'import { b } from "./far.ts";',
      "shared/far.ts": "1",
    },
    { "shared/unused.ts": "1" },
    { "shared/far.ts": "2" },
    { "analysis/other-rule.ts": "1" },
  ].map(digestWith);
  expect(digests.map((digest) => digests.indexOf(digest))).toEqual([0, 0, 2, 3]);
});
