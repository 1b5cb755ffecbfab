import type { Rule } from "../../engine/rule.ts";
import { anonymousHost } from "./anonymous-host.ts";
import { cleartextUrl } from "./cleartext-url.ts";
import { codeLoadingVariable } from "./code-loading-variable.ts";
import { downloadAndRun } from "./download-and-run.ts";
import { hiddenFolder } from "./hidden-folder.ts";
import { hostileCommand } from "./hostile-command.ts";
import { literalSecret } from "./literal-secret.ts";
import { lookAlikePackage } from "./look-alike-package.ts";
import { otherRegistry } from "./other-registry.ts";
import { privilegedContainer } from "./privileged-container.ts";
import { temporaryFolder } from "./temporary-folder.ts";
import { unpinnedPackage } from "./unpinned-package.ts";

export const LAUNCH_RULES: Rule[] = [
  hostileCommand,
  downloadAndRun,
  codeLoadingVariable,
  hiddenFolder,
  lookAlikePackage,
  privilegedContainer,
  temporaryFolder,
  cleartextUrl,
  anonymousHost,
  otherRegistry,
  literalSecret,
  unpinnedPackage,
];
