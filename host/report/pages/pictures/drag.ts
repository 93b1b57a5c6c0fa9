// Dragging with a mouse, a pen or a finger.

/** Calls `move` as the pointer that was pressed in `start` moves. A drag is not also a click. */
export function drag(start: PointerEvent, move: (event: PointerEvent) => void): void {
  if (start.button !== 0) return;
  const node = start.currentTarget as HTMLElement;
  const ended = new AbortController();
  const { signal } = ended;
  let hasMoved = false;
  const follow = (event: PointerEvent) => {
    hasMoved ||= Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) > 3;
    if (hasMoved && event.buttons) move(event);
  };
  const swallow = (event: Event) => {
    if (!hasMoved) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  node.setPointerCapture(start.pointerId);
  node.addEventListener("pointermove", follow, { signal });
  node.addEventListener("click", swallow, { signal, capture: true });
  // The click comes just after the capture is lost.
  node.addEventListener("lostpointercapture", () => setTimeout(() => ended.abort()), { signal });
}
