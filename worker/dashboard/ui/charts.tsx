import { SEVERITIES, type Severity } from "../../../shared/severity.ts";
import { capitalised, counted, figure } from "../../../shared/text/words.ts";
import type { DayOfChanges } from "../../store/queries/overview.ts";
import { shortDay } from "../words.ts";
import type { Tone } from "./parts.tsx";

// Horizontal positions are percentages and there is no viewBox, so a chart fills any width while its text keeps its size.

const [TOP, FLOOR, HEIGHT] = [10, 170, 194];
const LABELS = 5;

const percent = (share: number): string => `${(share * 100).toFixed(3)}%`;
const totalOf = ({ counts }: DayOfChanges): number => SEVERITIES.reduce((sum, severity) => sum + counts[severity], 0);

/** The least step of 1, 2 or 5 times a power of ten of which five reach `most`. */
function stepFor(most: number): number {
  for (let power = 1; ; power *= 10) {
    const step = [1, 2, 5].map((digit) => digit * power).find((candidate) => 5 * candidate >= most);
    if (step !== undefined) return step;
  }
}

function describeDay(day: DayOfChanges): string {
  const parts = SEVERITIES.toReversed().flatMap((severity) =>
    day.counts[severity] > 0 ? `${day.counts[severity]} ${severity}` : [],
  );
  return `${shortDay(day.day)}: ${parts.join(", ") || "no changes"}`;
}

function Column({ day, index, days, scale }: { day: DayOfChanges; index: number; days: number; scale: number }) {
  let top = FLOOR;
  return (
    <g class="day">
      <title>{describeDay(day)}</title>
      <rect class="hover" x={percent(index / days)} width={percent(1 / days)} y={TOP} height={FLOOR - TOP} />
      {SEVERITIES.filter((severity) => day.counts[severity] > 0).map((severity) => {
        // One critical change among thousands must still be visible.
        const height = Math.max(3, day.counts[severity] * scale);
        top -= height;
        return (
          <rect
            class={severity}
            x={percent((index + 0.18) / days)}
            width={percent(0.64 / days)}
            y={top.toFixed(1)}
            height={(height - 1).toFixed(1)}
            rx="2"
          />
        );
      })}
    </g>
  );
}

export function ChangesChart({ days }: { days: DayOfChanges[] }) {
  const most = Math.max(2, ...days.map(totalOf));
  const step = stepFor(most);
  const lines = Math.ceil(most / step);
  const scale = (FLOOR - TOP) / (lines * step);
  const total = days.reduce((sum, day) => sum + totalOf(day), 0);
  const every = Math.ceil(days.length / LABELS);
  const spoken = [
    `${counted(total, "distinct change")} in ${days.length} days`,
    ...days.filter(totalOf).map(describeDay),
  ].join(". ");
  return (
    <div class="chart body">
      <svg width="100%" height={HEIGHT} role="img" aria-label={spoken}>
        {Array.from({ length: lines + 1 }, (_, line) => (
          <>
            <line x1="0" x2="100%" y1={FLOOR - line * step * scale} y2={FLOOR - line * step * scale} />
            <text x="-8" y={FLOOR - line * step * scale + 4} text-anchor="end">
              {figure(line * step)}
            </text>
          </>
        ))}
        {days.map((day, index) => (
          <>
            <Column day={day} index={index} days={days.length} scale={scale} />
            {(days.length - 1 - index) % every === 0 && (
              <text x={percent((index + 0.5) / days.length)} y={HEIGHT - 4} text-anchor="middle">
                {shortDay(day.day)}
              </text>
            )}
          </>
        ))}
      </svg>
      <ul class="legend">
        {SEVERITIES.toReversed().map((severity: Severity) => (
          <li class={severity}>{capitalised(severity)}</li>
        ))}
      </ul>
    </div>
  );
}

export const Meter = ({ value, of, tone }: { value: number; of: number; tone: Tone }) => (
  <svg class="meter" width="100%" height="6" aria-hidden="true">
    <rect class="track" width="100%" height="6" rx="3" />
    {value > 0 && <rect class={tone} width={percent(Math.max(0.02, value / of))} height="6" rx="3" />}
  </svg>
);
