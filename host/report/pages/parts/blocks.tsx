// The plain pieces that views are made of.
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

interface Parent {
  children: ComponentChildren;
}

export function useTitle(title: string): void {
  useLayoutEffect(() => {
    document.title = `${title} – aalab`;
  }, [title]);
}

export function Card({ title, children }: Parent & { title: string }) {
  return (
    <section class="card" aria-label={title}>
      <h2>{title}</h2>
      {children}
    </section>
  );
}

export function Caption({ children }: Parent) {
  return <p class="caption">{children}</p>;
}

export function Notice({ children }: Parent) {
  return (
    <p class="notice" role="alert">
      {children}
    </p>
  );
}

/** A verdict or a status. */
export function Badge({ word }: { word: string }) {
  return <span class={`badge ${word}`}>{word}</span>;
}

export function Swatch({ colour }: { colour: string }) {
  return <span class="swatch" style={{ background: colour }} />;
}

/** Text from the program or a plugin, in which backticks mark code. Nothing else is markup. */
export function Prose({ text = "" }: { text?: string | null }) {
  const parts = (text ?? "").split(/`([^`\n]+)`/);
  return <>{parts.map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</>;
}

interface TableProps {
  headings?: ComponentChildren[];
  rows: ComponentChildren[][];
  /** The columns from this one on are aligned right. */
  firstNumber?: number;
}

export function Table({ headings, rows, firstNumber = Infinity }: TableProps) {
  const row = (Tag: "th" | "td", cells: ComponentChildren[], key?: number) => (
    <tr key={key}>
      {cells.map((cell, index) => (
        <Tag key={index} class={index >= firstNumber ? "number" : undefined}>
          {cell}
        </Tag>
      ))}
    </tr>
  );
  return (
    <div class="scrolls">
      <table>
        {headings && <thead>{row("th", headings)}</thead>}
        <tbody>{rows.map((cells, index) => row("td", cells, index))}</tbody>
      </table>
    </div>
  );
}

export function Command({ command }: { command: string }) {
  const text = useRef<HTMLPreElement>(null);
  const [done, setDone] = useState({ command: "", word: "" });
  const copy = async () => {
    getSelection()?.selectAllChildren(text.current as Node);
    try {
      await navigator.clipboard.writeText(command);
      setDone({ command, word: "Copied" });
    } catch {
      setDone({ command, word: "Selected" });
    }
  };
  return (
    <div class="copyable">
      <pre ref={text} class="command">
        {command}
      </pre>
      <button type="button" onClick={copy}>
        {done.command === command ? done.word : "Copy"}
      </button>
    </div>
  );
}
