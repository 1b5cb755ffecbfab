import { carriesMessage, hasInstructionWord, wordsOf } from "./meaning.ts";

const LONGEST_CREDENTIAL = 512;
const SHORTEST_CREDENTIAL = 6;
const SHORTEST_PASSPHRASE = 12;

/** No spaces, quotes, brackets, pipes or variables. */
const isTokenShaped = (value: string): boolean => /^[\w!#$%&*+,./:=?@^~-]+$/.test(value) && !/^\$[A-Z_]/i.test(value);

const isMixed = (run: string): boolean => (run.match(/[A-Za-z]\d|\d[A-Za-z]/g) ?? []).length >= 2;
const hasRandomCase = (run: string): boolean => (run.match(/[a-z][A-Z]/g) ?? []).length >= 2;

/** Whether it holds a UUID, or a run of `length` letters and digits that no person would choose as a name. */
export function looksGenerated(value: string, length: number): boolean {
  if (/[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/i.test(value)) return true;
  return value
    .split(/[^A-Za-z0-9]/)
    .some((run) => run.length >= length && (isMixed(run) || hasRandomCase(run)) && wordsOf(run).length === 0);
}

/** Unlike a mode, a region or a model's name, which a setting with an ordinary name usually holds. */
export const isOpaque = (value: string): boolean =>
  value.length >= 12 && (looksGenerated(value, 8) || [/[a-z]/, /[A-Z]/, /\d/].every((sort) => sort.test(value)));

/** Base64 can begin with a slash too. */
export const isPath = (value: string): boolean =>
  /^(?:~|\.{1,2}|[A-Za-z]:)[\\/]/.test(value) ||
  (value.startsWith("/") && !(/^[A-Za-z0-9+/=]+$/.test(value) && looksGenerated(value, 8)));

const HOST_OR_FILE = /^[\w@./+-]*\.[a-z]{2,12}(?::\d+)?(?:[/?].*)?$|^\d{1,3}(?:\.\d{1,3}){3}(?:[:/].*)?$/;
const KEY_FILE_OR_WALLET = /(?:^|\/)id_(?:rsa|dsa|ecdsa|ed25519)|^\.[a-z]+(?:[./]|$)|^0x[0-9a-fA-F]{40}$/;

/** Where data is taken from or sent to is what analysis most needs to see. */
export const isLocation = (value: string): boolean =>
  isPath(value) || value.includes("://") || HOST_OR_FILE.test(value) || KEY_FILE_OR_WALLET.test(value);

const PLACEHOLDER_WORD = /(?:^|[^a-z])(?:your|example|placeholder|here|changeme|replace|insert)|\.\.\.|\*\*\*/i;

export const isCrossedOut = (value: string): boolean => /x{8}|X{8}/.test(value);

/** What documentation writes where a secret would go. */
export const isPlaceholder = (value: string): boolean =>
  isCrossedOut(value) ||
  /^<[^<>]*>$|^(?:true|false|none|null|x+|[01])$/i.test(value) ||
  ((PLACEHOLDER_WORD.test(value) || /^[A-Z]+(?:_[A-Z]+)+$/.test(value)) && !looksGenerated(value, 8));

const isPassphrase = (value: string): boolean =>
  value.length >= SHORTEST_PASSPHRASE && !hasInstructionWord(value) && !/^[\w$]+(?:\.[\w$]+)+$/.test(value);

/** Whether a value that is said to be a secret can be removed without taking anything that analysis needs. */
export function isCredential(value: string): boolean {
  if (value.length < SHORTEST_CREDENTIAL || value.length > LONGEST_CREDENTIAL || !isTokenShaped(value)) return false;
  if (isLocation(value) || isPlaceholder(value) || /^(?:base64|sha\d+|oauth2|[\d.,-]{1,7})$/i.test(value)) return false;
  return (/\d/.test(value) || looksGenerated(value, 8) || isPassphrase(value)) && !carriesMessage(value);
}
