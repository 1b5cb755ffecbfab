import { measureJson } from "../shared/measure-json.ts";

/** A parsed value costs up to 30 times its text, so a size limit alone lets `[{},{},…]` use up the memory. */
export const MOST_JSON_VALUES = 1_000_000;

export const hasMoreValuesThan = (text: string, most: number, { onlyContainers = false } = {}): boolean =>
  text.length > most && measureJson(text)[onlyContainers ? "containers" : "values"] > most;
