// @ts-check
// Runs PDF.js in a thread that pdf.ts can stop. It is JavaScript because Node 20 starts no thread from TypeScript.
import { parentPort, workerData } from "node:worker_threads";
import { getResolvedPDFJS } from "unpdf";

/** @typedef {{ text: string, asides: string, attachments: { filename: string, content: Uint8Array }[] }} PdfContent */
/** @typedef {PdfContent | { error: string }} PdfAnswer */

/** Wherever the build has put this file. */
export const THREAD_URL = import.meta.url;

/** @typedef {Awaited<ReturnType<typeof import("unpdf").getDocumentProxy>>} Pdf */
/** @typedef {Awaited<ReturnType<Pdf["getPage"]>>} Page */

const OPTIONS = { useSystemFonts: false, disableFontFace: true, isEvalSupported: false, useWasm: false, verbosity: 0 };
/** A gap between glyphs, in thousandths of the font's size, from which it is a space. */
const WORD_GAP = 150;

/** @param {Page} page */
async function shownText(page) {
  const { items } = await page.getTextContent();
  return items.map((item) => ("str" in item ? item.str + (item.hasEOL ? "\n" : "") : "")).join("");
}

/**
 * PDF.js leaves out of a page's text whatever lies beyond its edge, which other readers give to an agent.
 * This has all of it, with rougher spacing.
 * @param {Page} page
 */
async function drawnText(page) {
  const { OPS, AnnotationMode } = await getResolvedPDFJS();
  const { fnArray, argsArray } = await page.getOperatorList({ annotationMode: AnnotationMode.DISABLE });
  /** @param {number | { unicode: string }} glyph */
  const written = (glyph) => (typeof glyph === "number" ? (glyph < -WORD_GAP ? " " : "") : glyph.unicode);
  const moves = [OPS.moveText, OPS.setLeadingMoveText, OPS.setTextMatrix, OPS.nextLine, OPS.endText];
  return fnArray
    .map((operator, index) => {
      if (operator === OPS.showText) return argsArray[index][0].map(written).join("");
      return moves.includes(operator) ? " " : "";
    })
    .join("")
    .replace(/ +/g, " ");
}

/** @param {string} text */
const lettersIn = (text) => text.replace(/\P{L}/gu, "").length;

/**
 * `text` is that of the pages. `asides` are the title, comments, links and filled-in fields.
 * @param {Uint8Array} data
 * @returns {Promise<PdfContent>}
 */
async function contentOf(data) {
  const { getDocument } = await getResolvedPDFJS();
  // Without `stopAtErrors`, a part that cannot be read is passed over in silence. With it, pictures cannot be skipped.
  const strict = getDocument({ ...OPTIONS, data: data.slice(), stopAtErrors: true });
  const withoutPictures = getDocument({ ...OPTIONS, data, maxImageSize: 0 });
  try {
    const [pdf, drawing] = await Promise.all([strict.promise, withoutPictures.promise]);
    const { Title, Subject, Keywords } = /** @type {Record<string, unknown>} */ ((await pdf.getMetadata()).info);
    const asides = [Title, Subject, Keywords];
    const attachments = Object.values((await pdf.getAttachments()) ?? {});
    const pages = [];
    for (let number = 1; number <= pdf.numPages; number++) {
      const [page, drawnPage] = [await pdf.getPage(number), await drawing.getPage(number)];
      const [shown, drawn] = [await shownText(page), await drawnText(drawnPage)];
      pages.push(lettersIn(drawn) > lettersIn(shown) ? drawn : shown);
      for (const { contentsObj, unsafeUrl, fieldValue, file } of await page.getAnnotations()) {
        asides.push(contentsObj?.str, unsafeUrl, fieldValue);
        if (file) attachments.push(file);
      }
      drawnPage.cleanup();
    }
    const said = new Set(asides.filter((each) => typeof each === "string" && each !== ""));
    return { text: pages.join("\n\n"), asides: [...said].join("\n"), attachments };
  } finally {
    await Promise.all([strict.destroy(), withoutPictures.destroy()]);
  }
}

if (workerData === THREAD_URL) {
  // PDF.js uses this to shorten a buffer, and Node has it only from version 21.
  if (!("transferToFixedLength" in ArrayBuffer.prototype)) {
    Object.defineProperty(ArrayBuffer.prototype, "transferToFixedLength", {
      /** @this {ArrayBuffer} @param {number} length */
      value(length) {
        return this.slice(0, length);
      },
    });
  }
  parentPort?.on("message", async (data) => {
    parentPort?.postMessage(await contentOf(data).catch((error) => ({ error: String(error?.name) })));
  });
}
