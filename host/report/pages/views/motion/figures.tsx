// The figures of the two clips: in a table, and frame by frame.
import { max } from "d3-array";

import { linearAxis } from "../../charts/axes";
import { COLOURS, Figure } from "../../charts/figure";
import { coordinates, lineChart, type Series } from "../../charts/lines";
import { IN_MOTION, MEASURES, PARTS } from "../../model/boards";
import type { Clip } from "../../model/motion";
import { Caption, Card, Command, Table } from "../../parts/blocks";
import { chosenOf, Switcher } from "../../parts/controls";
import { duration, figure, rounded } from "../../text";
import type { MovingScene, Sequence } from "../../types";
import { pausedAt } from "./playback";

type Measured = NonNullable<Sequence["measured"]>;

interface Props {
  scene: MovingScene;
  clips: Clip[];
}

const CURVES = [
  ["visible_by_frame", "Visible error"],
  ["error_by_frame", "RMSE"],
] as const;

const ROWS: { label: string; help: string; text(measured: Measured): string }[] = [
  ...[MEASURES.visible, IN_MOTION[0], PARTS[0], IN_MOTION[1], MEASURES.rmse].map(
    ({ label, help, field }) => ({
      label,
      help,
      text: ({ reading }: Measured) => figure(reading.on_scene[field] ?? Number.NaN),
    }),
  ),
  {
    label: "Rays a pixel",
    help: "Camera rays, which for multisampling test coverage.",
    text: ({ reading }) => rounded(reading.on_scene.rays_per_pixel, 3),
  },
  {
    label: "Shadings a pixel",
    help: "Multisampling shades each primitive once in a pixel.",
    text: ({ shaded_per_pixel }) => rounded(shaded_per_pixel, 3),
  },
  {
    label: "Time a frame",
    help: "CPU time, with any temporal method and post-process.",
    text: ({ reading }) => duration(reading.on_scene.render_s),
  },
];

export function ClipFigures({ scene, clips }: Props) {
  const row = ({ label, help, text }: (typeof ROWS)[number]) => [
    <span key={label} title={help}>
      {label}
    </span>,
    ...clips.map(({ sequence }) => (sequence?.measured ? text(sequence.measured) : "–")),
  ];
  return (
    <Card title={`On ${scene.name}`}>
      <Table headings={["", "A", "B"]} rows={ROWS.map(row)} firstNumber={1} />
      <Caption>
        Errors are RMS, from 0 to 1. The reference takes {scene.reference_spp} samples a pixel, and
        its own error is {figure(scene.reference_noise, 2)}.
      </Caption>
      {clips.map(
        ({ sequence }, index) => sequence && <Command key={index} command={sequence.command} />,
      )}
    </Card>
  );
}

export function ErrorOverTime({ scene, clips }: Props) {
  const [curve, frames] = [chosenOf("curve", CURVES), scene.images.length];
  const label = Object.fromEntries(CURVES)[curve];
  const series = clips.flatMap(({ name, sequence }, index): Series[] => {
    const values = sequence?.measured?.[curve];
    if (!values) return [];
    const points = values.map((value, frame): [number, number] => [frame + 1, value]);
    return [{ label: `${"AB"[index]}: ${name}`, colour: COLOURS[index], points }];
  });
  if (series.length === 0) return null;
  const paused = pausedAt(frames);
  return (
    <Figure
      title="Error over time"
      about={[scene.name, label, ...series.map((line) => line.label)]}
      note="Each frame against its own reference, as a still picture."
      controls={<Switcher label="Of" options={CURVES} value={curve} sets="curve" />}
      draw={lineChart(
        series,
        linearAxis("Frame", 1, frames),
        linearAxis(label, 0, 1.1 * (max(coordinates(series, 1)) || 1)),
        { hasDots: frames <= 32, rule: paused === undefined ? undefined : [paused + 1, "shown"] },
      )}
    />
  );
}
