// Appended to a report, with an inspect() that works its controls. It replaces the page by what that saw, as
// hexadecimal JSON.
/* global inspect */
/* exported all, errors, texts */
const errors = [];
window.addEventListener("error", (event) => errors.push(event.message));
document.addEventListener("securitypolicyviolation", (event) => errors.push(event.blockedURI));

const all = (selector) => Array.from(document.querySelectorAll(selector));
const texts = (selector) => all(selector).map((element) => element.textContent);

window.addEventListener("load", () => {
  const bytes = new TextEncoder().encode(JSON.stringify(inspect()));
  document.body.textContent = `seen:${Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("")}`;
});
