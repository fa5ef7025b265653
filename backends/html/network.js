// Zooms and moves the drawing of the network.

const drawing = /** @type {SVGSVGElement} */ (document.querySelector("#network"));
const view = drawing.viewBox.baseVal;
const whole = { x: view.x, y: view.y, width: view.width, height: view.height };

/** @param {number} factor */
function zoom(factor, x = view.x + view.width / 2, y = view.y + view.height / 2) {
  if (view.width / factor >= whole.width) Object.assign(view, whole);
  else if (view.width / factor > 100) {
    const [width, height] = [view.width / factor, view.height / factor];
    Object.assign(view, { x: x - (x - view.x) / factor, y: y - (y - view.y) / factor, width, height });
  }
}

const toDrawing = () => /** @type {DOMMatrix} */ (drawing.getScreenCTM()).inverse();

drawing.addEventListener("wheel", (event) => {
  event.preventDefault();
  const point = new DOMPoint(event.clientX, event.clientY).matrixTransform(toDrawing());
  zoom(event.deltaY < 0 ? 1.25 : 0.8, point.x, point.y);
});
drawing.addEventListener("pointermove", (event) => {
  if (!event.buttons) return;
  const scale = toDrawing().a;
  view.x -= event.movementX * scale;
  view.y -= event.movementY * scale;
});
for (const [id, factor] of Object.entries({ "zoom-in": 2, "zoom-out": 0.5, "zoom-all": 0 })) {
  /** @type {HTMLElement} */ (document.getElementById(id)).addEventListener("click", () => zoom(factor));
}

export {};
