// The match's score sheet, and the clock on which the time bonus runs down.

import { byId, fill, make } from "./dom.js";
import { thisTab } from "./storage.js";

export function drawScores(match, { seats, over }) {
  byId("scores").hidden = !match;
  if (!match) return;
  const row = (tag, values) =>
    make(
      "tr",
      {},
      values.map((value) => make(tag, {}, String(value))),
    );
  const rounds = seats[0].points.map((_, index) => `R${index + 1}`);
  const head = row("th", ["", over ? "Bonus paid" : "Bonus so far", ...rounds, "Total"]);
  const rows = seats.map((seat) => row("td", [seat.name, seat.bonus, ...seat.points, seat.total]));
  fill(
    byId("scores"),
    make("h2", {}, `Round ${match.round} of ${match.rounds}`),
    make("table", {}, head, rows),
  );
}

// The tab stores it, so that a reload does not turn it back. `since` is null while it stands.
let clock = { spent: 0, since: null, ...thisTab.get("clock") };
let ticking = null;

const milliseconds = () => clock.spent + Math.max(0, Date.now() - (clock.since ?? Date.now()));

/** The seconds for which this turn has been in view. */
export const secondsThought = () => milliseconds() / 1000;

/** Let the clock run only while neither the rules nor the lobby hide the table. */
export function followClock() {
  if (!ticking) return;
  const hidden = byId("rules").open || byId("game").hidden;
  clock = { turn: clock.turn, spent: milliseconds(), since: hidden ? null : Date.now() };
  thisTab.set("clock", clock);
}

export function startClock({ id, version, match }) {
  if (!match) return;
  const turn = `${id}/${version}`;
  if (clock.turn !== turn) clock = { turn, spent: 0, since: null };
  const { bonus_by_tenth: bonuses } = match;
  const tick = () => {
    const bonus = bonuses[Math.floor(10 * secondsThought())] ?? 0;
    const meter = make("progress", { max: bonuses[0], value: bonus, "aria-hidden": "true" });
    fill(byId("clock"), make("span", {}, "Time bonus ", make("b", {}, `+${bonus}`)), meter);
  };
  stopClock();
  ticking = setInterval(tick, 100);
  followClock();
  tick();
  byId("clock").hidden = false;
}

export function stopClock() {
  clearInterval(ticking);
  ticking = null;
  byId("clock").hidden = true;
}
