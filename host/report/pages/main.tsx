// Draws the view that the address names.
import { Component, type ComponentChildren, type ComponentType, render } from "preact";

import { sceneIn, unknownNames } from "./model/choice";
import { Notice, useTitle } from "./parts/blocks";
import { Link } from "./parts/controls";
import { Masthead } from "./parts/frame";
import { ErrorFilter } from "./pictures/legends";
import { type Address, address, start } from "./state/address";
import { data } from "./state/data";
import { outline } from "./state/files";
import type { Resource } from "./state/resource";
import { messageOf } from "./text";
import { BoardsView } from "./views/boards/boards";
import { CompareView } from "./views/compare/compare";
import { ConvergenceView } from "./views/convergence";
import { MotionView } from "./views/motion/motion";
import { Overview } from "./views/overview/overview";
import { FilterAnalysisCards } from "./views/plugin/filter";
import { PluginView } from "./views/plugin/plugin";
import { SamplerAnalysisCards } from "./views/plugin/sampler";
import { RankedCompareView } from "./views/ranking/compare";
import { RankedConvergenceView } from "./views/ranking/convergence";
import { RankingView } from "./views/ranking/ranking";
import { SceneView } from "./views/scene/scene";
import { TableView } from "./views/table";

interface View {
  /** Its tab, or false if this run has nothing for it. */
  label: string | false;
  Page: ComponentType;
  /** The data that it reads, besides the boards and the plugins. */
  needs?(address: Address): Resource<unknown>[];
}

function chosenScene(given: Address): Resource<unknown>[] {
  const scene = sceneIn(given);
  return scene ? [data.scene(scene)] : [];
}

const { run, names } = outline;

/** By their names in the address, in the order of their tabs. */
const RUN_VIEWS: Record<string, View> = {
  overview: { label: "Overview", Page: Overview },
  boards: { label: "Boards", Page: BoardsView },
  scene: { label: "Scenes", Page: SceneView, needs: chosenScene },
  cell: { label: "Compare", Page: CompareView, needs: chosenScene },
  motion: {
    label: outline.middle_frames !== null && "Motion",
    Page: MotionView,
    needs: () => [data.motion()],
  },
  sampler: {
    label: "Samplers",
    Page: () => <PluginView kind="sampler" Analysis={SamplerAnalysisCards} />,
    needs: (given) => [data.samplers(), ...chosenScene(given)],
  },
  filter: {
    label: "Filters",
    Page: () => <PluginView kind="filter" Analysis={FilterAnalysisCards} />,
    needs: () => [data.filters()],
  },
  kernel: {
    label: names.kernel.length > 0 && "Kernels",
    Page: () => <PluginView kind="kernel" />,
  },
  post: {
    label: names.post.length > 0 && "Post-processes",
    Page: () => <PluginView kind="post" />,
  },
  temporal: {
    label: names.temporal.length > 0 && "Temporal",
    Page: () => <PluginView kind="temporal" />,
  },
  sweep: {
    label: (run.spp.length > 1 || run.seeds > 1) && "Convergence",
    Page: ConvergenceView,
    needs: chosenScene,
  },
  table: { label: "All cells", Page: TableView, needs: () => outline.scenes.map(data.scene) },
};

const RANK_VIEWS: Record<string, View> = {
  overview: { label: "Ranking", Page: RankingView },
  cell: { label: "Compare", Page: RankedCompareView },
  sweep: {
    label: Boolean(outline.ranked?.convergence.length) && "Convergence",
    Page: RankedConvergenceView,
  },
};

const VIEWS = outline.ranked ? RANK_VIEWS : RUN_VIEWS;

const TABS = Object.entries(VIEWS).flatMap(([name, { label }]): [string, string][] =>
  label ? [[name, label]] : [],
);

function UnknownNames({ unknown }: { unknown: ReturnType<typeof unknownNames> }) {
  useTitle("Not in this run");
  return (
    <div class="card unknown">
      <h1>Not in this run</h1>
      {unknown.map(({ name, value, known }) => (
        <div key={name}>
          <Notice>
            This run has no {name === "on" ? "scene" : name} “{value}”.
          </Notice>
          <p class="chips">
            {known.map((each) => (
              <Link key={each} to={{ [name]: each }}>
                {each}
              </Link>
            ))}
          </p>
        </div>
      ))}
      <Link to={Object.fromEntries(unknown.map(({ name }) => [name, null]))}>Go on without it</Link>
    </div>
  );
}

function Fault({ error }: { error: unknown }) {
  useTitle("Cannot be shown");
  return <Notice>{messageOf(error)}</Notice>;
}

/** Shows why a view cannot be drawn, such as a missing file. Each new address gets a new try. */
class Guard extends Component<{ children: ComponentChildren }, { error?: unknown; at?: Address }> {
  static override getDerivedStateFromError(error: unknown) {
    return { error, at: address };
  }

  render() {
    return this.state.at === address ? <Fault error={this.state.error} /> : this.props.children;
  }
}

function ChosenView() {
  const unknown = unknownNames(Object.keys(VIEWS));
  if (unknown.length > 0) return <UnknownNames unknown={unknown} />;
  const { Page } = VIEWS[address.view];
  return <Page />;
}

const root = document.getElementById("app") as HTMLElement;

start({
  load(given) {
    const own = Object.hasOwn(VIEWS, given.view) ? VIEWS[given.view].needs?.(given) : [];
    const pending = [data.rankings(), data.plugins(), ...(own ?? [])].filter(
      (file) => file.isPending,
    );
    return pending.length > 0 ? Promise.all(pending.map((file) => file.settled)) : undefined;
  },
  draw() {
    document.getElementById("summary")?.remove();
    render(
      <>
        <Masthead tabs={TABS} />
        <main tabIndex={-1}>
          <Guard>
            <ChosenView />
          </Guard>
        </main>
        <ErrorFilter />
      </>,
      root,
    );
  },
});
