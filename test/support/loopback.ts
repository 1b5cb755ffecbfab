import { listen, sendJson } from "../fixtures/servers/http.mjs";

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A server on loopback that keeps the JSON `requests` it gets. `answer(request)` gives `[status, body]`. */
export async function jsonMock(answer = () => [200, {}]) {
  const requests = [];
  const { url } = await listen(async (incoming, response) => {
    requests.push({ url: incoming.url, headers: incoming.headers, body: parsed(incoming.body) });
    const [status, body] = await answer(requests.at(-1));
    sendJson(response, body, status);
  });
  return { url, requests };
}
