// Archives and documents, as small as their formats allow.
import { createHash } from "node:crypto";
import { zipSync } from "fflate";
import { packTar } from "modern-tar";

export const sha256Of = (bytes) => createHash("sha256").update(bytes).digest("hex");

export const zip = (files) =>
  Buffer.from(zipSync(Object.fromEntries(Object.entries(files).map(([path, each]) => [path, Buffer.from(each)]))));

export async function tar(files) {
  const entries = Object.entries(files).map(([name, each]) => ({
    header: { name, size: Buffer.byteLength(each) },
    body: each,
  }));
  return Buffer.from(await packTar(entries));
}

/** The text is cut into two runs inside a word, as Word does. */
export const docx = (text, more = {}) =>
  zip({
    "[Content_Types].xml": "<Types/>",
    "word/document.xml": `<w:document><w:p><w:r><w:t>${text.slice(0, 3)}</w:t></w:r>\n <w:r><w:t>${text.slice(3)}</w:t></w:r></w:p></w:document>`,
    ...more,
  });

/** One page, with `text` on one line that starts `left` points from the edge. */
export function pdf(text, { left = 20, trailer = "" } = {}) {
  const content = `BT /F1 8 Tf ${left} 700 Td (${text}) Tj ET`;
  const objects = [
    "<</Type/Catalog/Pages 2 0 R>>",
    "<</Type/Pages/Kids[3 0 R]/Count 1>>",
    "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R/Resources<</Font<</F1 5 0 R>>>>>>",
    `<</Length ${content.length}>>\nstream\n${content}\nendstream`,
    "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
  ];
  const body = objects.map((object, index) => `${index + 1} 0 obj\n${object}\nendobj\n`).join("");
  return Buffer.from(`%PDF-1.4\n%\xe2\xe3\n${body}trailer\n<</Root 1 0 R${trailer}>>\n%%EOF\n`, "latin1");
}

const hex = (bytes) => `<${"ab".repeat(bytes)}>`;
export const encryptedPdf = (text) =>
  pdf(text, { trailer: `/ID[${hex(16)}${hex(16)}]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O${hex(32)}/U${hex(32)}>>` });

export const PNG = Buffer.from("89504e470d0a1a0a0000000d494844520000000100000001", "hex");
