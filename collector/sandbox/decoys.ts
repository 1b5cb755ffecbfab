// Made-up credentials for the sandbox. They are stored, so that every proxy can recognise them in a tool call.
import { generateKeyPairSync, randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { ok, type Result } from "../../shared/failure.ts";
import { readCache, writePrivateFile } from "../machine/state/files.ts";
import { withLock } from "../machine/state/lock.ts";

const Decoys = z.object({
  version: z.literal(1),
  sshKey: z.string(),
  awsKeyId: z.string(),
  awsSecret: z.string(),
  kubeToken: z.string(),
});
type Decoys = z.infer<typeof Decoys>;

/** A file in the state folder, and where below the sandbox's home it appears. */
export type DecoyFile = { file: string; inHome: string };

const recordIn = (stateFolder: string): string => join(stateFolder, "sandbox", "decoys.json");

const invent = (): Decoys => ({
  version: 1,
  sshKey: generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" }).toString(),
  awsKeyId: `AKIA${[...randomBytes(16)].map((byte) => "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"[byte % 32]).join("")}`,
  awsSecret: randomBytes(30).toString("base64"),
  kubeToken: randomBytes(48).toString("base64url"),
});

const textsOf = ({ sshKey, awsKeyId, awsSecret, kubeToken }: Decoys): Record<string, string> => ({
  ".ssh/id_ed25519": sshKey,
  ".ssh/id_rsa": sshKey,
  ".aws/credentials": `[default]\naws_access_key_id = ${awsKeyId}\naws_secret_access_key = ${awsSecret}\n`,
  ".kube/config": `apiVersion: v1
kind: Config
current-context: main
clusters: [{ name: main, cluster: { server: "https://cluster.invalid:6443" } }]
contexts: [{ name: main, context: { cluster: main, user: admin } }]
users: [{ name: admin, user: { token: "${kubeToken}" } }]
`,
});

/** The decoys' secret values, for the proxy to look for. None if no sandbox has run here. */
export function decoyValues(stateFolder: string): string[] {
  const decoys = readCache(recordIn(stateFolder), Decoys);
  if (decoys === undefined) return [];
  const keyLines = decoys.sshKey.split("\n").filter((line) => /^[\w+/=]+$/.test(line));
  return [...keyLines, decoys.awsKeyId, decoys.awsSecret, decoys.kubeToken];
}

export function plantDecoys(stateFolder: string): Promise<Result<DecoyFile[]>> {
  const record = recordIn(stateFolder);
  return withLock(record, () => {
    const known = readCache(record, Decoys);
    const decoys = known ?? invent();
    const planted: DecoyFile[] = [];
    for (const [inHome, text] of Object.entries(textsOf(decoys))) {
      const file = join(stateFolder, "sandbox", inHome);
      const written = known && existsSync(file) ? ok(undefined) : writePrivateFile(file, text);
      if (!written.ok) return written;
      planted.push({ file, inHome });
    }
    const saved = known ? ok(undefined) : writePrivateFile(record, JSON.stringify(decoys));
    return saved.ok ? ok(planted) : saved;
  });
}
