import type { Definition } from "../../../../shared/wire/definition.ts";
import type { Page } from "../../context/skill.ts";
import { files } from "../../engine/examples.ts";

/** Its user wrote it, or an admin did. Anything else came with a repository or a plugin. */
export const isOwnFile = ({ path }: Page): boolean => /^(?:~|\/|[a-z]:)/i.test(path);

export const settings = (value: object, path = ".claude/settings.json"): Definition[] =>
  files({ [path]: JSON.stringify(value, null, 1).replace(/\n */g, " ") });

export const hook = (handler: object): Definition[] => settings({ hooks: { Stop: [{ hooks: [handler] }] } });
