// The timeline as an SVG file: the same drawing, with its sentences below it.

import { render, type VNode } from "preact";
import type { TimelineStep } from "../engine";
import { type Playground, PlaygroundContext } from "../page/playground";
import { LocaleContext, useLocale } from "../text/locale";
import { download } from "../ui";
import { Names, Steps, useLayout } from "./Diagram";
import { textWidth } from "./layout";

const lineHeight = 18;

/** A file has no style sheet, so these are written on each element. */
const painted = [
  "fill",
  "fill-opacity",
  "stroke",
  "stroke-opacity",
  "stroke-width",
  "stroke-dasharray",
  "stroke-linecap",
  "font-family",
  "font-size",
  "font-weight",
];

/** Downloads the picture. It is drawn for a moment inside `host`, to take the colours of its theme. */
export function savePicture(playground: Playground, steps: TimelineStep[], lanes: string[], host: Element): void {
  const holder = host.appendChild(document.createElement("div"));
  render(
    <PlaygroundContext value={playground}>
      <LocaleContext value={playground.locale}>
        <Picture steps={steps} lanes={lanes} />
      </LocaleContext>
    </PlaygroundContext>,
    holder,
  );
  const svg = holder.firstElementChild as SVGElement;
  for (const element of [svg, ...svg.querySelectorAll("*")]) {
    const own = getComputedStyle(element);
    const inherited = element === svg ? undefined : getComputedStyle(element.parentElement as Element);
    for (const property of painted) {
      const value = own.getPropertyValue(property);
      if (value !== inherited?.getPropertyValue(property)) element.setAttribute(property, value);
    }
  }
  download("timeline.svg", new XMLSerializer().serializeToString(svg), "image/svg+xml");
  render(null, holder);
  holder.remove();
}

function Picture({ steps, lanes }: { steps: TimelineStep[]; lanes: string[] }): VNode {
  const layout = useLayout(steps, lanes);
  const locale = useLocale();
  const sentences = [...layout.boxes.values()].flatMap(
    ({ step, lines }) =>
      step.causes?.map(({ phrase }) => `${step.client}> ${lines[0]}: ${phrase && locale.phrase(phrase)}`) ?? [],
  );
  const width = Math.ceil(Math.max(layout.namesWidth + layout.width, ...sentences.map((line) => textWidth(line) + 24)));
  const height = layout.height + (sentences.length + 0.5) * lineHeight;
  return (
    <svg class="diagram" width={width} height={height} viewBox={`0 0 ${width} ${height}`}>
      <title>redlane</title>
      <rect class="diagram-paper" width={width} height={height} />
      <Names layout={layout} />
      <g transform={`translate(${layout.namesWidth})`}>
        <Steps layout={layout} prefix="step" />
      </g>
      {sentences.map((sentence, i) => (
        <text key={i} x={12} y={layout.height + (i + 0.8) * lineHeight}>
          {sentence}
        </text>
      ))}
    </svg>
  );
}
