// What shadow maps cost in error and save in time, on one scene.
import { chosenSpp } from "../../model/boards";
import { Caption, Card, Table } from "../../parts/blocks";
import { Menu } from "../../parts/controls";
import { useCropCamera, ZoomControls } from "../../pictures/camera";
import { Thumbnail } from "../../pictures/thumbnail";
import { Viewport } from "../../pictures/viewport";
import { address } from "../../state/address";
import { data } from "../../state/data";
import { duration, figure } from "../../text";
import type { ShadowComparison } from "../../types";

export function ShadowMapsCard() {
  const spp = chosenSpp();
  const all = data
    .rankings()
    .get()
    .shadow_maps.filter((comparison) => comparison.spp === spp);
  const chosen = all.find(({ scene }) => scene === address.get("scene")) ?? all[0];
  return chosen ? <Comparison key={chosen.scene} all={all} chosen={chosen} /> : null;
}

function Comparison({ all, chosen }: { all: ShadowComparison[]; chosen: ShadowComparison }) {
  const { scene, rays, none, maps, bias, jitter } = chosen;
  const [camera, onSize] = useCropCamera(chosen.focus, ["x", "y", "zoom"]);
  const mapped = maps.map((render) => [`Map of ${render.resolution}`, render] as const).reverse();
  const renders = [["Shadow rays", rays] as const, ...mapped, ["No shadows", none] as const];
  const rows = renders.map(([name, { error, too_dark, too_light, render_s }]) => [
    name,
    ...[error, too_dark, too_light].map((value) => figure(value)),
    duration(render_s),
    (render_s / rays.render_s).toFixed(2),
  ]);
  return (
    <Card title="What do shadow maps cost, and save?">
      <div class="toolbar">
        {all.length > 1 && (
          <Menu
            label="On"
            options={all.map(({ scene }) => [scene, scene])}
            value={scene}
            sets="scene"
          />
        )}
        <ZoomControls camera={camera} />
      </div>
      <p class="sentence">{chosen.sentence}</p>
      <Table
        headings={["", "Error", "Too dark", "Too light", "Time", "Of rays' time"]}
        rows={rows}
        firstNumber={1}
      />
      <div class="shadow-crops">
        <figure>
          <Viewport label="Shadow rays" look={camera} image={rays.image} onSize={onSize} />
          <figcaption>Shadow rays</figcaption>
          <Thumbnail path={rays.image} camera={camera} />
        </figure>
        {mapped.map(([name, { image }]) => (
          <figure key={name}>
            <Viewport label={name} look={camera} image={image} />
            <figcaption>{name}</figcaption>
            <Viewport label={`Error: ${name}`} look={camera} image={image} against={rays.image} />
          </figure>
        ))}
      </div>
      <Caption>
        All are rendered from the same samples, with a bias of {bias} and a jitter of {jitter}.
        Under each map is its error. Aliasing at a shadow's edge is both too dark and too light.
        Acne is too dark, and a shadow that has come loose is too light.
      </Caption>
    </Card>
  );
}
