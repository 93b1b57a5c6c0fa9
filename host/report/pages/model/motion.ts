// The sequences that the Motion view can play as A or B.
import { greatest, sort } from "d3-array";

import { address, type Changes } from "../state/address";
import { data } from "../state/data";
import { outline } from "../state/files";
import type { Board, Entry, Method, Rankings, Sequence } from "../types";

/** The reference, or a method's sequence. */
export interface Clip {
  /** Its name in the address and in the menus. */
  name: string;
  /** A sequence that failed has none. */
  images?: string[];
  sequence?: Sequence;
}

export const REFERENCE = "Reference";

export const isMotion = (board: Board): boolean => board.id === "motion";

/** The frame that stands for a sequence in a still. */
export const middleOf = (frames: number): number => Math.floor(frames / 2);

/** Without a texture the filter has no part in the frames, so it is left out. */
export function clipName(method: Method, spp: number, isTextured = true): string {
  const names = [method.sampler, isTextured && method.filter, method.temporal, method.post];
  return `${names.filter(Boolean).join(" + ")} at ${spp} spp`;
}

/** Opens the player on one of a board's entries. */
export function toClip(board: Board, entry: Entry, scene: number): Changes {
  const [x, y] = board.focuses[scene];
  const name = clipName(entry, entry.scenes[scene].spp);
  return { view: "motion", scene: board.scenes[scene], x, y, first: name, second: REFERENCE };
}

/** The board that holds every sequence. A shard has none. */
export function fullestBoard({ boards }: Rankings): Board | undefined {
  return boards.findLast(isMotion);
}

/** The scene and the two clips that the address names. */
export function chosenClips() {
  const motion = data.motion().get();
  if (!motion) throw new Error("This run has no sequences. Make them with aalab run --frames 16.");
  // A shard may have sequences of a scene that none of its other pages know.
  const scenes = motion.scenes.filter(({ name }) =>
    outline.scenes.some((own) => own.name === name),
  );
  const scene = scenes.find(({ name }) => name === address.get("scene")) ?? scenes[0];
  if (!scene) throw new Error("This part of the run has no sequence to play.");

  const figuresOf = ({ sequence }: Clip) => sequence?.measured?.reading.on_scene;
  const methods = sort(
    motion.sequences
      .filter((sequence) => sequence.scene === scene.name)
      .map(
        (sequence): Clip => ({
          name: clipName(sequence, sequence.spp),
          images: sequence.measured?.images,
          sequence,
        }),
      ),
    (clip) => figuresOf(clip)?.visible_error ?? Infinity,
  );
  const clips: Clip[] = [{ name: REFERENCE, images: scene.images }, ...methods];
  const find = (side: string, usual: Clip): Clip => {
    const name = address.get(side);
    if (name === undefined) return usual;
    // A choice holds from scene to scene, though only those with a texture name the filter.
    const named = motion.sequences.filter((own) =>
      [true, false].some((isTextured) => clipName(own, own.spp, isTextured) === name),
    );
    const names = [name, ...named.map((own) => clipName(own, own.spp, scene.textured))];
    return names.flatMap((each) => clips.find((clip) => clip.name === each) ?? [])[0] ?? { name };
  };
  const worst = greatest(methods.slice(1), (clip) => figuresOf(clip)?.flicker);
  const [a, b] = [find("first", methods[0] ?? clips[0]), find("second", worst ?? clips[0])];
  return { motion, scenes, scene, clips, a, b };
}
