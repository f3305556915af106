"use strict";

// A long series has pictures of only some of its frames.
const pages = [...document.querySelectorAll(".frame")];
const numbers = pages.map((page) => Number(page.dataset.frame));
const slider = document.querySelector("#pager input");
const button = document.querySelector("#pager button");
const playingMilliseconds = 120;
let timer = null;

function show(place) {
  slider.value = place;
  pages.forEach((page, other) => { page.hidden = other !== place; });
  for (const cursor of document.querySelectorAll(".cursor")) cursor.setAttribute("d", `M${numbers[place]} 0v100`);
  for (const output of document.querySelectorAll("[data-values]")) {
    const value = Number(output.dataset.values.split(" ")[numbers[place]]);
    output.textContent = Number.isNaN(value) ? "" : value;
  }
}

function showNearest(event) {
  const plot = event.currentTarget;
  const box = plot.getBoundingClientRect();
  const frame = (event.clientX - box.left) / box.width * plot.viewBox.baseVal.width - 0.5;
  const distances = numbers.map((number) => Math.abs(number - frame));
  show(distances.indexOf(Math.min(...distances)));
}

function playOrPause() {
  clearInterval(timer);
  timer = timer ? null : setInterval(() => show((slider.valueAsNumber + 1) % pages.length), playingMilliseconds);
  button.textContent = timer ? "Pause" : "Play";
}

if (pages.length > 0) {
  slider.max = pages.length - 1;
  slider.addEventListener("input", () => show(slider.valueAsNumber));
  button.addEventListener("click", playOrPause);
  for (const plot of document.querySelectorAll(".chart svg")) plot.addEventListener("click", showNearest);
  show(0);
}
