/** As `AbortSignal.timeout`, whose timer on Deno keeps the process alive until it fires. */
export function timeoutSignal(milliseconds: number): AbortSignal {
  const controller = new AbortController();
  const abort = (): void => controller.abort(new DOMException("The operation timed out.", "TimeoutError"));
  setTimeout(abort, milliseconds).unref();
  return controller.signal;
}
