// How each filter thins cut-outs and dulls highlights.
import { groups, sort } from "d3-array";

import { barChart } from "../../charts/bars";
import { COLOURS, Figure } from "../../charts/figure";
import { data } from "../../state/data";
import { figure } from "../../text";

const PARTS = [
  {
    field: "coverage",
    title: "Coverage of cut-outs",
    note: "A mask is filtered and then cut, so distant foliage thins or fills in. Blended alpha keeps its mean.",
  },
  {
    field: "highlight",
    title: "Highlights of normal maps",
    note: "Normals are filtered and then shaded, so distant bumps flatten and their highlights change.",
  },
] as const;

/** For one scene or all, and with one filter marked or none. */
export function KeptMeansCards({ scene, name }: { scene?: string; name?: string }) {
  const all = data.rankings().get().kept_means;
  const byScene = groups(
    all.filter((kept) => scene === undefined || kept.scene === scene),
    (kept) => kept.scene,
  );
  const cards = byScene.flatMap(([scene, means]) =>
    PARTS.flatMap(({ field, title, note }) => {
      const shares = means.flatMap(({ filter, [field]: kept }) =>
        kept ? [{ filter, share: (100 * kept.mean) / kept.truth, truth: kept.truth }] : [],
      );
      if (!shares.some(({ filter }) => filter === (name ?? filter))) return [];
      const bars = sort(shares, ({ share }) => Math.abs(share - 100)).map(({ filter, share }) => ({
        name: filter,
        values: name === undefined ? [share] : filter === name ? [0, share] : [share, 0],
        note: `${share.toFixed(1)}%`,
      }));
      const parts = name
        ? [
            { label: "Others", colour: COLOURS[5] },
            { label: name, colour: COLOURS[1] },
          ]
        : [{ label: "Nearest to 100% first", colour: COLOURS[5] }];
      return (
        <Figure
          key={`${scene} ${field}`}
          title={`${title} on ${scene}`}
          about={["One centred ray a pixel"]}
          note={`${note} The truth's mean over the picture is ${figure(shares[0].truth)}.`}
          draw={barChart(bars, parts, "Mean, in % of the truth's")}
        />
      );
    }),
  );
  return cards.length > 0 ? <div class="cards">{cards}</div> : null;
}
