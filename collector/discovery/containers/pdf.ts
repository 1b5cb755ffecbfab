// A PDF can take any time and memory to read, so it is read in a thread that is stopped at the limits.
import { Worker } from "node:worker_threads";
import { inMib } from "../../../shared/limits.ts";
import { DISCOVERY_LIMITS } from "../limits.ts";
import {
  type Budget,
  DAMAGED,
  ENCRYPTED,
  type Entry,
  overTheLimit,
  type Refusal,
  roomIn,
  TOO_LARGE,
  TOO_MANY,
  TOO_SLOW,
} from "./budget.ts";
import type { PdfAnswer, PdfContent } from "./pdf-thread.mjs";

const { pdfMemoryBytes } = DISCOVERY_LIMITS;

const NO_READER: Refusal = { why: "is a PDF, which only the npm package of defwatch reads" };
const NO_TEXT: Refusal = { why: "is a PDF with no text that can be extracted" };
const TOO_HUNGRY = overTheLimit(`${inMib(pdfMemoryBytes)} of memory for a PDF`);
const WATCH_MS = 20;

/** The idle thread is reused, since starting one takes longer than reading most PDFs. */
let idle: Worker | undefined;

function ask(url: string, bytes: Buffer, deadline: number): Promise<PdfContent | Refusal> {
  const thread = idle ?? new Worker(new URL(url), { workerData: url, execArgv: [] });
  idle = undefined;
  // The whole process's memory is watched, since a thread's limits do not cover the buffers that a bomb fills.
  const mostMemory = process.memoryUsage.rss() + pdfMemoryBytes;
  return new Promise((resolve) => {
    const stop = (refusal: Refusal): void => {
      clearInterval(watch);
      thread.removeAllListeners("message");
      void thread.terminate().then(() => resolve(refusal));
    };
    const watch = setInterval(() => {
      if (performance.now() > deadline) stop(TOO_SLOW);
      else if (process.memoryUsage.rss() > mostMemory) stop(TOO_HUNGRY);
    }, WATCH_MS);
    thread.removeAllListeners("error").on("error", () => {
      if (idle === thread) idle = undefined;
      stop(DAMAGED);
    });
    thread.once("message", (answer: PdfAnswer) => {
      clearInterval(watch);
      thread.unref();
      idle = thread;
      if ("error" in answer) resolve(answer.error === "PasswordException" ? ENCRYPTED : DAMAGED);
      else resolve(answer);
    });
    thread.postMessage(new Uint8Array(bytes));
  });
}

export async function pdfEntries(bytes: Buffer, budget: Budget): Promise<Entry[]> {
  // Single-file builds have no `import.meta.url` to start a thread from, so they leave the PDF reader out.
  const reader = import.meta.url === undefined ? undefined : await import("./pdf-thread.mjs");
  const content = reader ? await ask(reader.THREAD_URL, bytes, budget.deadline) : NO_READER;
  if ("why" in content) return [{ path: "", ...content }];
  const text = `${content.text}\n\n${content.asides}`.replaceAll("\0", "").trim();
  const files = [
    ...(text === "" ? [] : [{ path: "text.txt", bytes: Buffer.from(`${text}\n`) }]),
    ...content.attachments.map(({ filename, content: data }) => ({
      path: `attached/${filename}`,
      bytes: Buffer.from(data),
    })),
  ];
  const size = files.reduce((total, file) => total + file.bytes.length, 0);
  if (size > roomIn(budget)) return [{ path: "", ...TOO_LARGE }];
  if (files.length > budget.entries) return [{ path: "", ...TOO_MANY }];
  budget.bytes -= size;
  budget.entries -= files.length;
  return /[\p{L}\p{N}]/u.test(content.text) ? files : [...files, { path: "", ...NO_TEXT }];
}
