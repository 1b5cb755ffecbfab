/**
 * A case-insensitive pattern written over several lines and from other patterns. Line breaks and the indentation after
 * them are dropped. Every repetition must be bounded, or unable to start again inside itself, so that time stays linear.
 */
export const re = (source: TemplateStringsArray, ...parts: RegExp[]): RegExp =>
  new RegExp(String.raw(source, ...parts.map((part) => `(?:${part.source})`)).replace(/\n */g, ""), "i");
