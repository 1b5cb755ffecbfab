import * as z from "zod";
import { ok } from "../../shared/failure.ts";
import { NextCursor } from "../../shared/wire/fields.ts";
import { SeverityName } from "../../shared/wire/finding.ts";
import { InstallationPage } from "../../shared/wire/installation.ts";
import { CurrentFinding, DevicePage, Subject } from "../../shared/wire/inventory.ts";
import { deviceScope, type Principal } from "../access/principal.ts";
import { listSubjects } from "../store/queries/devices.ts";
import { listFindings } from "../store/queries/findings.ts";
import { listDevices } from "../store/queries/fleet-devices.ts";
import { listInstallations } from "../store/queries/installations.ts";
import { ANY_ROLE, type Endpoint, endpoint } from "./endpoint.ts";
import { Narrowing, Paging, pageUnder } from "./queries.ts";

const scoped = <Query extends { device?: string }>(principal: Principal, query: Query): Query => ({
  ...query,
  device: deviceScope(principal, query.device),
});

export const inventoryEndpoints: Endpoint[] = [
  endpoint({
    method: "get",
    path: "/v1/devices",
    summary: "Devices that have reported. With `all=true`, those that have only enrolled too.",
    roles: ANY_ROLE,
    query: Paging.extend({ device: z.string().optional(), all: z.stringbool().optional() }),
    answer: DevicePage,
    handle: async ({ deps, principal, query }) => {
      const { items, ...rest } = await listDevices(deps, scoped(principal, query));
      return ok({ devices: items, ...rest });
    },
  }),
  endpoint({
    method: "get",
    path: "/v1/subjects",
    summary: "Packages, URLs, commands and skills, across devices",
    roles: ANY_ROLE,
    query: Paging.extend(Narrowing.shape),
    answer: z.object({ subjects: z.array(Subject), nextCursor: NextCursor }),
    handle: async ({ deps, principal, query }) =>
      pageUnder("subjects", await listSubjects(deps, scoped(principal, query))),
  }),
  endpoint({
    method: "get",
    path: "/v1/installations",
    summary: "Servers and skills where they are or were installed",
    roles: ANY_ROLE,
    query: Paging.extend(Narrowing.shape),
    answer: InstallationPage,
    handle: async ({ deps, principal, query }) =>
      pageUnder("installations", await listInstallations(deps, scoped(principal, query))),
  }),
  endpoint({
    method: "get",
    path: "/v1/findings",
    summary: "Findings on what is installed now",
    roles: ANY_ROLE,
    query: Paging.extend({
      ...Narrowing.omit({ name: true }).shape,
      severity: SeverityName.optional(),
      rule: z.string().optional(),
    }),
    answer: z.object({ findings: z.array(CurrentFinding), nextCursor: NextCursor }),
    handle: async ({ deps, principal, query }) =>
      pageUnder("findings", await listFindings(deps, scoped(principal, query))),
  }),
];
