// What a sampler does on its own: its points, their spectrum, and how fast they integrate.
import { max, mean, range } from "d3-array";

import { countAxis, linearAxis, logAxis, plotFrame } from "../../charts/axes";
import { COLOURS, Figure, GREY } from "../../charts/figure";
import { coordinates, DASHED, lineChart, type Series } from "../../charts/lines";
import { clamp, distinct, type Pair } from "../../lists";
import { finished, toCell } from "../../model/cells";
import { chosenCell, sceneIn } from "../../model/choice";
import { Caption, Card, Prose } from "../../parts/blocks";
import { SceneMenu } from "../../parts/choosers";
import { Link, Menu, named } from "../../parts/controls";
import { RayLegend } from "../../pictures/legends";
import { toDataUrl } from "../../pictures/pixels";
import { WholePicture } from "../../pictures/viewport";
import { address } from "../../state/address";
import { data } from "../../state/data";
import { figure, signed } from "../../text";
import type { SamplerAnalysis } from "../../types";
import { rivalChoice } from "./rival";

export function SamplerAnalysisCards({ name }: { name: string }) {
  const analyses = new Map(data.samplers().get());
  const analysis = analyses.get(name);
  if (!analysis) return <Rays name={name} />;
  const { control, colourOf, about } = rivalChoice(name, [...analyses.keys()]);
  const everyones = (
    read: (theirs: SamplerAnalysis) => { points: Pair[]; slope?: number | null } | undefined,
  ): Series[] =>
    [...analyses].map(([each, theirs]) => {
      const { points = [], slope } = read(theirs) ?? {};
      return {
        label: slope == null ? each : `${each} ${signed(slope, 2)}`,
        points,
        colour: colourOf(each),
      };
    });
  const logLog = (series: Series[], quantity: string) =>
    lineChart(
      series,
      countAxis("Samples", coordinates(series, 0)),
      logAxis(quantity, coordinates(series, 1)),
    );

  const { patterns, spectrum, discrepancy, convergence, note } = analysis;
  const radial = everyones((theirs) =>
    theirs.spectrum ? { points: theirs.spectrum.radial } : undefined,
  ).filter((line) => line.colour);
  const hasRadial = Boolean(spectrum?.radial.length);
  return (
    <>
      <div class="cards squares">
        {patterns.map((pattern) => (
          <Pattern key={pattern.label} name={name} {...pattern} />
        ))}
        {spectrum && <Spectrum name={name} {...spectrum} />}
      </div>
      <Rays name={name} />
      {(convergence.length > 0 || discrepancy.length > 0 || hasRadial) && control}
      <div class="cards">
        {convergence.map(({ integrand, points, slope }) => {
          const series = everyones((theirs) =>
            theirs.convergence.find((each) => each.integrand === integrand),
          );
          if (slope !== null)
            series.push({
              label: "fitted line",
              points: fittedLine(points, slope),
              colour: GREY,
              dash: DASHED,
            });
          return (
            <Figure
              key={integrand}
              title={`Convergence on ${integrand}`}
              about={about}
              note={
                slope === null
                  ? "No slope could be fitted."
                  : `The fitted slope is ${signed(slope, 2)}; random samples give −0.5. Each name has its slope.`
              }
              draw={logLog(series, "RMSE of the integral")}
            />
          );
        })}
        {discrepancy.length > 0 && (
          <Figure
            title="Discrepancy"
            about={about}
            note="How unevenly the points cover the pixel. Lower is better."
            draw={logLog(
              everyones((theirs) => ({ points: theirs.discrepancy })),
              "L2-star discrepancy",
            )}
          />
        )}
        {hasRadial && (
          <Figure
            title="Power by frequency"
            about={[...about, `${spectrum?.samples} samples`]}
            note="Little power at low frequencies means little visible noise. White noise is 1."
            draw={lineChart(
              radial,
              linearAxis("Cycles per pixel", 0, max(coordinates(radial, 0)) ?? 1),
              linearAxis("Mean power", 0, 1.05 * Math.max(1.5, ...coordinates(radial, 1))),
              { hasDots: false },
            )}
          />
        )}
      </div>
      {note && (
        <Caption>
          <Prose text={note} />
        </Caption>
      )}
    </>
  );
}

/** The ends of the line with this slope through the middle of the points, in log-log. */
function fittedLine(points: Pair[], slope: number): Pair[] {
  const usable = points.filter(([, error]) => error > 0);
  const offset =
    mean(usable, ([samples, error]) => Math.log(error) - slope * Math.log(samples)) ?? 0;
  return [...usable.slice(0, 1), ...usable.slice(-1)].map(([samples]) => [
    samples,
    Math.exp(offset) * samples ** slope,
  ]);
}

function Pattern({
  name,
  label,
  pixels,
  points,
}: SamplerAnalysis["patterns"][number] & { name: string }) {
  const draw = (width: number) => {
    const at = (value: number) => width * (0.04 + (0.92 * value) / pixels);
    const borders = range(pixels + 1).map(
      (line) => `M${at(line)},${at(0)}V${at(pixels)}M${at(0)},${at(line)}H${at(pixels)}`,
    );
    const radius = clamp(width / 7 / Math.sqrt(points.length), 1.2, 4.5);
    const shown = points.filter((point) =>
      point.every((value) => at(value) >= 0 && at(value) <= width),
    );
    const marks = (
      <g fill={COLOURS[0]}>
        <path d={borders.join("")} stroke="currentColor" stroke-opacity={0.25} />
        {shown.map(([x, y], index) => (
          <circle key={index} cx={at(x)} cy={at(y)} r={radius} />
        ))}
      </g>
    );
    return { height: width, marks };
  };
  return (
    <Figure
      title="Point pattern"
      about={[name, label]}
      note={`${label}.`}
      draw={draw}
      paperWidth={400}
    />
  );
}

function Spectrum({
  name,
  samples,
  power: { side, extent, values },
}: NonNullable<SamplerAnalysis["spectrum"]> & { name: string }) {
  const greys = values.flatMap((value) => [...Array(3).fill((255 * value) / 2), 255]);
  const href = toDataUrl({ width: side, height: side, data: new Uint8ClampedArray(greys) });
  const axis = linearAxis("Cycles per pixel", -extent, extent);
  const draw = (width: number) => {
    const height = width + 20;
    const { axes, box } = plotFrame(axis, axis, width, height);
    const place = {
      x: box.left,
      y: box.top,
      width: box.right - box.left,
      height: box.bottom - box.top,
    };
    return {
      height,
      marks: [
        axes,
        <image
          key="power"
          {...place}
          href={href}
          preserveAspectRatio="none"
          image-rendering="pixelated"
        />,
      ],
    };
  };
  return (
    <Figure
      title="Power spectrum"
      about={[name, `${samples} samples`]}
      note={`${samples} samples. Black is 0, white 2 or more.`}
      draw={draw}
      paperWidth={400}
    />
  );
}

/** Where a sampler spent its rays, if it spent them unevenly. */
function Rays({ name }: { name: string }) {
  const scene = sceneIn(address);
  const mapped = scene
    ? finished(data.scene(scene).get().cells).filter(
        (cell) => cell.sampler === name && cell.ray_map,
      )
    : [];
  const cell = scene && (chosenCell(scene, mapped) ?? mapped[0]);
  if (!scene || !cell?.ray_map) return null;
  return (
    <Card title="Rays per pixel">
      <Caption>
        {figure(cell.rays_per_pixel)} on average, with {cell.spp} requested.{" "}
        <Link to={{ ...toCell(cell), map: "rays" }}>Look closer</Link>
      </Caption>
      <div class="toolbar">
        <SceneMenu scene={scene} />
        {scene.textured && (
          <Menu
            label="Filter"
            options={named(distinct(mapped, (each) => each.filter))}
            value={cell.filter}
            sets="filter"
          />
        )}
      </div>
      <div class="ray-pictures">
        <WholePicture path={cell.image} label="The render" />
        <div>
          <WholePicture path={cell.ray_map.image} label="Rays per pixel" />
          <RayLegend most={cell.ray_map.max} />
        </div>
      </div>
    </Card>
  );
}
