/** Keyboard shortcuts, and the current tab kept in view on a phone. Every page works without them. */
export const SCRIPT = `
const SETTING = "defwatch-shortcuts";
const toggle = document.getElementById("shortcuts-on");
toggle.checked = localStorage.getItem(SETTING) !== "off";
toggle.addEventListener("change", () => localStorage.setItem(SETTING, toggle.checked ? "on" : "off"));

function step(by) {
  const rows = [...document.querySelectorAll("[data-row]")];
  const at = rows.indexOf(document.activeElement);
  rows[at === -1 ? 0 : at + by]?.focus();
}

function press(control) {
  if (control.type === "search") return control.select();
  control.click();
  // After "a", focus stays out of the reason, so that a second thought such as "b" is a choice and not text.
  if (control.type === "radio") (control.value === "approve" ? control : control.form.elements.reason).focus();
}

const controlFor = (key) => [...document.querySelectorAll("[data-key]")].find(({ dataset }) => dataset.key === key);

// A reason of one shortcut's letter was meant as that shortcut.
document.addEventListener("submit", (event) => {
  const { reason } = event.target.elements;
  const control = toggle.checked && controlFor(reason?.value);
  if (control?.form !== event.target) return;
  event.preventDefault();
  reason.value = "";
  press(control);
});

document.addEventListener("keydown", (event) => {
  if (event.target.matches("input:not([type=radio], [type=checkbox]), select")) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  if (!toggle.checked || event.ctrlKey || event.metaKey || event.altKey) return;
  const control = controlFor(event.key);
  const isReason = event.target.name === "action" && /^\\S$/.test(event.key) && control?.type !== "radio";
  if (isReason) return event.target.form.elements.reason.focus();
  if (control) press(control);
  else if (event.key === "j" || event.key === "k") step(event.key === "j" ? 1 : -1);
  else return;
  event.preventDefault();
});

document.addEventListener("change", ({ target }) => {
  if (target.name === "action") target.form.elements.reason.required = target.value === "suppress";
});

for (const current of document.querySelectorAll("nav > [aria-current]")) {
  const { left, width } = current.getBoundingClientRect();
  current.parentElement.scrollLeft = left + (width - innerWidth) / 2;
}
`;
