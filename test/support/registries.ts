// Registries on loopback, written from npm's package-metadata.md and from PEPs 503 and 691.
import { hash } from "node:crypto";
import { gzipSync } from "node:zlib";
import { listen } from "../fixtures/servers/http.mjs";
import { tar, zip } from "./documents.ts";

const asText = (content) =>
  typeof content === "string" || content instanceof Uint8Array ? content : JSON.stringify(content, null, 2);

const below = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, content]) => [folder + path, asText(content)]));

export const tarball = async (files, folder = "package/") => gzipSync(await tar(below(folder, files)));

/** `routes` maps a path to `[type, body]`, or to a function that answers. `requests` are what was asked. */
async function serve(routes, authorization) {
  const requests = [];
  const { url } = await listen((request, response) => {
    requests.push({ path: request.url, authorization: request.headers.authorization });
    if (authorization && request.headers.authorization !== authorization) return response.writeHead(401).end();
    const route = routes.get(request.url);
    if (typeof route === "function") return route(response);
    return route ? response.writeHead(200, { "content-type": route[0] }).end(route[1]) : response.writeHead(404).end();
  });
  const files = () =>
    requests.map(({ path }) => path.split("/").at(-1)).filter((name) => /\.(?:tgz|whl|gz)$/.test(name));
  return { url: new URL(url).origin, routes, requests, files };
}

/** `packages` is `{ name: { version: files } }`. The last version is the latest, and `alter` may edit each document. */
export async function npmRegistry(packages, { authorization = undefined, alter = (_document) => {} } = {}) {
  const registry = await serve(new Map(), authorization);
  for (const [name, versions] of Object.entries(packages)) {
    const document = { name, "dist-tags": { latest: Object.keys(versions).at(-1) }, versions: {} };
    for (const [version, files] of Object.entries(versions)) {
      const manifest = { name, version, ...files["package.json"] };
      const bytes = await tarball({ ...files, "package.json": manifest });
      const path = `/${name}/-/${name.split("/").at(-1)}-${version}.tgz`;
      const dist = {
        tarball: registry.url + path,
        shasum: hash("sha1", bytes),
        integrity: `sha512-${hash("sha512", bytes, "base64")}`,
      };
      document.versions[version] = { ...manifest, dist };
      registry.routes.set(path, ["application/octet-stream", bytes]);
    }
    alter(document);
    registry.routes.set(`/${name.replace("/", "%2f")}`, [
      "application/vnd.npm.install-v1+json",
      JSON.stringify(document),
    ]);
  }
  return registry;
}

/** As `npmRegistry`. A version with a `setup.py` is a source distribution, and any other a wheel. `requires` are its dependencies. */
export async function pythonIndex(
  packages,
  { authorization = undefined, isHtml = false, yanked = [], servesMetadata = false } = {},
) {
  const index = await serve(new Map(), authorization);
  for (const [name, versions] of Object.entries(packages)) {
    const listed = [];
    for (const [version, { requires = [], ...files }] of Object.entries(versions)) {
      const stem = `${name.replaceAll("-", "_")}-${version}`;
      const metadata = `Metadata-Version: 2.1\nName: ${name}\nVersion: ${version}\n${requires.map((line) => `Requires-Dist: ${line}\n`).join("")}`;
      const [filename, bytes] = files["setup.py"]
        ? [`${stem}.tar.gz`, await tarball({ ...files, "PKG-INFO": metadata }, `${stem}/`)]
        : [`${stem}-py3-none-any.whl`, zip({ ...files, [`${stem}.dist-info/METADATA`]: metadata })];
      index.routes.set(`/files/${filename}`, ["application/octet-stream", bytes]);
      if (servesMetadata) index.routes.set(`/files/${filename}.metadata`, ["text/plain", metadata]);
      listed.push({
        filename,
        url: `../../files/${filename}`,
        hashes: { sha256: hash("sha256", bytes) },
        yanked: yanked.includes(version),
      });
    }
    const anchors = listed.map(
      (file) =>
        `<a href="${file.url}#sha256=${file.hashes.sha256}" data-requires-python="&gt;=3.10"${file.yanked ? ' data-yanked=""' : ""}>${file.filename}</a><br/>`,
    );
    const page = isHtml
      ? ["text/html", `<!DOCTYPE html><html><body>${anchors.join("\n")}</body></html>`]
      : [
          "application/vnd.pypi.simple.v1+json",
          JSON.stringify({ meta: { "api-version": "1.0" }, name, files: listed }),
        ];
    index.routes.set(`/simple/${name}/`, page);
  }
  return { ...index, simple: `${index.url}/simple` };
}
