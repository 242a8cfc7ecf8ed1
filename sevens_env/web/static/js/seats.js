// The players around the table, and the counters that they share.

import { withCards } from "./cards.js";
import { byId, counted, fill, icon, make } from "./dom.js";

function dots(label, filled, total) {
  const marks = Array.from({ length: total }, (_, index) =>
    make(`i.${index < filled ? "on" : ""}`),
  );
  return make("span.fact", {}, label, make("span.dots", { "aria-hidden": "true" }, marks));
}

function facts(seat, scene) {
  if (seat.standing) return [make("span.fact.standing", {}, seat.standing)];
  const { passes_left: left } = seat;
  return [
    make("span.fact", {}, counted(seat.cards, "card")),
    scene.stock !== null && make("span.fact", {}, `${seat.played} played`),
    seat.discarded > 0 && make("span.fact", {}, `${seat.discarded} face down`),
    left !== null && dots(`${left} ${left === 1 ? "pass" : "passes"} left`, left, scene.passes),
    seat.joker && make("span.fact.has-joker", {}, icon("joker"), "Joker"),
  ];
}

function plate(tag, seat, index, scene, ...more) {
  const classes = `${seat.to_move ? "to-move" : ""}.${seat.standing ? "out" : ""}`;
  return make(
    `${tag}.seat.${classes}`,
    { "data-seat": index },
    make("strong", {}, seat.name),
    make("span.facts", {}, facts(seat, scene)),
    ...more,
  );
}

export function drawSeats(scene) {
  const [you, ...others] = scene.seats;
  const plates = others.map((seat, index) => {
    const backs = make(
      "span.backs",
      {},
      Array.from({ length: seat.cards }, () => make("i")),
    );
    return plate("li", seat, index + 1, scene, backs, make("span.said", {}, withCards(seat.said)));
  });
  fill(byId("seats"), plates).classList.toggle("crowded", others.length > 3);
  fill(byId("you"), plate("div", you, 0, scene));

  const { stock, pass_run: run, pass_run_limit: limit } = scene;
  fill(
    byId("counters"),
    stock !== null && make("span.fact", {}, make("span.backs", {}, make("i")), `Stock: ${stock}`),
    limit > 0 && dots(`Passes in a row: ${run} of ${limit}`, run, limit),
  );
}
