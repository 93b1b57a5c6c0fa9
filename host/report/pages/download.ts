// Saving what the page has made.

/** The file is named after all of `about`, so that different figures do not share a name. */
export function download(contents: Blob, about: string[], extension: string): void {
  const stem = about
    .join(" ")
    .toLowerCase()
    .replace(/-(?=\d)(?<==-)/g, "minus ")
    .replace(/[^\p{L}\p{N}]+/gu, "-")
    .replace(/^-|-$/g, "");
  const anchor = document.createElement("a");
  anchor.href = URL.createObjectURL(contents);
  anchor.download = `${stem.slice(0, 200)}.${extension}`;
  anchor.click();
  setTimeout(() => URL.revokeObjectURL(anchor.href), 60_000);
}
