// The charts repeat the table. A variant has the colour of its column, and in the curves a dash of its own too.

import type { VNode } from "preact";
import { simulated } from "./format";

interface BarsProps {
  title: string;
  bars: { name: string; value: number }[];
  format(value: number): string;
}

export function Bars({ title, bars, format }: BarsProps): VNode {
  const most = Math.max(1, ...bars.map(({ value }) => value));
  return (
    <figure class="race-chart">
      <figcaption>{title}</figcaption>
      <dl class="race-bars">
        {bars.map(({ name, value }, i) => (
          <div key={name} class={`client-${i % 8}`}>
            <dt class="clip">{name}</dt>
            <dd style={{ "--share": value / most }}>{format(value)}</dd>
          </div>
        ))}
      </dl>
    </figure>
  );
}

const dashes = ["", "7 3", "2 3", "10 3 2 3", "4 4", "14 4"];
const plot = { left: 36, right: 320, top: 8, bottom: 128 };

/** Each curve holds the times, in microseconds, by which 0 to 100% of the clients had finished. Time is logarithmic. */
export function Curves({ title, curves }: { title: string; curves: { name: string; times: number[] }[] }): VNode {
  const power = (time: number): number => Math.log10(Math.max(time, 100));
  const powers = curves.flatMap(({ times }) => times.map(power));
  const first = Math.floor(Math.min(3, ...powers));
  const last = Math.max(Math.ceil(Math.max(...powers)), first + 1);
  const x = (exponent: number): number => plot.left + ((exponent - first) / (last - first)) * (plot.right - plot.left);
  const y = (percent: number): number => plot.bottom - (percent / 100) * (plot.bottom - plot.top);
  const stroke = (i: number): object => ({
    class: `race-curve client-${i % 8}`,
    "stroke-dasharray": dashes[i % dashes.length],
  });
  return (
    <figure class="race-chart">
      <figcaption>{title}</figcaption>
      <svg viewBox="0 0 344 148" role="img" aria-label={title}>
        {Array.from({ length: last - first + 1 }, (_, i) => first + i).map((exponent) => (
          <g key={exponent}>
            <path d={`M${x(exponent)} ${plot.top}V${plot.bottom}`} />
            <text x={x(exponent)} y={plot.bottom + 14} text-anchor="middle">
              {simulated(10 ** exponent)}
            </text>
          </g>
        ))}
        {[0, 50, 100].map((percent) => (
          <g key={percent}>
            <path d={`M${plot.left} ${y(percent)}H${plot.right}`} />
            <text x={plot.left - 4} y={y(percent) + 3} text-anchor="end">
              {percent}%
            </text>
          </g>
        ))}
        {curves.map(({ name, times }, i) => (
          <polyline
            key={name}
            points={times.map((time, percent) => `${x(power(time))},${y(percent)}`).join(" ")}
            {...stroke(i)}
          />
        ))}
      </svg>
      <div class="race-legend row wrap">
        {curves.map(({ name }, i) => (
          <span key={name} class="row">
            <svg viewBox="0 0 28 4" aria-hidden="true">
              <polyline points="0,2 28,2" {...stroke(i)} />
            </svg>
            {name}
          </span>
        ))}
      </div>
    </figure>
  );
}
