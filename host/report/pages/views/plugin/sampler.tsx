// What a sampler does on its own: its points, their spectrum, and how fast they integrate.
import { max, range } from "d3-array";

import { countAxis, linearAxis, logAxis, plotFrame } from "../../charts/axes";
import { COLOURS, Figure, GREY } from "../../charts/figure";
import { coordinates, DASHED, fittedLine, lineChart, type Series } from "../../charts/lines";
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
import type { SamplerAnalysis, Spectrum } from "../../types";
import { Projection } from "./projection";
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

  const { patterns, spectrum, error_spectrum, dimensions, discrepancy, convergence, note } =
    analysis;
  const byFrequency = (kind: "spectrum" | "error_spectrum", title: string, words: string) => {
    const lines = everyones((theirs) => ({ points: theirs[kind]?.radial ?? [] })).filter(
      (line) => line.colour,
    );
    return (
      analysis[kind]?.radial[0] && (
        <Figure
          title={title}
          about={[...about, `${analysis[kind].samples} samples`]}
          note={`${words} White noise is 1.`}
          draw={lineChart(
            lines,
            linearAxis("Cycles per pixel", 0, max(coordinates(lines, 0)) ?? 1),
            linearAxis("Mean power", 0, 1.05 * Math.max(1.5, ...coordinates(lines, 1))),
            { hasDots: false },
          )}
        />
      )
    );
  };
  return (
    <>
      <div class="cards squares">
        {patterns.map((pattern) => (
          <Pattern key={pattern.label} name={name} {...pattern} />
        ))}
        {spectrum && (
          <SpectrumFigure
            title="Power spectrum"
            name={name}
            note={`${spectrum.samples} samples.`}
            {...spectrum}
          />
        )}
      </div>
      <div class="cards">
        {dimensions && <Projection name={name} dimensions={dimensions} />}
        {error_spectrum ? (
          <SpectrumFigure
            title="Spectrum of the error over the image"
            name={name}
            note={`Every pixel integrates the same Gaussian with ${error_spectrum.samples} samples. A dark centre is blue noise, which the eye sees less; an even grey is white noise. Power is over its own mean.`}
            {...error_spectrum}
          />
        ) : (
          dimensions && (
            <Card title="Spectrum of the error over the image">
              <Caption>
                There is none: at 4 samples every pixel makes the same error, or the sampler
                declines that count.
              </Caption>
            </Card>
          )
        )}
      </div>
      <Rays name={name} />
      {(convergence.length > 0 || discrepancy.length > 0 || spectrum) && control}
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
        {byFrequency(
          "spectrum",
          "Power by frequency",
          "Little power at low frequencies means little visible noise.",
        )}
        {byFrequency(
          "error_spectrum",
          "Error over the image by frequency",
          "Blue noise has little at low frequencies.",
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

function SpectrumFigure({
  title,
  note,
  name,
  samples,
  power: { side, extent, values },
}: Spectrum & { title: string; note: string; name: string }) {
  const greys = values.flatMap((value) => [...Array(3).fill((255 * value) / 2), 255]);
  const href = toDataUrl({ width: side, height: side, data: new Uint8ClampedArray(greys) });
  const axis = linearAxis("Cycles per pixel", -extent, extent);
  const draw = (room: number) => {
    const width = Math.min(room, 400);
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
      title={title}
      about={[name, `${samples} samples`]}
      note={`${note} Black is 0, white 2 or more.`}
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
