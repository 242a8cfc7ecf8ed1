// Stepping through a finished game, with every hand open and the slips marked.

import { shortName, withCards } from "./cards.js";
import { byId, fill, make } from "./dom.js";
import { drawLog, drawScene } from "./scene.js";

function drawHands({ scene, hands, discards }) {
  const chips = (cards) => withCards(cards.map(shortName).join(" "));
  const lines = scene.seats.map(({ name, to_move: toMove }, seat) =>
    make(
      `li.${toMove ? "to-move" : ""}`,
      {},
      make("strong", {}, name),
      make("span.held", {}, hands[seat].length ? chips(hands[seat]) : "no cards"),
      discards[seat].length > 0 && make("span", {}, " face down: ", chips(discards[seat])),
    ),
  );
  fill(byId("hands"), lines);
}

/** Show on the board who holds each card, which makes a block plain to see. */
function markHolders({ hands, placed }) {
  for (const slot of byId("board").querySelectorAll(".slot")) {
    const card = Number(slot.dataset.card);
    const seat = hands.findIndex((hand) => hand.includes(card));
    if (seat >= 0) slot.classList.add(seat === 0 ? "yours" : "theirs");
    if (seat > 0 && hands.length > 2) slot.dataset.holder = seat;
    slot.classList.toggle("fresh", placed.includes(card));
  }
}

export const stopStepping = () => byId("felt").classList.remove("stepping");

export function stepThrough(state, steps) {
  const last = steps.length - 1;
  const slips = [...steps.keys()].filter((at) => steps[at].slip);
  const slipWords = (at) => (steps[at].slip ? ` A slip: ${steps[at].slip}` : "");
  const entries = state.log.map((move, at) =>
    make(
      `li.${steps[at].slip ? "slip" : ""}`,
      { click: () => show(at) },
      withCards(move + slipWords(at)),
    ),
  );

  function show(at) {
    const status =
      at < last ? `Move ${at + 1} of ${last}: ${state.log[at]}${slipWords(at)}` : "The end.";
    drawScene(state, steps[at].scene, status, []);
    drawHands(steps[at]);
    markHolders(steps[at]);
    byId("status").classList.toggle("slip", Boolean(steps[at].slip));
    for (const [move, entry] of entries.entries()) entry.ariaCurrent = String(move === at);
    entries[at]?.scrollIntoView({ block: "nearest" });
    byId("step-back").onclick = () => show(Math.max(at - 1, 0));
    byId("step-on").onclick = () => show(Math.min(at + 1, last));
    byId("next-slip").onclick = () => show(slips.find((slip) => slip > at) ?? slips[0]);
  }

  byId("stop-stepping").onclick = () => {
    stopStepping();
    drawScene(state, state.scene, state.prompt, state.fresh);
    drawLog(state.log);
    byId("step-through").focus();
  };
  byId("next-slip").hidden = slips.length === 0;
  byId("felt").classList.add("stepping");
  fill(byId("log"), entries.toReversed());
  show(0);
  byId("step-on").focus();
}
