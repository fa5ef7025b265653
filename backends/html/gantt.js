// Draws a workflow's tasks on a canvas, with a lane for each core that a machine has in use.

/**
 * @typedef {object} Schedule  The arrays after `deadline` have an entry for each task.
 * @property {string[]} families
 * @property {{name: string, lane: number}[]} machines  Each with its first lane.
 * @property {number} lanes
 * @property {number[]} critical
 * @property {number} makespan
 * @property {number | null} deadline
 * @property {string[]} name
 * @property {number[]} family
 * @property {number[]} lane
 * @property {number[]} span  How many lanes it takes.
 * @property {number[]} start
 * @property {number[]} finish
 */

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {Schedule} */
const plan = JSON.parse(element("schedule").textContent || "");
const canvas = /** @type {HTMLCanvasElement} */ (element("gantt"));
const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
const search = /** @type {HTMLInputElement} */ (element("search"));
const critical = new Set(plan.critical);

const COLOURS = ["#5b93d6", "#e6a23c", "#54b399", "#9a7fd1", "#c98a6b", "#6cc0d9", "#b5b84f", "#9aa5b1"];
const LEFT = 130;
const TOP = 22;
const HEIGHT = Math.min(480, Math.max(60, plan.lanes * 26));
const isDeadlineNear = plan.deadline !== null && plan.deadline < 2 * plan.makespan;
const END = 1.01 * Math.max(plan.makespan, isDeadlineNear ? Number(plan.deadline) : 0) || 1;

/** The seconds and the lanes that are in sight. */
const view = { time: 0, times: END, lane: 0, lanes: plan.lanes };
let chosen = -1;

/** Of the chart. It is kept, since asking the canvas for each task is slow. */
let width = 1;
/** @param {number} time */
const xOf = (time) => LEFT + ((time - view.time) / view.times) * width;
/** @param {number} lane */
const yOf = (lane) => TOP + ((lane - view.lane) / view.lanes) * HEIGHT;
/** @param {string} name */
const themed = (name) => getComputedStyle(canvas).getPropertyValue(name);
/** @param {number} family */
const colourOf = (family) => COLOURS[Math.min(family, COLOURS.length - 1)];

/** @param {number} seconds */
function duration(seconds) {
  const parts = [];
  let rest = Number(seconds.toFixed(3));
  for (const [unit, size] of Object.entries({ d: 86400, h: 3600, min: 60 })) {
    if (rest >= size) parts.push(`${Math.floor(rest / size)} ${unit}`);
    rest %= size;
  }
  if (rest > 0 || parts.length === 0) parts.push(`${Number(rest.toFixed(3))} s`);
  return parts.join(" ");
}

/** @param {number[][]} points */
function drawLine(...points) {
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
  pen.stroke();
}

function drawAxes() {
  const least = (view.times * 130) / width;
  const steps = [1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 43200, 86400];
  const unit = least > 86400 ? 86400 : 1;
  const step = (least > 0.1 && steps.find((each) => each >= least)) || unit * 10 ** Math.ceil(Math.log10(least / unit));
  pen.strokeStyle = themed("--line");
  pen.fillStyle = themed("--faint");
  for (let tick = Math.ceil(view.time / step); tick * step <= view.time + view.times; tick++) {
    const x = Math.round(xOf(tick * step)) + 0.5;
    drawLine([x, 4], [x, TOP + HEIGHT]);
    const label = duration(tick * step);
    if (x + 4 + pen.measureText(label).width < LEFT + width) pen.fillText(label, x + 4, 10);
  }
  let free = TOP;
  plan.machines.forEach((machine, index) => {
    const top = Math.max(TOP, yOf(machine.lane));
    const bottom = yOf(index + 1 < plan.machines.length ? plan.machines[index + 1].lane : plan.lanes);
    if (top < free || bottom <= TOP || top > TOP + HEIGHT - 10) return;
    drawLine([0, Math.round(top) + 0.5], [LEFT + width, Math.round(top) + 0.5]);
    pen.fillText(machine.name, 0, top + 9, LEFT - 8);
    free = top + 15;
  });
}

/**
 * The left, top, width and height of the part of a task's bar that is in sight, at least a pixel each way.
 * @param {number} task
 * @returns {[number, number, number, number] | null}
 */
function barOf(task) {
  const left = Math.max(LEFT, xOf(plan.start[task]));
  const right = Math.min(LEFT + width, xOf(plan.finish[task]));
  const top = yOf(plan.lane[task]);
  const height = (plan.span[task] * HEIGHT) / view.lanes;
  if (right < left || top + height < TOP || top > TOP + HEIGHT) return null;
  return [left, top, Math.max(1, right - left - 1), Math.max(1, height - (height > 3 ? 1 : 0))];
}

function drawTasks() {
  // Many bars may fall on the same pixels, and only the first of them is drawn.
  const reach = new Float32Array(HEIGHT + 2);
  for (let task = 0; task < plan.name.length; task++) {
    const bar = barOf(task);
    if (!bar) continue;
    const [left, top, length, height] = bar;
    const row = Math.max(0, Math.round(top - TOP));
    if (height <= 1 && left + length <= reach[row] + 0.5) continue;
    reach[row] = left + length;
    pen.fillStyle = colourOf(plan.family[task]);
    pen.fillRect(...bar);
    if (height >= 12 && length > 14 && pen.measureText(plan.name[task]).width < length - 6) {
      pen.fillStyle = "#10161d";
      pen.fillText(plan.name[task], left + 4, top + height / 2);
    }
  }
}

function drawMarks() {
  pen.strokeStyle = themed("--critical");
  plan.critical.slice(1).forEach((task, index) => {
    const before = plan.critical[index];
    drawLine([xOf(plan.finish[before]), yOf(plan.lane[before] + plan.span[before] / 2)],
      [xOf(plan.start[task]), yOf(plan.lane[task] + plan.span[task] / 2)]);
  });
  pen.lineWidth = 2;
  for (const task of chosen < 0 ? plan.critical : [...plan.critical, chosen]) {
    const bar = barOf(task);
    if (task === chosen) pen.strokeStyle = themed("--ink");
    if (bar) pen.strokeRect(...bar);
  }
  if (plan.deadline === null) return;
  pen.strokeStyle = themed("--ink");
  pen.lineWidth = 1;
  pen.setLineDash([5, 4]);
  drawLine([xOf(plan.deadline), TOP], [xOf(plan.deadline), TOP + HEIGHT]);
}

function draw() {
  width = canvas.clientWidth - LEFT;
  canvas.style.height = `${TOP + HEIGHT}px`;
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = (TOP + HEIGHT) * devicePixelRatio;
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "12px system-ui, sans-serif";
  pen.textBaseline = "middle";
  drawAxes();
  pen.beginPath();
  pen.rect(LEFT, TOP, width, HEIGHT);
  pen.clip();
  drawTasks();
  drawMarks();
}

/**
 * Shows what is asked for, or the nearest that the plan has.
 * @param {Partial<typeof view>} wanted
 */
function show(wanted) {
  Object.assign(view, wanted);
  view.time = Math.max(0, Math.min(view.time, END - view.times));
  view.lane = Math.max(0, Math.min(view.lane, plan.lanes - view.lanes));
  draw();
}

/**
 * Zooms about a point, given as shares of the chart. Lanes stop growing once their names fit.
 * @param {number} factor
 */
function zoom(factor, across = 0.5, down = 0.5) {
  const times = Math.min(END, Math.max(0.01, END / 1e7, view.times / factor));
  const fewest = Math.min(plan.lanes, HEIGHT / 22);
  const lanes = Math.min(plan.lanes, Math.max(fewest, factor > 1 ? view.lanes / factor : (plan.lanes * times) / END));
  show({ time: view.time + across * (view.times - times), times, lane: view.lane + down * (view.lanes - lanes), lanes });
}

/** @param {number} task */
function describe(task) {
  const [machine] = plan.machines.filter((each) => each.lane <= plan.lane[task]).slice(-1);
  const [start, finish] = [plan.start[task], plan.finish[task]];
  return `${plan.name[task]} runs on ${machine.name} from ${duration(start)} to ${duration(finish)}` +
    (critical.has(task) ? ", on the critical path." : ".");
}

/** @param {MouseEvent} event */
function pointOf(event) {
  const box = canvas.getBoundingClientRect();
  return [(event.clientX - box.left - LEFT) / width, (event.clientY - box.top - TOP) / HEIGHT];
}

/** @param {MouseEvent} event */
function taskAt(event) {
  const [across, down] = pointOf(event);
  const time = view.time + across * view.times;
  const lane = view.lane + down * view.lanes;
  const [slack, laneSlack] = [view.times / width, view.lanes / HEIGHT];
  return plan.lane.findIndex((own, task) => own - laneSlack <= lane && lane <= own + plan.span[task] &&
    plan.start[task] - slack <= time && time <= plan.finish[task] + slack);
}

/**
 * Goes to the task of that name, or to the next whose name has the text.
 * @param {boolean} next
 */
function find(next) {
  const matches = plan.name.flatMap((name, task) => (search.value && name.includes(search.value) ? [task] : []));
  const preferred = matches.filter((task) => (next ? task > chosen : plan.name[task] === search.value));
  chosen = matches.length > 0 ? (preferred.length > 0 ? preferred : matches)[0] : -1;
  element("found").textContent = search.value && `${matches.indexOf(chosen) + 1} of ${matches.length}`;
  element("details").textContent = chosen < 0 ? "" : describe(chosen);
  if (chosen < 0) return draw();
  const times = Math.min(END, Math.max(0.01, END / 1e7, 8 * (plan.finish[chosen] - plan.start[chosen])));
  const lanes = Math.min(plan.lanes, HEIGHT / 22);
  show({ time: plan.start[chosen] - times * 0.4, times, lane: plan.lane[chosen] - lanes / 2, lanes });
}

/**
 * @param {string} label
 * @param {string} style
 */
function addToLegend(label, style) {
  const [entry, swatch] = [document.createElement("span"), document.createElement("i")];
  swatch.style.cssText = style;
  entry.append(swatch, label);
  element("legend").append(entry);
}

plan.families.slice(0, COLOURS.length).forEach((name, family) => {
  const isRest = family === COLOURS.length - 1 && plan.families.length > COLOURS.length;
  addToLegend(isRest ? "others" : name, `background: ${colourOf(family)}`);
});
addToLegend("critical path", "box-sizing: border-box; border: 2px solid var(--critical)");
if (isDeadlineNear) addToLegend("deadline", "width: 0; border-left: 2px dashed var(--ink)");

canvas.addEventListener("wheel", (event) => {
  event.preventDefault();
  const [across, down] = pointOf(event);
  zoom(event.deltaY < 0 ? 1.25 : 0.8, across, down);
});
canvas.addEventListener("pointerdown", (event) => canvas.setPointerCapture(event.pointerId));
canvas.addEventListener("pointermove", (event) => {
  if (event.buttons) {
    return show({
      time: view.time - (event.movementX / width) * view.times,
      lane: view.lane - (event.movementY / HEIGHT) * view.lanes,
    });
  }
  const task = taskAt(event);
  if (task >= 0) element("details").textContent = describe(task);
});
search.addEventListener("input", () => find(false));
search.addEventListener("keydown", (event) => event.key === "Enter" && find(true));
element("zoom-in").addEventListener("click", () => zoom(2));
element("zoom-out").addEventListener("click", () => zoom(0.5));
element("zoom-all").addEventListener("click", () => zoom(0));
addEventListener("resize", draw);
draw();

export {};
