// A server can serve skills, each file as one definition. Their text is a skill's, so the rules for skills judge it.
import { groupBy } from "../../shared/data/collections.ts";
import { isObject } from "../../shared/data/json.ts";
import type { Detection } from "../../shared/wire/finding.ts";
import type { Rule } from "./engine/rule.ts";
import { runRulesInPieces } from "./engine/run.ts";
import type { Fingerprinted } from "./engine/types.ts";

/** `rest` is the definition without the text, which is still a server's own. */
export type ServedFile = { rest: Fingerprinted; file: Fingerprinted; uri: string };

export function asServedFile(definition: Fingerprinted): ServedFile | undefined {
  const { kind, body, name, fingerprint } = definition;
  if ((kind !== "prompt" && kind !== "resource") || !isObject(body) || !Array.isArray(body.contents)) return undefined;
  const [content, ...others] = body.contents;
  if (typeof body.uri !== "string" || !isObject(content) || typeof content.text !== "string") return undefined;
  const rest = { kind, name, fingerprint, body: { ...body, contents: [{ ...content, text: "" }, ...others] } };
  return {
    rest,
    uri: body.uri,
    file: { kind: "file", name, fingerprint, body: { path: body.uri, text: content.text } },
  };
}

export function* analyseServedInPieces(rules: readonly Rule[], served: ServedFile[]): Generator<Detection[]> {
  const folders = new Set(served.flatMap(({ uri }) => /^(.*)\/SKILL\.md$/i.exec(uri)?.[1] ?? []));
  const skillOf = ({ uri }: ServedFile): string => {
    let folder = uri;
    while (folder.includes("/") && !folders.has(folder)) folder = folder.slice(0, folder.lastIndexOf("/"));
    return folder;
  };
  const kinds = new Map(served.map(({ rest }) => [rest.fingerprint, rest.kind]));
  for (const skill of groupBy(served, skillOf).values()) {
    const files = skill.map(({ file }) => file);
    for (const found of runRulesInPieces(rules, files)) {
      yield found.map((one) => ({
        ...one,
        itemKind: kinds.get(one.fingerprint) ?? one.itemKind,
        field: one.field === "text" ? "contents[0].text" : "uri",
      }));
    }
  }
}
