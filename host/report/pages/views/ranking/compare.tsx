// Any two pictures of `aalab rank`.
import { cycle } from "../../lists";
import { chosenMetric, placed, ranking, referenceSource, sourceOf } from "../../model/ranking";
import type { Source } from "../../model/sources";
import { Caption, Card, Table } from "../../parts/blocks";
import { address, set } from "../../state/address";
import { Comparison } from "../compare/comparison";
import { InView } from "../compare/readout";
import { columns } from "./ranking";

export function RankedCompareView() {
  const reference = referenceSource();
  const pictures = placed(chosenMetric()).map(({ cell }) => ({
    ...sourceOf(cell),
    group: "Pictures, best first",
  }));
  const sources: Source[] = [reference, ...pictures];
  const find = (id: string | undefined, usual: Source) =>
    id === undefined ? usual : (sources.find((each) => each.id === id) ?? { id, label: id });
  const [a, b] = [find(address.get("a"), pictures[0]), find(address.get("b"), reference)];
  return (
    <Comparison
      {...{ sources, a, b }}
      title={a.label}
      references={[reference]}
      focus={ranking.focus}
      chooseA={(id) => ({ a: id })}
      chooseB={(id) => ({ b: id })}
      walk={(across, down) => set({ a: cycle<Source>(pictures, a, across + down).id })}
      parent={["overview", "Ranking"]}
      details={(values, region) => (
        <div class="details">
          <Scores a={a} b={b} />
          {region && <InView values={values} region={region} />}
        </div>
      )}
    />
  );
}

function Scores({ a, b }: { a: Source; b: Source }) {
  const shown = Object.entries({ A: a, B: b }).flatMap(([letter, { id }]) =>
    ranking.cells.filter((cell) => sourceOf(cell).id === id).map((cell) => ({ letter, cell })),
  );
  if (shown.length === 0) return null;
  return (
    <Card title="Scores">
      <Table
        headings={["Against the reference", ...shown.map(({ letter }) => letter)]}
        rows={columns().map(({ label, help, text }) => [
          <span key="name" title={help}>
            {label}
          </span>,
          ...shown.map(({ cell }) => text(cell)),
        ])}
        firstNumber={1}
      />
      {shown.map(({ letter, cell }) => (
        <Caption key={letter}>
          {letter} is <code>{cell.file}</code>
        </Caption>
      ))}
    </Card>
  );
}
