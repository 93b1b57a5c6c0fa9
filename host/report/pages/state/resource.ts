// Things that take time to load, which a view can ask for while it is drawn.
import { useLayoutEffect, useState } from "preact/hooks";

export class Resource<Value> {
  value?: Value;
  error?: Error;
  isPending = true;
  /** Resolves when loading ends, well or badly. */
  readonly settled: Promise<void>;

  constructor(loading: Promise<Value>) {
    this.settled = loading
      .then(
        (value) => Object.assign(this, { value }),
        (error) => Object.assign(this, { error }),
      )
      .then(() => {
        this.isPending = false;
      });
  }

  /** The value of a resource that has settled, or its error thrown. */
  get(): Value {
    if (this.value === undefined) throw this.error ?? new Error("It is still loading.");
    return this.value;
  }

  async wait(): Promise<Value> {
    await this.settled;
    return this.get();
  }
}

/** The `limit` most recently used resources of one kind. */
export class Shelf<Value> {
  readonly #kept = new Map<string, Resource<Value>>();

  constructor(readonly limit: number) {}

  get(key: string, load: () => Promise<Value>): Resource<Value> {
    const resource = this.#kept.get(key) ?? new Resource(load());
    this.#kept.delete(key);
    this.#kept.set(key, resource);
    if (this.#kept.size > this.limit) this.#kept.delete(this.#kept.keys().next().value ?? "");
    return resource;
  }

  forgetErrors(): void {
    for (const [key, { error }] of this.#kept) if (error) this.#kept.delete(key);
  }
}

/** Draws the component again when `resource` settles. */
export function useResource<Value>(resource?: Resource<Value>): Resource<Value> | undefined {
  const [, redraw] = useState({});
  useLayoutEffect(() => {
    if (resource?.isPending) resource.settled.then(() => redraw({}));
  }, [resource]);
  return resource;
}
