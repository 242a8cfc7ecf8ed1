// The players around the table, and the counters that they share.

import { withCards } from "./cards.js";
import { byId, fill, icon, make } from "./dom.js";

const backs = (count) =>
  make(
    "span.backs",
    {},
    Array.from({ length: count }, () => make("i")),
  );

/** Words that a narrow name plate leaves to a screen reader. */
const spare = (words) => make("span.spare", {}, words);

function dots(filled, total) {
  const marks = Array.from({ length: total }, (_, index) =>
    make(`i.${index < filled ? "on" : ""}`),
  );
  return make("span.dots", { "aria-hidden": "true" }, marks);
}

function facts(seat, scene) {
  if (seat.standing) return [make("span.fact.standing", {}, seat.standing)];
  const { cards, played, discarded, passes_left: left } = seat;
  const fact = (...content) => make("span.fact", {}, content);
  const passes = left === 1 ? "pass" : "passes";
  return [
    make("span.fact.count", {}, String(cards), spare(cards === 1 ? " card" : " cards")),
    played !== null && fact(`${played} played`),
    discarded > 0 && fact(`${discarded}`, spare(" face"), " down"),
    left !== null && fact(`${left} ${passes}`, spare(" left"), dots(left, scene.passes)),
    seat.joker && make("span.fact.has-joker", {}, icon("joker"), spare(" Joker")),
  ];
}

function plate(tag, seat, index, scene, ...more) {
  const classes = `${seat.to_move ? "to-move" : ""}.${seat.standing ? "out" : ""}`;
  const lines = [make("strong", {}, seat.name), make("span.facts", {}, facts(seat, scene))];
  return make(`${tag}.seat.${classes}`, { "data-seat": index }, make("div", {}, lines, more));
}

export function drawSeats(scene) {
  const [you, ...others] = scene.seats;
  const plates = others.map((seat, index) => {
    const said = make("span.said", {}, withCards(seat.said));
    return plate("li", seat, index + 1, scene, backs(seat.cards), said);
  });
  fill(byId("seats"), plates).classList.toggle("crowded", others.length > 4);
  fill(byId("you"), plate("div", you, 0, scene));

  const { stock, pass_run: run, pass_run_limit: limit } = scene;
  fill(
    byId("counters"),
    stock !== null && make("span.fact", {}, `Stock: ${stock}`),
    limit > 0 && make("span.fact", {}, `Passes in a row: ${run} of ${limit}`, dots(run, limit)),
  );
}
