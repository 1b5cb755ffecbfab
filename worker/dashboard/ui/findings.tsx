import type { Child } from "hono/jsx";
import { figure, isNameless, itemNoun } from "../../../shared/text/words.ts";
import type { Detection } from "../../../shared/wire/finding.ts";
import type { Flow, FlowOnDevice } from "../../store/queries/flows.ts";
import { deviceLink } from "../paths.ts";
import { brief } from "../words.ts";
import { Icon } from "./icons.tsx";
import { Card, SeverityBadge } from "./parts.tsx";
import { Scanned } from "./scanned.tsx";

const TOOLS_PER_LEG = 4;

const LEGS: [keyof Flow, string][] = [
  ["untrustedInput", "Reads untrusted text"],
  ["privateData", "Reads private data"],
  ["wayOut", "Sends data out"],
];

/** The tools of the server `own` come first, and stand out. */
const FlowDiagram = ({ flow, own }: { flow: Flow; own?: string }) => (
  <ol class="flow" aria-label="The three steps of the flow">
    {LEGS.map(([leg, title], index) => (
      <li>
        {index > 0 && <Icon name="arrow" />}
        <strong>{title}</strong>
        {flow[leg]
          .toSorted((a, b) => Number(b.server === own) - Number(a.server === own))
          .slice(0, TOOLS_PER_LEG)
          .map(({ server, tool }) => (
            <div class={server === own ? "own" : undefined}>
              <code>{tool}</code> <small>{server}</small>
            </div>
          ))}
        {flow[leg].length > TOOLS_PER_LEG && <small>and {figure(flow[leg].length - TOOLS_PER_LEG)} more</small>}
      </li>
    ))}
  </ol>
);

export const FlowCard = ({ flow, name, device, hostname }: FlowOnDevice) => (
  <Card title="Toxic flow" aside={<a href={deviceLink(device, { tab: "findings" })}>As on {hostname || device}</a>}>
    <div class="finding">
      <p>One agent has all three, so text that a stranger plants can make it leak data.</p>
      <FlowDiagram flow={flow} own={name} />
    </div>
  </Card>
);

const Evidence = ({ detection: { context, evidence, severity } }: { detection: Detection }) => (
  <blockquote class="evidence">
    <Scanned text={context.before} />
    <mark class={severity}>
      <Scanned text={evidence} />
    </mark>
    <Scanned text={context.after} />
  </blockquote>
);

export const placeOf = ({ itemKind, item }: Pick<Detection, "itemKind" | "item">): string =>
  isNameless(itemKind) ? itemNoun(itemKind) : brief(item);

type FindingProps = {
  detection: Detection;
  otherHits?: Detection[];
  holder?: Child;
  hidesEvidence?: boolean;
  beside?: Child;
  footer?: Child;
};

export const FindingView = ({ detection, otherHits = [], holder, hidesEvidence, beside, footer }: FindingProps) => (
  <article class="finding">
    <div class="lead">
      <SeverityBadge severity={detection.severity} />
      <h3>{detection.title}</h3>
      {beside}
    </div>
    <div class="detail">
      <code>{detection.rule}</code> in {holder && [holder, " › "]}
      {placeOf(detection)} › {brief(detection.field)} · {detection.confidence} confidence
    </div>
    {detection.flow ? <FlowDiagram flow={detection.flow} /> : !hidesEvidence && <Evidence detection={detection} />}
    {otherHits.map((hit) => (
      <>
        <div class="detail">And in {brief(hit.field)}</div>
        <Evidence detection={hit} />
      </>
    ))}
    <p>
      {detection.why} <strong>{detection.next}</strong>
    </p>
    {footer}
  </article>
);
