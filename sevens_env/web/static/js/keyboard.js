// Playing without a mouse.

import { byId } from "./dom.js";

const SHORTCUTS = { p: "pass", b: "advice", r: "show-rules", n: "new-game" };
const WHILE_STEPPING = { ArrowLeft: "step-back", ArrowRight: "step-on", Escape: "stop-stepping" };
const STEPS = { ArrowLeft: -1, ArrowRight: 1 };
let inUse = false;

const choices = () => [...document.querySelectorAll("#hand button, #pass:enabled")];

/** Each turn draws new buttons, so someone who uses the keyboard is put back on the first. */
export function restoreFocus() {
  if (!inUse || byId("rules").open || document.activeElement.matches("select")) return;
  // One Enter too many must cost nothing: so not Pass while there is a card, nor Play again.
  (byId("ending").hidden ? choices()[0] : byId("ending"))?.focus();
}

export function listenToKeys() {
  addEventListener("pointerdown", () => (inUse = false));
  addEventListener("keydown", (event) => {
    inUse = true;
    const elsewhere = byId("game").hidden || byId("rules").open || event.target.matches("select");
    if (elsewhere || event.ctrlKey || event.metaKey || event.altKey) return;
    if (byId("felt").matches(".stepping") && event.key in WHILE_STEPPING) {
      byId(WHILE_STEPPING[event.key]).click();
      event.preventDefault();
    } else if (event.key in STEPS) {
      const buttons = choices();
      const at = buttons.indexOf(document.activeElement);
      buttons.at(at < 0 ? 0 : (at + STEPS[event.key]) % buttons.length)?.focus();
      event.preventDefault();
    } else if (event.repeat) {
      // A key that is held down must not play the next turn too.
      if (event.key === "Enter") event.preventDefault();
    } else {
      const button = byId(SHORTCUTS[event.key.toLowerCase()]);
      if (button && !button.hidden) button.click();
    }
  });
}
