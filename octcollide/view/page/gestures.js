// Dragging, scrolling and pinching on a canvas.

// `turn` and `pan` take a move in pixels, and `zoom` a factor. Two fingers, the other buttons or
// Shift pan.
function listenForGestures(canvas, { turn, pan, zoom }) {
  const pointers = new Map();
  canvas.addEventListener("pointerdown", ({ pointerId, x, y }) => {
    canvas.setPointerCapture(pointerId);
    pointers.set(pointerId, { x, y });
  });
  canvas.addEventListener("lostpointercapture", ({ pointerId }) => pointers.delete(pointerId));
  canvas.addEventListener("pointermove", ({ pointerId, x, y, buttons, shiftKey }) => {
    const last = pointers.get(pointerId);
    if (!last) return;
    const other = [...pointers.values()].find((each) => each !== last);
    pointers.set(pointerId, { x, y });
    if (other) {
      const spread = (at) => Math.max(Math.hypot(at.x - other.x, at.y - other.y), 1);
      pan((x - last.x) / 2, (y - last.y) / 2);
      zoom(spread({ x, y }) / spread(last));
    } else {
      (buttons === 1 && !shiftKey ? turn : pan)(x - last.x, y - last.y);
    }
  });
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    zoom(Math.exp(-pixels / 400));
  });
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
}
