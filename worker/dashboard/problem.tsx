import type { Context } from "hono";
import { type Failure, failure } from "../../shared/failure.ts";
import { statusOf } from "../api/respond.ts";
import { link } from "./paths.ts";
import { render } from "./render.tsx";
import { Gate } from "./ui/gate.tsx";
import { Page } from "./ui/layout.tsx";
import { Card, Empty } from "./ui/parts.tsx";

const TITLES = new Map([
  [403, "Not allowed"],
  [404, "Not found"],
]);

export function problemPage(c: Context, reason: Failure): Response {
  const status = statusOf(reason);
  const title = TITLES.get(status) ?? "That did not work";
  const page = c.get("visit") ? (
    <Page title={title}>
      <Card>
        <Empty icon="finding" title={reason.message}>
          {reason.next}
        </Empty>
      </Card>
    </Page>
  ) : (
    <Gate title={title} footer={<a href={link("")}>Back to the dashboard</a>}>
      <p>
        {reason.message} {reason.next}
      </p>
    </Gate>
  );
  return render(c, page, status);
}

export const notFound = (c: Context, what: string): Response =>
  problemPage(c, failure("not-found", `There is no such ${what}.`, "Check the address, or search for it by name."));
