// One pixel's points in any two of a sampler's dimensions.
import { range } from "d3-array";

import { linearAxis, plotFrame } from "../../charts/axes";
import { COLOURS, Figure } from "../../charts/figure";
import { Menu, type Option } from "../../parts/controls";
import { address } from "../../state/address";

/** What a render spends each on: see `AALAB_PAIR_FILM` and the rest in aalab.h. */
const PURPOSES = ["film x", "film y", "lens x", "lens y", "time", "wavelength"].concat(
  ["texture", "light", "scattering"].flatMap((purpose) => [`${purpose} u`, `${purpose} v`]),
);

/** `dimensions` holds each one's values, in 1024ths. */
export function Projection({ name, dimensions }: { name: string; dimensions: number[][] }) {
  const all = range(dimensions.length);
  const nameOf = (dimension: number) => `${dimension}: ${PURPOSES[dimension]}`;
  const options = all.map((dimension): Option => [dimension, nameOf(dimension)]);
  // Two dimensions of different pairs show what the film's own pattern cannot.
  const chosen = [
    address.choice("across", all, 0),
    address.choice("up", all, Math.min(2, all.length - 1)),
  ];
  const [xs, ys] = chosen.map((dimension) => dimensions[dimension]);
  const [x, y] = chosen.map((dimension) => linearAxis(`Dimension ${nameOf(dimension)}`, 0, 1));
  const draw = (width: number) => {
    const side = Math.min(width, 380);
    const { axes, place } = plotFrame(x, y, side, side + 22);
    const dots = xs.map((across, index) => {
      const [cx, cy] = place([(across + 0.5) / 1024, (ys[index] + 0.5) / 1024]);
      return <circle key={index} cx={cx} cy={cy} r={2.2} fill={COLOURS[0]} />;
    });
    return { height: side + 22, marks: [axes, dots] };
  };
  const rest =
    all.length < PURPOSES.length
      ? `It serves only ${all.length} dimensions; a render fills the rest with random numbers.`
      : "Stripes or gaps mean that the two dimensions are correlated.";
  return (
    <Figure
      title="Projection"
      about={[name, `${xs.length} samples`, `dimensions ${chosen.join(" and ")}`]}
      note={`${xs.length} samples of one pixel. ${rest}`}
      draw={draw}
      paperWidth={400}
      controls={
        <>
          <Menu label="Across" options={options} value={chosen[0]} sets="across" />
          <Menu label="Up" options={options} value={chosen[1]} sets="up" />
        </>
      }
    />
  );
}
