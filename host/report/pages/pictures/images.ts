// Pictures to look at. A page on file:// may draw these, but not read them back.
import { embedded, localUrl, unreadable } from "../state/files";
import { type Resource, Shelf } from "../state/resource";
import type { Region } from "./region";

export interface Picture {
  bitmap: HTMLImageElement | HTMLCanvasElement;
  /** The part of the image that `bitmap` holds. A single file keeps only a crop of most. */
  region: Region;
}

export function embeddedPicture(path: string) {
  const kept = embedded?.pictures[path];
  if (embedded && !kept) throw new Error("This picture is only in the report's folder.");
  return kept;
}

function imageUrl(path: string): string {
  const kept = embeddedPicture(path);
  return kept ? `data:image/png;base64,${kept.png}` : localUrl(path);
}

const shelf = new Shelf<Picture>(1024);

export function picture(path: string): Resource<Picture> {
  return shelf.get(path, async () => {
    const bitmap = new Image();
    bitmap.src = imageUrl(path);
    await new Promise((resolve, reject) => {
      bitmap.onload = resolve;
      bitmap.onerror = () => reject(unreadable(path));
    });
    const { left = 0, top = 0 } = embeddedPicture(path)?.crop ?? {};
    return { bitmap, region: { left, top, width: bitmap.width, height: bitmap.height } };
  });
}

export function context2d(canvas: HTMLCanvasElement): CanvasRenderingContext2D {
  return canvas.getContext("2d") as CanvasRenderingContext2D;
}
