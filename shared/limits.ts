const MIB = 1024 * 1024;

/** Bounds on outside data. Each is far above honest use, and a refusal names the one that was passed. */
export const LIMITS = {
  configFileBytes: 20 * MIB,
  jsonDepth: 64,
  /** One definition is one database row, and D1 refuses rows over 2,000,000 bytes. */
  definitionBytes: 1_900_000,
  definitionsPerInstallation: 5_000,
  installationBytes: 12 * MIB,
  installationsPerSnapshot: 5_000,
  /** With those of the manifests that it names, counted for each installation. */
  definitionsPerSnapshot: 100_000,
  sourcesPerSnapshot: 20_000,
  dependenciesPerPackage: 5_000,
  /** Distinct packages that the commands of one skill or component fetch, and of all in one request. */
  packagesPerFiles: 1_000,
  packagesPerRequest: 20_000,
  listPages: 1_000,
  /** Definitions beyond this many bytes go ahead of their snapshot, in parts of about this size. */
  uploadPartBytes: MIB,
  /** A part of `uploadPartBytes` holds fewer, even of tools that have only a name. */
  definitionsPerRequest: 30_000,
  /** Parsed and analysed, a JSON value takes dozens of times its least two bytes. */
  requestValues: 1_000_000,
  /** Distinct runs of member names. An honest tool adds one for each argument that no other has. */
  requestShapes: 120_000,
  requestBytes: 16 * MIB,
  /** These four are in characters of JSON. What one request analyses, of each server and skill and of each agent's servers. */
  analysedPerRequest: 64_000_000,
  /** Of the servers of one agent, which are held in memory together. */
  comparedTogether: 8_000_000,
  /** About 1,500 findings, which fit in one row. */
  findingsPerInstallation: 1_500_000,
  findingsPerRequest: 5_000_000,
  /** Each definition of one server can go, and another come. */
  reviewsPerDecision: 1_000,
  changesPerAnswer: 10_000,
  advisoriesPerRequest: 2_000,
  /** One OSV record, unpacked. */
  advisoryBytes: 8 * MIB,
  nameLength: 512,
  pathLength: 4_096,
  messageLength: 4_096,
} as const;

export const inMib = (bytes: number): string => `${bytes / MIB} MiB`;
