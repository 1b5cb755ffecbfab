import { isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import type { SkillFile } from "../../../shared/definition.ts";
import { type Failure, fail, failure, ok, type Result } from "../../../shared/failure.ts";
import { type OpenFile, withFile } from "../disk.ts";
import { decodeText, encodingOf } from "../formats/text.ts";
import { DISCOVERY_LIMITS, inMib, overLimit } from "../limits.ts";

/** Bytes that one skill may still use. */
export type Allowance = { text: number; all: number };

export type Content = { file: SkillFile; unchecked?: Failure };

const { skillTextFileBytes, skillTextBytes, skillBytes } = DISCOVERY_LIMITS;

export const fullAllowance = (): Allowance => ({ text: skillTextBytes, all: skillBytes });

const TEXT_NAME =
  /\.(md|mdx|mdc|markdown|txt|rst|json|ya?ml|toml|xml|html?|csv|py|[cm]?[jt]sx?|sh|bash|zsh|ps1|psm1|bat|cmd|vbs|rb|pl|php|lua)$/i;
const CODE_NAME = /\.(exe|dll|so|dylib|node|wasm|py[cod]|class|jar|whl|msi|scpt|pkl|pickle)$/i;
/** ELF, PE, Mach-O, Java and WebAssembly, as the first bytes in hex. */
const CODE_START = /^(7f454c46|4d5a|feedfac[ef]|c[ef]faedfe|cafebabe|0061736d)/;
/** Images, fonts, PDF and zip or gzip containers. */
const DATA_START = /^(89504e47|ffd8ff|47494638|52494646|25504446|504b0304|1f8b|774f46|4f54544f|0001000000|00000100)/;

/** One stray byte must not get instructions or a script past analysis, so only what is plainly not text is binary. */
function isText(name: string, head: Buffer): boolean {
  const start = head.toString("hex", 0, 5);
  if (TEXT_NAME.test(name) || start.startsWith("2321") || encodingOf(head) !== "utf-8") return true;
  if (!head.includes(0) && isUtf8(head)) return true;
  if (CODE_START.test(start) || DATA_START.test(start) || CODE_NAME.test(name)) return false;
  const sample = head.subarray(0, 8192);
  return sample.filter((byte) => byte < 9 || (byte > 13 && byte < 27)).length <= 1 + sample.length / 100;
}

const notAnalysable = (name: string): Failure =>
  failure(
    "content-not-analysable",
    `${name} is compiled code. It is watched for changes, but what it does was not checked.`,
    "Use the skill only if you trust its publisher, or remove the file.",
  );

function contentOf(name: string, { bytes, mode, read }: OpenFile, allowance: Allowance): Result<Content> {
  if (bytes > allowance.all)
    return fail(overLimit(`${name} takes the skill over the limit of ${inMib(skillBytes)}, so it was not read.`));
  allowance.all -= bytes;
  const head = read(Math.min(bytes, skillTextFileBytes));
  const hasText = isText(name, head);
  if (hasText && bytes <= Math.min(skillTextFileBytes, allowance.text)) {
    allowance.text -= bytes;
    return ok({ file: { path: name, text: decodeText(head) ?? head.toString() } });
  }

  const hash = createHash("sha256").update(head);
  for (let left = bytes - head.length; left > 0; left -= skillTextFileBytes)
    hash.update(read(Math.min(left, skillTextFileBytes)));
  const start = head.toString("hex", 0, 5);
  // Drives that Windows shares mark every file as a program, pictures too.
  const isMarked = (mode & 0o111) !== 0 && !DATA_START.test(start) && !/\.\w+$/.test(name);
  const executable = !hasText && (CODE_START.test(start) || CODE_NAME.test(name) || isMarked);
  const file = { path: name, binary: { sha256: hash.digest("hex"), bytes, executable } };
  if (!hasText) return ok({ file, unchecked: executable ? notAnalysable(name) : undefined });
  const limit =
    bytes > skillTextFileBytes
      ? `${inMib(skillTextFileBytes)} for one text file`
      : `${inMib(skillTextBytes)} for a skill's text`;
  return ok({
    file,
    unchecked: overLimit(`${name} is over the limit of ${limit}. It is watched for changes, but was not analysed.`),
  });
}

/** `name` is the file's path in its skill. */
export const readContent = (path: string, name: string, allowance: Allowance): Result<Content> =>
  withFile(path, name, (file) => contentOf(name, file, allowance));
