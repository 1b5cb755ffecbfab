import { expect, test } from "vitest";
import { answerJson } from "../../shared/http/body.ts";

test("an answer is read up to exactly its limit", async () => {
  expect(await answerJson(new Response('{"a":"é"}'), 10)).toEqual({ a: "é" });
  expect(await answerJson(new Response('{"a":"é"}'), 9)).toBeUndefined();
});

test("an endless answer is given up on, and its connection is let go", async () => {
  let isCancelled = false;
  const body = new ReadableStream({
    pull: (stream) => stream.enqueue(new Uint8Array(100)),
    cancel: () => {
      isCancelled = true;
    },
  });
  expect(await answerJson({ body }, 1_000)).toBeUndefined();
  expect(isCancelled).toBe(true);
});

test("an answer that is empty, broken off, nested too deeply or not JSON gives nothing, and does not throw", async () => {
  const broken = new ReadableStream({ pull: (stream) => stream.error(new Error("reset")) });
  for (const body of [null, broken, "[".repeat(500) + "]".repeat(500), "<html>"])
    expect(await answerJson(new Response(body))).toBeUndefined();
});
