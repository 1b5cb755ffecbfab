import * as z from "zod";
import { ok } from "../../shared/failure.ts";
import { MaintenanceReport } from "../../shared/wire/alerts.ts";
import { type Endpoint, endpoint } from "./endpoint.ts";

export const operationEndpoints: Endpoint[] = [
  endpoint({
    method: "post",
    path: "/v1/maintenance",
    summary: "Take one bounded step of every scheduled task, due or not",
    roles: ["admin"],
    answer: MaintenanceReport,
    handle: async ({ deps }) => {
      const { runMaintenance } = await import("../maintenance/run.ts");
      return ok(await runMaintenance(deps, { isForced: true }));
    },
  }),
  endpoint({
    method: "get",
    path: "/metrics",
    summary: "Prometheus metrics",
    roles: ["reader", "admin"],
    answer: z.string(),
    mediaType: "text/plain",
    handle: async ({ deps }) => {
      const { renderMetrics } = await import("./metrics.ts");
      return new Response(await renderMetrics(deps), {
        headers: { "Content-Type": "text/plain; version=0.0.4; charset=utf-8" },
      });
    },
  }),
];
