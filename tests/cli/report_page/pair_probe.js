// What probe.js does on the page of a pair.
/* global all, errors, texts */
/* exported inspect */
function measure(canvas) {
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  let colour = 0;
  let digest = 0;
  for (let i = 0; i < data.length; i += 4) {
    if (data[i] === data[i + 2]) colour += Math.abs(data[i] - data[i + 1]) / (data.length / 4);
    digest = (31 * digest + data[i] + data[i + 1]) % 1000000007;
  }
  const { width, height } = canvas.getBoundingClientRect();
  return { colour, digest, aspect: width / height };
}

function views() {
  const tiles = (view) => [view.dataset.view, Array.from(view.querySelectorAll("canvas"), measure)];
  return { slices: texts("output"), ...Object.fromEntries(all("[data-view]").map(tiles)) };
}

function inspect() {
  const outlined = views();
  for (const box of all("#contours input")) box.click();
  const seen = { errors, outlined, start: views(), mode: document.querySelector(":checked").value };
  for (const id of ["fixed", "moving", "command"]) seen[id] = document.getElementById(id).textContent;
  seen.grade = document.getElementById("verdict").className;
  seen.warnings = texts("#warnings li");
  seen.letters = texts("[data-view=after] i");
  seen.curves = all("polyline").map((curve) => curve.points.length);
  seen.bars = all(".bar img").filter((bar) => bar.naturalWidth > 0).length;
  seen.addresses = all("[src], [href]").map((element) => (element.src || element.href).slice(0, 5));
  seen.injected = all("marquee").length;

  const slider = document.querySelector("input[type=range]");
  slider.stepUp(3);
  slider.dispatchEvent(new Event("input"));
  seen.slid = views();
  for (const mode of ["checkerboard", "fixed", "moving"]) {
    document.querySelector(`input[value=${mode}]`).parentElement.click();
    seen[`as_${mode}`] = views();
  }
  return seen;
}
