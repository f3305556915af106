"use strict";

// Each stack has one sheet for each layer: a picture of all its slices, one below the other.
const stacks = JSON.parse(document.getElementById("stacks").textContent);
const viewer = document.getElementById("viewer");
const extent = Math.max(...stacks.flatMap((stack) => [stack.width, stack.height]));
const canvasPixels = 640;
const squares = 10;
const maps = ["deformation", "jacobian", "confidence"];
const anatomyShare = 0.3;

function fromTemplate(id) {
  return document.getElementById(id).content.firstElementChild.cloneNode(true);
}

function sliceOf(stack, layer) {
  const sheet = stack.images[layer];
  const canvas = document.createElement("canvas");
  canvas.width = sheet.width;
  canvas.height = sheet.height / stack.indices.length;
  canvas.getContext("2d").drawImage(sheet, 0, -stack.slider.valueAsNumber * canvas.height);
  return canvas;
}

function pixelsOf(canvas) {
  return canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
}

// Black means that a volume has nothing there.
function overlayColour(fixed, moving) {
  if (fixed > 0 && moving > 0) return [fixed, moving, fixed];
  const alone = fixed + moving;
  return [0.35 * alone, 0.45 * alone, 0.7 * alone];
}

function overlaid(fixed, moving) {
  const result = pixelsOf(fixed);
  const other = pixelsOf(moving).data;
  for (let i = 0; i < other.length; i += 4) result.data.set(overlayColour(result.data[i], other[i]), i);
  fixed.getContext("2d").putImageData(result, 0, 0);
  return fixed;
}

function withoutBlack(picture) {
  const result = pixelsOf(picture);
  const { data } = result;
  for (let i = 0; i < data.length; i += 4) data[i + 3] = data[i] + data[i + 1] + data[i + 2] > 0 ? 255 : 0;
  picture.getContext("2d").putImageData(result, 0, 0);
  return picture;
}

function oddSquares({ width, height }) {
  const side = canvasPixels / squares;
  const path = new Path2D();
  for (let row = 0; row * side < height; ++row) {
    for (let x = (1 - (row % 2)) * side; x < width; x += 2 * side) path.rect(x, row * side, side, side);
  }
  return path;
}

function paint(stack, view, canvas) {
  const context = canvas.getContext("2d");
  const draw = (picture) => context.drawImage(picture, 0, 0, canvas.width, canvas.height);
  const mode = viewer.dataset.mode;
  // A scaled picture is not quite opaque, so the one before would show through.
  context.clearRect(0, 0, canvas.width, canvas.height);
  context.save();
  context.imageSmoothingQuality = "high";
  if (view === "grid") {
    draw(sliceOf(stack, "grid"));
    context.globalCompositeOperation = "screen";
    context.globalAlpha = 0.7;
    draw(sliceOf(stack, "after"));
  } else if (maps.includes(view)) {
    draw(sliceOf(stack, view));
    context.globalAlpha = anatomyShare;
    draw(sliceOf(stack, "fixed"));
  } else if (mode === "moving") {
    draw(sliceOf(stack, view));
  } else if (mode === "overlay") {
    draw(overlaid(sliceOf(stack, "fixed"), sliceOf(stack, view)));
  } else {
    draw(sliceOf(stack, "fixed"));
    if (mode === "checkerboard") {
      context.clip(oddSquares(canvas));
      draw(sliceOf(stack, view));
    }
  }
  context.restore();
  const contours = `${view}_contours`;
  if (stack.images[contours] && document.querySelector("#contours :checked")) {
    draw(withoutBlack(sliceOf(stack, contours)));
  }
}

function show(stack) {
  stack.readout.value = `slice ${stack.indices[stack.slider.valueAsNumber]}`;
  for (const [view, canvas] of stack.canvases) paint(stack, view, canvas);
}

function addSlider(stack) {
  const label = document.getElementById("sliders").appendChild(fromTemplate("slider"));
  label.querySelector("b").textContent = stack.name;
  stack.readout = label.querySelector("output");
  stack.slider = label.querySelector("input");
  stack.slider.max = stack.indices.length - 1;
  stack.slider.value = Math.floor(stack.indices.length / 2);
  stack.slider.disabled = stack.indices.length === 1;
  stack.slider.setAttribute("aria-label", `${stack.name} slice`);
  stack.slider.addEventListener("input", () => show(stack));
}

function addTile(stack, row) {
  const tile = row.appendChild(fromTemplate("tile"));
  tile.querySelectorAll("i").forEach((edge, i) => (edge.textContent = stack.letters[i]));
  const canvas = tile.querySelector("canvas");
  // A browser drops thin lines when it shrinks a canvas much.
  const pixels = row.dataset.view === "grid" && viewer.classList.contains("side-by-side") ? 240 : canvasPixels;
  canvas.width = Math.ceil((pixels * stack.width) / extent);
  canvas.height = Math.ceil((pixels * stack.height) / extent);
  return [row.dataset.view, canvas];
}

function setMode(mode) {
  viewer.dataset.mode = mode;
  viewer.querySelector(`input[value=${mode}]`).checked = true;
  for (const hint of viewer.querySelectorAll("[data-for]")) hint.hidden = !hint.dataset.for.includes(mode);
  stacks.forEach(show);
}

// All planes share one scale. Views that are not much wider than high go side by side.
function setColumns() {
  const width = stacks.reduce((sum, stack) => sum + stack.width, 0);
  const height = Math.max(...stacks.map((stack) => stack.height));
  viewer.classList.toggle("side-by-side", width < 2.3 * height);
  viewer.style.setProperty("--aspect", width / height);
  viewer.style.setProperty("--columns", stacks.map((stack) => `minmax(0, ${(100 * stack.width) / width}fr)`).join(" "));
}

for (const part of viewer.querySelectorAll("[data-needs]")) {
  if (!stacks[0].sheets[part.dataset.needs]) part.remove();
}
setColumns();
for (const stack of stacks) {
  stack.images = {};
  for (const [layer, address] of Object.entries(stack.sheets)) {
    stack.images[layer] = Object.assign(new Image(), { src: address });
  }
  addSlider(stack);
  stack.canvases = Array.from(viewer.querySelectorAll("[data-view]"), (row) => addTile(stack, row));
}

// The page's load event waits for the sheets.
window.addEventListener("load", () => {
  document.getElementById("modes").addEventListener("change", (event) => setMode(event.target.value));
  viewer.querySelectorAll("#contours input").forEach((box) => (box.onchange = () => stacks.forEach(show)));
  setMode(viewer.dataset.mode);
});
