// What probe.js does on the page of a series.
/* global all, errors, texts */
/* exported inspect */
function inspect() {
  const one = (selector) => document.querySelector(selector);
  const state = () => ({
    frames: all(".frame").filter((frame) => frame.offsetHeight > 0).map((frame) => Number(frame.dataset.frame)),
    values: texts("output"),
  });
  const seen = { errors, start: state(), broken: all("img").filter((image) => image.naturalWidth === 0).length };

  one("#pager input").stepUp(2);
  one("#pager input").dispatchEvent(new Event("input"));
  seen.slid = state();

  const plot = one(".chart svg");
  plot.dispatchEvent(new MouseEvent("click", { clientX: plot.getBoundingClientRect().right - 1 }));
  seen.clicked = state();

  seen.buttons = [0, 1].map(() => {
    one("#pager button").click();
    return one("#pager button").textContent;
  });
  return seen;
}
