import { capitalised, figure } from "../../../shared/text/words.ts";
import { describeMatter, leadingMatters, spanOf, tallyOf } from "../../../shared/update.ts";
import type { Update } from "../../store/queries/updates.ts";
import { reviewLink, updateLink } from "../paths.ts";
import { brief, changePath } from "../words.ts";
import { LiveBadge, RugPullBadge, SEVERITY_COLUMN } from "./changes.tsx";
import { SeverityBadge, Time } from "./parts.tsx";
import { Lead, Table } from "./table.tsx";

export const Matters = ({ reviews }: Pick<Update, "reviews">) => (
  <ul class="matters">
    {leadingMatters(reviews).map((matter) => (
      <li>
        <strong>{capitalised(matter.concern)}</strong> {describeMatter(matter)}
        {matter.others > 0 && ` And ${figure(matter.others)} more.`}
      </li>
    ))}
  </ul>
);

function UpdateCell({ subject, reviews, total, ends }: Update) {
  const [gravest] = reviews;
  return (
    <>
      <Lead
        href={total === 1 ? reviewLink(gravest.review) : updateLink(subject)}
        title={total === 1 ? changePath(gravest) : brief(gravest.subject.name)}
        beside={
          <>
            <span class="narrow">
              <SeverityBadge severity={gravest.severity} />
            </span>
            {gravest.rugPull && <RugPullBadge />}
            {ends[0] && <LiveBadge view={ends[0].view} />}
          </>
        }
        detail={[spanOf(ends), capitalised(tallyOf(reviews))].filter(Boolean).join(" · ")}
      />
      <Matters reviews={reviews} />
    </>
  );
}

export const UpdateTable = ({ updates }: { updates: Update[] }) => (
  <Table<Update>
    rows={updates}
    columns={[
      { ...SEVERITY_COLUMN, cell: ({ reviews: [gravest] }) => <SeverityBadge severity={gravest.severity} /> },
      { title: "Update", style: "main", cell: UpdateCell },
      { title: "Devices", style: "number", cell: ({ devices }) => figure(devices) },
      { title: "First seen", style: "wide soft number", cell: ({ reviews }) => <Time at={reviews[0].firstSeenAt} /> },
    ]}
  />
);
