import { uniqueBy } from "../../../shared/data/collections.ts";
import { fail } from "../../../shared/failure.ts";
import { clipped, figure } from "../../../shared/text/words.ts";
import { type Exposure, Question } from "../../../shared/wire/incidents.ts";
import { exportExposures } from "../../api/exports.ts";
import { findExposures } from "../../search/exposures.ts";
import { deviceRows, subjectRows } from "../../store/queries/risks.ts";
import { checked } from "../actions.ts";
import { definitionLink, deviceLink, link, subjectLink } from "../paths.ts";
import { problemPage } from "../problem.tsx";
import { choiceOf, keyOf, textOf } from "../query.ts";
import { render } from "../render.tsx";
import { placeOf } from "../ui/findings.tsx";
import { DeviceTable, SubjectTable } from "../ui/inventory.tsx";
import { Page } from "../ui/layout.tsx";
import { Badge, Card, Empty, Time } from "../ui/parts.tsx";
import { Filter, Lead, PAGE_SIZE, Pager, Table } from "../ui/table.tsx";
import type { PageContext } from "../visit.ts";

const KINDS = ["text", "package", "url", "fingerprint"] as const;
type Kind = (typeof KINDS)[number];

const LABELS: Record<Kind, string> = { text: "Text", package: "Package", url: "URL", fingerprint: "Fingerprint" };
const MOST_NAMES = 8;
const MOST_ITEMS = 3;

/** A URL is looked for as text, which also finds one that a description sends data to. */
function kindOf(asked: string): Kind {
  if (/^[0-9a-f]{8,64}$/i.test(asked)) return "fingerprint";
  return /^(npm|pypi|oci):\S+$|^[\w@/.-]{1,214}(@|==)v?\d[\w.+-]*$/.test(asked) ? "package" : "text";
}

const Matched = ({ subject, name, items, credentials }: Exposure) => (
  <>
    <a href={subjectLink(subject)}>{name || subject}</a>
    {items.slice(0, MOST_ITEMS).map(({ kind, name: item, fingerprint }, index) => (
      <>
        {index === 0 ? " › " : ", "}
        <a href={definitionLink(fingerprint, subject)}>{placeOf({ itemKind: kind, item })}</a>
      </>
    ))}
    {items.length > MOST_ITEMS && ` and ${figure(items.length - MOST_ITEMS)} more`}
    {credentials.length > 0 && (
      <>
        {" "}
        · was given <code>{clipped(credentials.join(", "), 400)}</code>
      </>
    )}
  </>
);

const ExposureTable = ({ exposures }: { exposures: Exposure[] }) => (
  <Table<Exposure>
    rows={exposures}
    columns={[
      {
        title: "Device",
        style: "main",
        cell: (row) => (
          <Lead
            href={deviceLink(row.device)}
            title={row.hostname}
            detail={<Matched {...row} items={uniqueBy(row.items, ({ kind, name }) => `${kind} ${name}`)} />}
          />
        ),
      },
      {
        title: "Has it",
        cell: ({ current }) => (current ? <Badge tone="info">Now</Badge> : <Badge tone="plain">No longer</Badge>),
      },
      { title: "First seen", style: "wide soft number", cell: ({ firstSeenAt }) => <Time at={firstSeenAt} /> },
      { title: "Last seen", style: "wide soft number", cell: ({ lastSeenAt }) => <Time at={lastSeenAt} /> },
    ]}
  />
);

const Prompt = () => (
  <Page title="Search">
    <Card>
      <Empty icon="search" title="Search everything that was ever seen">
        Type a name, a hostname, a package such as <code>left-pad@1.3.0</code>, a URL, a fingerprint, or any text from a
        definition.
      </Empty>
    </Card>
  </Page>
);

async function exportAll(c: PageContext, question: Question): Promise<Response> {
  const exported = await exportExposures(c.var.deps, "csv", question);
  return exported.ok ? exported.value : problemPage(c, exported.failure);
}

export async function searchPage(c: PageContext): Promise<Response> {
  const { deps } = c.var;
  const [asked, cursor] = [textOf(c, "q"), keyOf(c, "cursor")];
  if (asked === undefined) return render(c, <Prompt />);
  const guessed = kindOf(asked);
  const kind = choiceOf(c, "as", KINDS) ?? guessed;
  const question = checked(Question, { [kind]: kind === "fingerprint" ? asked.toLowerCase() : asked });
  if (question.ok && c.req.query("format") === "csv") return exportAll(c, question.value);
  const byName = { name: asked, show: "any", limit: MOST_NAMES } as const;
  const [subjects, devices, exposures] = await Promise.all([
    subjectRows(deps, byName),
    deviceRows(deps, byName),
    question.ok
      ? findExposures(deps, { ...question.value, cursor, limit: PAGE_SIZE })
      : fail({ ...question.failure, next: "Search for it as text." }),
  ]);
  const kinds = KINDS.map((each): [string, string] => [each === guessed ? "" : each, LABELS[each]]);
  const download = exposures.ok && exposures.value.items.length > 0 && (
    <a class="button" href={link("/search", { q: asked, as: kind, format: "csv" })}>
      Export as CSV
    </a>
  );
  const more = (path: string, text: string) => <a href={link(path, { name: asked })}>{text}</a>;
  return render(
    c,
    <Page title="Search" summary={`Results for “${clipped(asked, 200)}”, past and present.`} actions={download}>
      {cursor === undefined && subjects.items.length > 0 && (
        <Card
          title="Servers and skills"
          aside={subjects.nextCursor && [more("/servers", "All servers"), " · ", more("/skills", "All skills")]}
        >
          <SubjectTable subjects={subjects.items} />
        </Card>
      )}
      {cursor === undefined && devices.items.length > 0 && (
        <Card title="Devices" aside={devices.nextCursor && more("/devices", "See all")}>
          <DeviceTable devices={devices.items} />
        </Card>
      )}
      <Card title="Who has it, or ever had it" aside={<Filter param="as" label="Search as" options={kinds} />}>
        {!exposures.ok ? (
          <Empty icon="finding" title={exposures.failure.message}>
            {exposures.failure.next}
          </Empty>
        ) : exposures.value.items.length > 0 ? (
          <ExposureTable exposures={exposures.value.items} />
        ) : (
          <Empty icon="search" title={`No definition matches this ${kind === "url" ? "URL" : kind}`}>
            Only what has been read can match. <a href={link("/devices", { show: "unread" })}>See what is unread</a>
          </Empty>
        )}
        <Pager next={exposures.ok ? exposures.value.nextCursor : null} />
      </Card>
    </Page>,
  );
}
