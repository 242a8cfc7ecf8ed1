// The match's score sheet, and the clock on which the time bonus runs down.

import { byId, fill, make } from "./dom.js";
import { thisTab } from "./storage.js";

export function drawScores(match, scene) {
  byId("scores").hidden = !match;
  if (!match) return;
  const cells = (tag, values) =>
    make(
      "tr",
      {},
      values.map((value) => make(tag, {}, String(value))),
    );
  const rows = scene.seats.map((seat) => cells("td", [seat.name, seat.bonus, seat.total]));
  fill(
    byId("scores"),
    make("h2", {}, `Round ${match.round} of ${match.rounds}`),
    make("table", {}, cells("th", ["Player", "Time bonus", "Total"]), rows),
  );
}

let ticking;

/** The seconds since this turn was first shown. A reload does not turn the clock back. */
export const secondsThought = () =>
  Math.max(0, Date.now() - (thisTab.get("turn")?.since ?? Date.now())) / 1000;

export function startClock({ id, version, match }) {
  if (!match) return;
  const turn = `${id}/${version}`;
  if (thisTab.get("turn")?.turn !== turn) thisTab.set("turn", { turn, since: Date.now() });
  const { bonus_by_tenth: bonuses } = match;
  const tick = () => {
    const bonus = bonuses[Math.floor(10 * secondsThought())] ?? 0;
    const meter = make("progress", { max: bonuses[0], value: bonus, "aria-hidden": "true" });
    fill(byId("clock"), make("span", {}, "Time bonus ", make("b", {}, `+${bonus}`)), meter);
  };
  stopClock();
  tick();
  ticking = setInterval(tick, 100);
  byId("clock").hidden = false;
}

export function stopClock() {
  clearInterval(ticking);
  byId("clock").hidden = true;
}
