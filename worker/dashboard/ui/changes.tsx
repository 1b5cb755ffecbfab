import { figure, howSeen } from "../../../shared/text/words.ts";
import type { Change, Review } from "../../../shared/wire/change.ts";
import type { View } from "../../../shared/wire/snapshot.ts";
import type { QueueRow } from "../../store/queries/reviews.ts";
import { deviceLink, reviewLink } from "../paths.ts";
import { changeEvent, changePath, changeSummary } from "../words.ts";
import { Icon } from "./icons.tsx";
import { Badge, SeverityBadge, StateBadge, Time } from "./parts.tsx";
import { type Column, Lead, Table } from "./table.tsx";

export const LiveBadge = ({ view }: { view: View }) =>
  view.via === "live" ? (
    <Badge tone="info">
      <Icon name="live" /> {howSeen(view)}
    </Badge>
  ) : null;

export const RugPullBadge = () => <span class="badge critical solid">Rug pull</span>;

export const SEVERITY_COLUMN: Column<Pick<Review, "severity">> = {
  title: "Severity",
  style: "wide",
  cell: ({ severity }) => <SeverityBadge severity={severity} />,
};

const CHANGE: Column<Review & { view?: View }> = {
  title: "Change",
  style: "main",
  cell: (review) => (
    <Lead
      href={reviewLink(review.review)}
      title={changePath(review)}
      beside={
        <>
          <span class="narrow">
            <SeverityBadge severity={review.severity} />
          </span>
          {review.rugPull && <RugPullBadge />}
          {review.view && <LiveBadge view={review.view} />}
        </>
      }
      detail={
        review.kind === "modified" || changeSummary(review) !== review.meanings[0]?.summary
          ? `${changeEvent(review)}. ${changeSummary(review)}`
          : changeSummary(review)
      }
    />
  ),
};

const STATE: Column<Pick<Change, "state">> = { title: "State", cell: ({ state }) => <StateBadge state={state} /> };

/** One row for each distinct change. */
export const ReviewTable = ({ reviews, showsState = false }: { reviews: QueueRow[]; showsState?: boolean }) => (
  <Table<QueueRow>
    rows={reviews}
    columns={[
      SEVERITY_COLUMN,
      CHANGE,
      showsState && STATE,
      { title: "Devices", style: "number", cell: ({ devices }) => figure(devices) },
      { title: "First seen", style: "wide soft number", cell: ({ firstSeenAt }) => <Time at={firstSeenAt} /> },
    ]}
  />
);

/** One row for each time that a device saw a change. */
export const ChangeTable = ({ changes, showsDevice = true }: { changes: Change[]; showsDevice?: boolean }) => (
  <Table<Change>
    rows={changes}
    columns={[
      SEVERITY_COLUMN,
      {
        ...CHANGE,
        cell: (change) => (
          <>
            {CHANGE.cell(change)}
            <div class="detail narrow">
              <span>
                {showsDevice && `${change.device.hostname} · `}
                <Time at={change.seenAt} />
              </span>
            </div>
          </>
        ),
      },
      showsDevice && {
        title: "Device",
        style: "wide name",
        cell: ({ device }) => <a href={deviceLink(device.id)}>{device.hostname || device.id}</a>,
      },
      STATE,
      { title: "Seen", style: "wide soft number", cell: ({ seenAt }) => <Time at={seenAt} /> },
    ]}
  />
);
