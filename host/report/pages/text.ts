// Figures and names as a reader sees them.
import { clamp } from "./lists";

/** So many significant digits, or more before the point. */
export function figure(value: number, digits = 3): string {
  if (!Number.isFinite(value)) return "∞";
  if (value === 0) return "0";
  const magnitude = Math.floor(Math.log10(Math.abs(value)));
  if (magnitude < -5) return value.toExponential(digits - 1);
  return value.toFixed(clamp(digits - 1 - magnitude, 0, 9));
}

/** The same, or with an exponent if it is very small or large. */
export function significant(value: number, digits: number): string {
  const isExtreme = value !== 0 && (Math.abs(value) < 1e-4 || Math.abs(value) >= 1e6);
  const text = isExtreme ? value.toExponential(digits - 1) : figure(value, digits);
  return text.replaceAll("-", "−");
}

/** With no trailing zeros, as in `4` or `8.9`. */
export function rounded(value: number, digits = 2): string {
  return String(Number(figure(value, digits)));
}

export function signed(value: number, places = 0): string {
  return `${value < 0 ? "−" : value > 0 ? "+" : ""}${Math.abs(value).toFixed(places)}`;
}

export function duration(seconds: number): string {
  return seconds < 1 ? `${figure(seconds * 1e3)} ms` : `${figure(seconds)} s`;
}

export function memorySize(bytes: number): string {
  return bytes < 1e6 ? `${figure(bytes / 1e3)} kB` : `${figure(bytes / 1e6)} MB`;
}

/** `1 cell`, `2 cells`. */
export function count(number: number, noun: string): string {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** `1 ray`, `8.9 rays`. */
export function rays(perPixel: number): string {
  return count(Number(rounded(perPixel)), "ray");
}

/** Cuts the middle, since the plugins of a sweep differ only at the end of their names. */
export function shortened(text: string, most: number): string {
  if (text.length <= most) return text;
  const head = Math.floor(most / 2);
  return `${text.slice(0, head)}…${text.slice(head + 1 - most)}`;
}

/** Breaks text at spaces into lines of at most `most` letters. */
export function wrapped(text: string, most: number): string[] {
  const lines: string[] = [];
  for (const word of text.split(" ")) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + word.length < most)
      lines[lines.length - 1] += ` ${word}`;
    else lines.push(word);
  }
  return lines;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
