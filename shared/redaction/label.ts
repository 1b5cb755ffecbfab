import { findTokens } from "./formats.ts";
import { replaceSpans } from "./span.ts";
import { embeddedUrlSpans, isUrl, urlSpans } from "./url.ts";

/** For names and paths. They identify an installation, so the result depends on nothing but the text. */
export const redactLabel = (text: string): string =>
  replaceSpans(text, isUrl(text) ? urlSpans(text) : [...embeddedUrlSpans(text), ...findTokens(text)]);
