// The map beside A and B, with its caption and legend.
import type { ComponentChildren } from "preact";

import type { Source } from "../../model/sources";
import { exposure } from "../../pictures/exposure";
import { hasFloats } from "../../pictures/floats";
import type { Picture } from "../../pictures/images";
import { HdrFlipLegend, MapLegend, RayLegend, WorseLegend } from "../../pictures/legends";
import { MAPS, type MapKind } from "../../pictures/maps";
import { Viewport, type ViewportProps } from "../../pictures/viewport";
import { figure } from "../../text";
import { errorsAreFloats, type Values } from "./values";

export type MapChoice = MapKind | "hdr-flip" | "worse" | "rays" | "none";

interface Props {
  a: Source;
  b: Source;
  reference: Source;
  map: MapChoice;
  values: Values;
  /** What it shares with the panes of A and B. */
  common: Omit<ViewportProps, "label" | "image">;
}

/** Undefined if there is no map to show. */
export function mapPane({ a, b, reference, map, values, common }: Props) {
  const pane = (title: string, summary: string | undefined, ...content: ComponentChildren[]) => ({
    caption: (
      <>
        <span title={title}>{title}</span>
        <span class="muted map-mean">
          {summary && `${values.isCrop ? "crop's " : ""}${summary}`}
        </span>
      </>
    ),
    content,
  });
  const view = (image: string | Picture | undefined, against?: string) => (
    <Viewport key={map} label="Map" image={image} against={against} {...common} />
  );
  const computed = (image: Picture | undefined) =>
    values.error ? (
      <span class="viewport absent">This map needs the pictures' values: see above.</span>
    ) : (
      view(image)
    );
  if (map === "none") return undefined;
  if (map === "rays") {
    const rays = a.cell?.status === "ok" ? a.cell.ray_map : undefined;
    return rays && pane("Rays of A", undefined, view(rays.image), <RayLegend most={rays.max} />);
  }
  if (map === "hdr-flip") {
    return pane("HDR-FLIP of A against B", undefined, view(a.hdrFlipMap), <HdrFlipLegend />);
  }
  if (map === "worse") {
    const [ofA, ofB] = values.worse?.shares.map((share) => `${(100 * share).toFixed(0)}%`) ?? [];
    return pane(
      "Worse pixels",
      values.worse && `A ${ofA}, B ${ofB}`,
      computed(values.worse?.picture),
      <WorseLegend
        reference={reference.label}
        unit={errorsAreFloats ? 1 / (255 * 2 ** exposure()) : undefined}
      />,
    );
  }
  const mean = values.map?.mean;
  return pane(
    `${MAPS[map].label} of A against B${hasFloats ? ", as shown" : ""}`,
    mean === undefined ? undefined : `mean ${map === "error" ? figure(mean) : mean.toFixed(4)}`,
    // The browser can make this one from the files, with no need of their values.
    map === "error" && !exposure() ? view(a.image, b.image) : computed(values.map?.picture),
    <MapLegend kind={map} />,
  );
}
