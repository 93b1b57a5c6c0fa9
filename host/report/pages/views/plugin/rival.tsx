// The second plugin that a page's charts draw in colour.
import { COLOURS } from "../../charts/figure";
import { Menu, named } from "../../parts/controls";
import { address } from "../../state/address";

export function rivalChoice(name: string, names: string[]) {
  const others = ["", ...names.filter((other) => other !== name)];
  const rival = address.choice("versus", others);
  return {
    about: [rival ? `${name} against ${rival}` : name],
    colourOf: (each: string) =>
      each === name ? COLOURS[0] : each === rival ? COLOURS[1] : undefined,
    control: others.length > 1 && (
      <div class="toolbar">
        <Menu
          label="Compare with"
          options={named(others)}
          value={rival}
          sets={(versus) => ({ versus: versus || null })}
        />
        <span class="caption">Grey lines are the others in this run.</span>
      </div>
    ),
  };
}
