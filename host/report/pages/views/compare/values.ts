// All that Compare works out from the pixels of A and B.
import type { Source } from "../../model/sources";
import { exposure } from "../../pictures/exposure";
import { exposed, type Floats, floatsOf, hasFloats } from "../../pictures/floats";
import type { Picture } from "../../pictures/images";
import { isMap, type PixelMap, pixelMap, type WorseMap, worseMap } from "../../pictures/maps";
import { type Pixels, pixels, toPicture } from "../../pictures/pixels";
import { area, overlap } from "../../pictures/region";
import { address } from "../../state/address";
import { outline } from "../../state/files";
import { Shelf, useResource } from "../../state/resource";

export interface Values {
  /** What the panes of A and B show: a path, or a picture at the exposure once that is made. */
  shown: (string | Picture | undefined)[];
  /** Of A and B as they are shown, once both are loaded. */
  both?: [Pixels, Pixels];
  /** Their own numbers, in a report that has floats. */
  floats?: [Floats, Floats];
  map?: PixelMap;
  worse?: WorseMap;
  /** Whether they are of a crop only, as in a single file. */
  isCrop: boolean;
  isPending: boolean;
  error?: Error;
}

export const SPREADS = [
  ["pixel", "Each pixel"],
  ["window", "Averaged"],
] as const;

/** Whether errors are taken from the floats, as the scores were. */
export const errorsAreFloats = hasFloats && (outline.ranked?.compared_as ?? "bytes") !== "bytes";

const shelf = new Shelf<Pixels & { picture: Picture }>(6);

function useLoaded(source: Source | undefined) {
  const stops = exposure();
  const files = source?.image ? { image: source.image, floats: source.floats } : undefined;
  const key = JSON.stringify([files, stops]);
  const floats = useResource(files && hasFloats ? floatsOf(files) : undefined);
  const plain = useResource(files && !stops ? pixels(files.image) : undefined);
  const expose = async (values: Floats) => {
    const made = exposed(values, stops);
    return { ...made, picture: toPicture(made) };
  };
  const made = useResource(
    floats && stops ? shelf.get(key, () => floats.wait().then(expose)) : undefined,
  );
  return {
    key,
    floats: floats?.value,
    pixels: plain?.value ?? made?.value,
    shown: stops ? made?.value?.picture : files?.image,
    resources: [plain, floats, made],
  };
}

/** `reference` is what the map of where A is worse measures against. */
export function useValues(a: Source, b: Source, kind: string, reference?: Source): Values {
  const hasBoth = Boolean(a.image && b.image);
  const all = [
    useLoaded(hasBoth ? a : undefined),
    useLoaded(hasBoth ? b : undefined),
    useLoaded(hasBoth && kind === "worse" ? reference : undefined),
  ];
  const [first, second] = all;
  const both: Values["both"] = first.pixels && second.pixels && [first.pixels, second.pixels];
  const map = useResource(
    both && isMap(kind) ? pixelMap(kind, [first.key, second.key], both) : undefined,
  );
  const three = all.flatMap((each) => (errorsAreFloats ? each.floats : each.pixels) ?? []);
  const options = {
    isAveraged: address.get("spread") === "window",
    scale: errorsAreFloats ? 255 * 2 ** exposure() : 1,
  };
  const keys = all.map(({ key }) => key);
  const worse = useResource(three.length === 3 ? worseMap(keys, three, options) : undefined);
  const resources = [...all.flatMap((each) => each.resources), map, worse];
  const kept = worse?.value?.colours ?? (both && overlap(...both));
  return {
    shown: hasBoth ? [first.shown, second.shown] : [a.image, b.image],
    both,
    floats: first.floats && second.floats && [first.floats, second.floats],
    map: map?.value,
    worse: worse?.value,
    isCrop: Boolean(kept && !a.checked && area(kept) < outline.run.width * outline.run.height),
    isPending: resources.some((each) => each?.isPending),
    error: resources.find((each) => each?.error)?.error,
  };
}
