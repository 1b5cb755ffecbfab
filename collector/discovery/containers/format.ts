export type ContainerFormat = "zip" | "gzip" | "tar" | "pdf";

/** By the first bytes, whatever the file is called. Office documents are zip files. */
export function containerFormatOf(head: Buffer): ContainerFormat | undefined {
  const start = head.toString("latin1", 0, 5);
  if (start.startsWith("PK\x03\x04") || start.startsWith("PK\x05\x06")) return "zip";
  if (start.startsWith("\x1f\x8b")) return "gzip";
  if (start === "%PDF-") return "pdf";
  // A text file could have "ustar" at this offset, but only a tar header also has a NUL before it.
  return head.toString("latin1", 257, 262) === "ustar" && head.subarray(0, 257).includes(0) ? "tar" : undefined;
}
