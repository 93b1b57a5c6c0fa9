// Any two pictures of a scene: side by side, under a slider or flipped.
import { cycle, distinct } from "../../lists";
import { outcomeOf, sampleCounts } from "../../model/cells";
import { chosenScene, sceneKeys } from "../../model/choice";
import { chosenSources, type Source } from "../../model/sources";
import { Badge } from "../../parts/blocks";
import { SceneMenu } from "../../parts/choosers";
import { Menu, named } from "../../parts/controls";
import { address, type Changes, set } from "../../state/address";
import { useKeys } from "../../state/keys";
import type { Cell } from "../../types";
import { Comparison } from "./comparison";
import { Details } from "./details";

/** A is a cell by its plugins' names, so that their menus and the other views follow it. */
function asA({ cell, id }: Source): Changes {
  if (!cell) return { a: id };
  return { a: null, sampler: cell.sampler, filter: cell.filter, post: cell.post, spp: cell.spp };
}

export function CompareView() {
  const { scene, cells, focus } = chosenScene();
  const { sources, references, a, b } = chosenSources(scene, cells);
  useKeys(a.checked ? {} : sceneKeys(scene));

  const namesOf = (kind: "sampler" | "filter" | "post") =>
    distinct(cells, (each) => each[kind] ?? "");
  const vary = (changes: Changes) => ({ ...asA(a), ...changes });
  const walk = (across: number, down: number) => {
    if (a.cell) {
      set(
        vary({
          filter: cycle(namesOf("filter"), a.cell.filter, across),
          sampler: cycle(namesOf("sampler"), a.cell.sampler, down),
        }),
      );
    } else if (a.ranked) {
      const peers = sources.filter(({ group }) => group === a.group);
      set({ a: cycle(peers, a, across + down).id });
    }
  };
  const withId = (id: string) => sources.find((source) => source.id === id) ?? a;
  const chooseA = (id: string) => ({
    ...asA(withId(id)),
    ...(withId(id).checked && { x: null, y: null }),
  });
  const chooseB = (id: string): Changes => {
    const { checked } = withId(id);
    return checked ? chooseA(checked.counterpart) : { b: id, ...(a.checked && { a: null }) };
  };
  const cellMenu = (
    label: string,
    name: keyof Cell & ("sampler" | "filter" | "post" | "spp"),
    all: (string | number)[],
  ) =>
    a.cell &&
    (all.length > 1 || name === "sampler") && (
      <Menu
        label={label}
        options={named(all)}
        value={a.cell[name] ?? ""}
        sets={(value) => vary({ [name]: value || null })}
      />
    );
  const board = a.ranked?.board;
  return (
    <Comparison
      {...{ sources, references, a, b, chooseA, chooseB, walk }}
      title={a.checked ? a.label : `${a.label} on ${scene.name}`}
      focus={board?.focuses[board.scenes.indexOf(address.get("scene") ?? "")] ?? focus}
      parent={["scene", "All cells of this scene"]}
      controls={
        <>
          {!a.checked && <SceneMenu scene={scene} />}
          {cellMenu("Sampler", "sampler", namesOf("sampler"))}
          {(scene.textured || a.cell?.status !== "ok") &&
            cellMenu("Filter", "filter", namesOf("filter"))}
          {cellMenu("Post-process", "post", namesOf("post"))}
          {cellMenu("spp", "spp", sampleCounts(cells))}
          {a.cell && <Badge word={outcomeOf(a.cell)} />}
        </>
      }
      details={(values, region) => <Details {...{ scene, a, b, values, region }} />}
    />
  );
}
