// The files of the report: in its folder, or inside the page if that is a single file.
import { gunzipSync, strFromU8 } from "fflate";

import type { Embedded, Outline } from "../types";

function inlineJson<Value>(id: string): Value | undefined {
  const text = document.getElementById(id)?.textContent;
  return text ? JSON.parse(text) : undefined;
}

export const outline = inlineJson<Outline>("outline") as Outline;
export const embedded = inlineJson<Embedded>("embedded");

export function fromBase64(text: string): Uint8Array {
  return Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
}

/** The address of a file in the folder. Results may come from anyone, so a path cannot leave it. */
export function localUrl(path: string): string {
  const segments = path.split("/");
  if (segments.some((segment) => segment === "" || segment === "..")) {
    throw new Error(`“${path}” is not a path inside the report's folder.`);
  }
  return segments.map(encodeURIComponent).join("/");
}

export function unreadable(path: string): Error {
  return new Error(`${path} is missing or damaged. Keep the report's folder together.`);
}

const delivered = new WeakMap<Element, unknown>();

// A page on file:// cannot fetch, so each data file is a script that calls this.
Object.assign(window, {
  aalabData(data: unknown) {
    if (document.currentScript) delivered.set(document.currentScript, data);
  },
});

export function runScript(path: string): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const script = document.createElement("script");
    script.src = localUrl(path);
    script.onload = script.onerror = () => {
      script.remove();
      if (delivered.has(script)) resolve(delivered.get(script));
      else reject(unreadable(path));
    };
    document.head.append(script);
  });
}

export async function readData(name: string): Promise<unknown> {
  if (!embedded) return runScript(`data/${name}.js`);
  return JSON.parse(strFromU8(gunzipSync(fromBase64(embedded.data[name]))));
}
