// undici is CommonJS, and a bundle that is split into chunks keeps its names only through a static import.

export { Agent, buildConnector, fetch, ProxyAgent } from "undici";
