import * as z from "zod";
import { ok } from "../../shared/failure.ts";
import { DefinitionKind, SubjectKind } from "../../shared/kinds.ts";
import { ChangePage, ChangeState } from "../../shared/wire/change.ts";
import { Fingerprint, Item } from "../../shared/wire/definition.ts";
import { Timeline } from "../../shared/wire/installation.ts";
import { deviceScope } from "../access/principal.ts";
import { getDefinition, getManifest } from "../review/content.ts";
import { ownDecisions, timeline } from "../review/timeline.ts";
import { listChanges } from "../store/queries/changes.ts";
import { ANY_ROLE, type Endpoint, endpoint } from "./endpoint.ts";
import { Limit, Narrowing, NumberedPaging } from "./queries.ts";

const ByFingerprint = z.object({ fingerprint: Fingerprint });

export const historyEndpoints: Endpoint[] = [
  endpoint({
    method: "get",
    path: "/v1/changes",
    summary: "Changes, oldest first. Poll with the last nextCursor: none is missed or repeated.",
    roles: ANY_ROLE,
    query: z.object({
      ...NumberedPaging.shape,
      ...Narrowing.shape,
      review: z.string().optional(),
      state: ChangeState.optional(),
    }),
    answer: ChangePage,
    handle: async ({ deps, principal, query: { cursor = "0", state, ...query } }) => {
      const device = deviceScope(principal, query.device);
      const changes = await listChanges(deps, { ...query, device, after: Number(cursor), states: state && [state] });
      return ok({ changes, nextCursor: changes.at(-1)?.id ?? cursor });
    },
  }),
  endpoint({
    method: "get",
    path: "/v1/history",
    summary: "The latest versions, changes and decisions",
    roles: ANY_ROLE,
    query: Narrowing.extend({ limit: Limit }),
    answer: Timeline,
    handle: async ({ deps, principal, query }) => {
      const found = await timeline(deps, { ...query, device: deviceScope(principal, query.device) });
      if (!found.ok || principal.role !== "device") return found;
      return ok({ ...found.value, decisions: await ownDecisions(deps, principal.device, found.value) });
    },
  }),
  endpoint({
    method: "get",
    path: "/v1/definitions/{fingerprint}",
    summary: "One definition, as it was fingerprinted",
    roles: ANY_ROLE,
    params: ByFingerprint,
    answer: z.object({ fingerprint: Fingerprint, kind: DefinitionKind, name: z.string(), body: z.unknown() }),
    handle: ({ deps, principal, params }) => getDefinition(deps, params.fingerprint, deviceScope(principal)),
  }),
  endpoint({
    method: "get",
    path: "/v1/manifests/{fingerprint}",
    summary: "The definitions that make up one version of a server or skill",
    roles: ANY_ROLE,
    params: ByFingerprint,
    answer: z.object({ fingerprint: Fingerprint, kind: SubjectKind, items: z.array(Item) }),
    handle: ({ deps, principal, params }) => getManifest(deps, params.fingerprint, deviceScope(principal)),
  }),
];
