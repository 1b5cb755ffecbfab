import { LIMITS } from "../../shared/limits.ts";

const MIB = 1024 * 1024;

export const DISCOVERY_LIMITS = {
  configBytes: LIMITS.configFileBytes,
  /** The TOML, YAML and JSON5 parsers are many times slower than JSON's. */
  slowFormatBytes: MIB,
  /** Twice a definition's limit, so that the deepest allowed definition fits inside a config file. */
  configDepth: 2 * LIMITS.jsonDepth,
  /** Converting line ends costs memory for each. */
  configLines: 1_000_000,
  /** What a YAML file may come to once its aliases are written out. */
  expandedBytes: 16 * MIB,
  launchBytes: 128 * 1024,
  serversPerFile: 1_000,
  valueFileBytes: MIB,
  /** Each session of Claude Desktop keeps a copy of its connectors, often half a megabyte. */
  sessionsPerOrganisation: 20,
  foldersPerSkillsFolder: 10_000,
  skillFiles: 2_000,
  skillDepth: 16,
  skillTextFileBytes: 1.5 * MIB,
  skillTextBytes: 10 * MIB,
  skillBytes: 256 * MIB,
  /** How many references in a row are followed into skipped files, such as those in `node_modules`. */
  referenceSteps: 8,
  installedFiles: 100_000,
  installedBytes: 1024 * MIB,
  /** An archive or document, and any one file that is unpacked from it. */
  containerBytes: 64 * MIB,
  containerDepth: 4,
  /** These three are for all the containers of one skill. */
  unpackedBytes: 128 * MIB,
  unpackedFiles: 2_000,
  unpackingSeconds: 30,
  pdfMemoryBytes: 512 * MIB,
  projectDepth: 3,
  projectFolders: 500,
  targetDepth: 32,
  targetFolders: 100_000,
} as const;
