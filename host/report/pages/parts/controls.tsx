// Links, menus and switches. Each shows a part of the address, and changes it.
import { groups } from "d3-array";
import type { ComponentChildren, ComponentProps } from "preact";
import { useRef } from "preact/hooks";

import { address, type Changes, go, set } from "../state/address";

type LinkProps = { to: Changes } & Pick<
  ComponentProps<"a">,
  | "children"
  | "class"
  | "title"
  | "aria-label"
  | "aria-current"
  | "tabIndex"
  | "draggable"
  | "onClick"
  | "onKeyDown"
  | "onFocus"
>;

export function Link({ to, onClick, ...rest }: LinkProps) {
  const follow: LinkProps["onClick"] = (event) => {
    onClick?.(event);
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(to);
  };
  return <a {...rest} href={`#${address.with(to)}`} onClick={follow} />;
}

export type Option = readonly [value: string | number, text: string, group?: string];

interface ChoiceProps {
  label: string;
  options: readonly Option[];
  value: string | number;
  /** A name in the address, or what a choice changes there. */
  sets: string | ((value: string) => Changes);
}

function choose(sets: ChoiceProps["sets"], value: string): void {
  set(typeof sets === "string" ? { [sets]: value } : sets(value));
}

/** Options that are shown as they are named. */
export function named(values: (string | number)[]): Option[] {
  return values.map((value) => [value, String(value) || "none"]);
}

/**
 * A menu takes letters while it has the focus, so that a name can be typed. It hands them back to
 * the page's keys after a choice from its open list, on Enter or Escape, and after an arrow key.
 */
export function Menu({ label, options, value, sets }: ChoiceProps) {
  const isTyping = useRef(false);
  const key = (event: KeyboardEvent) => {
    const menu = event.currentTarget as HTMLSelectElement;
    if (event.key === "Escape" || (event.key === "Enter" && isTyping.current)) {
      event.preventDefault();
      menu.blur();
    }
    const opens = event.altKey || event.key === "Enter" || (event.key === " " && !isTyping.current);
    isTyping.current = !opens && !["Escape", "Tab"].includes(event.key);
  };
  const stopTyping = () => {
    isTyping.current = false;
  };
  const item = ([each, text]: Option) => (
    <option key={each} value={each}>
      {text}
    </option>
  );
  return (
    <label class="field">
      <span>{label}</span>
      <select
        aria-label={label}
        value={value}
        onKeyDown={key}
        onPointerDown={stopTyping}
        onBlur={stopTyping}
        onChange={({ currentTarget: menu }) => {
          choose(sets, menu.value);
          if (!isTyping.current) menu.blur();
        }}
      >
        {groups(options, (option) => option[2]).flatMap(([group, members]) =>
          group
            ? [
                <optgroup key={group} label={group}>
                  {members.map(item)}
                </optgroup>,
              ]
            : members.map(item),
        )}
      </select>
    </label>
  );
}

/** A labelled row of buttons. */
export function Field({ label, children }: { label: string; children: ComponentChildren }) {
  return (
    <div class="field">
      <span>{label}</span>
      <fieldset class="switcher" aria-label={label}>
        {children}
      </fieldset>
    </div>
  );
}

/** A row of buttons, one of them pressed. With nothing to choose, it is left out. */
export function Switcher({ label, options, value, sets }: ChoiceProps) {
  if (options.length < 2) return null;
  return (
    <Field label={label}>
      {options.map(([each, text]) => (
        <button
          key={each}
          type="button"
          aria-pressed={each === value}
          onClick={() => choose(sets, String(each))}
        >
          {text}
        </button>
      ))}
    </Field>
  );
}

/** The option that the address names, or else the first. */
export function chosenOf<Value extends string>(
  name: string,
  options: readonly (readonly [Value, string])[],
): Value {
  return address.choice(
    name,
    options.map(([value]) => value),
  );
}
