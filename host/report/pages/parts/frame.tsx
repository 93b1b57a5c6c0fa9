// The header, and the list of keys.
import { Fragment } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

import { download } from "../download";
import { saveCsv } from "../model/csv";
import { hasFloats } from "../pictures/floats";
import { address, go, set } from "../state/address";
import { data } from "../state/data";
import { embedded, outline } from "../state/files";
import { useKeys } from "../state/keys";
import { Link } from "./controls";

function switchTheme(): void {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  set({ theme: address.choice("theme", ["light", "dark"], system) === "dark" ? "light" : "dark" });
}

/** `tabs` holds each view's name and label. */
export function Masthead({ tabs }: { tabs: [string, string][] }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const showKeys = () => dialog.current?.showModal();
  const theme = address.choice("theme", ["system", "light", "dark"]);
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);
  useKeys({
    t: switchTheme,
    "?": showKeys,
    ...Object.fromEntries(tabs.map(([view], index) => [index + 1, () => go({ view })])),
  });
  return (
    <header class="masthead">
      <Link class="brand" to={{ view: "overview" }}>
        <svg viewBox="0 0 3 3" aria-hidden="true">
          <path d="M2 0h1v3H0V2h1V1h1z" />
          <path opacity=".4" d="M1 0h1v1H1v1H0V1h1z" />
        </svg>
        aalab
      </Link>
      <nav class="views" aria-label="Views">
        {tabs.map(([view, label]) => (
          <Link key={view} to={{ view }} aria-current={view === address.view ? "page" : undefined}>
            {label}
          </Link>
        ))}
      </nav>
      <div class="tools">
        <Exports />
        <button
          type="button"
          class="quiet"
          title="Switch between light and dark (t)"
          onClick={switchTheme}
        >
          Theme
        </button>
        <button type="button" class="quiet keys" title="List the keys (?)" onClick={showKeys}>
          Keys
        </button>
      </div>
      <dialog ref={dialog} aria-label="Keys">
        <KeyList views={Math.min(9, tabs.length)} />
      </dialog>
    </header>
  );
}

function Exports() {
  const saveAll = async () => {
    if (embedded?.table) return download(new Blob([embedded.table]), ["cells"], "csv");
    const scenes = await Promise.all(outline.scenes.map((scene) => data.scene(scene).wait()));
    saveCsv(
      scenes.flatMap(({ cells }) => cells),
      [],
    );
  };
  const summary = embedded?.summary ?? "";
  // A browser ignores `download` on a link to the disk, and would show the file in the report's place.
  const file = (href: string, label: string) => (
    <a href={href} target="_blank" rel="noopener">
      {label}
    </a>
  );
  return embedded ? (
    <>
      <button type="button" class="quiet" onClick={saveAll}>
        CSV
      </button>
      <button
        type="button"
        class="quiet"
        onClick={() => download(new Blob([summary]), ["summary"], "md")}
      >
        Markdown
      </button>
    </>
  ) : (
    <>
      {file("cells.csv", "CSV")}
      {file("summary.md", "Markdown")}
      {file("results.json", "JSON")}
    </>
  );
}

function KeyList({ views }: { views: number }) {
  const groups = {
    Anywhere: [
      [`1 … ${views}`, "The views, in order"],
      ["[ ]", "Previous, next scene, board or plugin"],
      ["t", "Light or dark"],
      ["Enter", "Leave a menu after typing a name into it"],
      ["?", "This list"],
    ],
    Pictures: [
      ["w a s d", "Move the crop; with Shift, by one pixel"],
      ["+ -", "Zoom, as does Ctrl with the wheel"],
      ["0", "Back to the first crop"],
      ...(hasFloats ? [[", .", "Half a stop darker, brighter"]] : []),
      ["↑ ↓ ← →", "Another cell or dot, once the grid, the pictures or a plot has the focus"],
      ["e", "Next map"],
    ],
    ...(outline.middle_frames && {
      Motion: [
        ["k", "Pause or play, as does the space bar once the pictures have the focus"],
        [", .", "Previous, next frame"],
        ["m", "Side by side or slider"],
      ],
    }),
    Compare: [
      ["f", "Flip between A and B"],
      ["m", "Side by side, slider or flip"],
      ["p", "Pin A as B"],
      ["Esc", "Back to where you came from"],
    ],
  };
  return (
    <>
      <form method="dialog">
        <h2>Keys</h2>
        <button type="submit" class="quiet">
          Close
        </button>
      </form>
      {Object.entries(groups).map(([title, rows]) => (
        <section key={title}>
          <h3>{title}</h3>
          <dl>
            {rows.map(([keys, meaning]) => (
              <Fragment key={keys}>
                <dt>
                  {keys.split(" ").map((key) => (key === "…" ? "… " : <kbd key={key}>{key}</kbd>))}
                </dt>
                <dd>{meaning}</dd>
              </Fragment>
            ))}
          </dl>
        </section>
      ))}
    </>
  );
}
