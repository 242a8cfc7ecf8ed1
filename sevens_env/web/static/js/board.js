// The cards in the middle of the table: a row for each suit of the deck.

import { cardFace, rankOf, spokenName, suitOf } from "./cards.js";
import { byId, fill, icon, make } from "./dom.js";

const SLOTS = { open: "Open", dead: "You discarded" };

function slot(card, { discards, playable }) {
  const kind = discards.includes(card) ? "dead" : playable.includes(card) ? "open" : "";
  const label = kind
    ? { role: "img", "aria-label": `${SLOTS[kind]}: ${spokenName(card)}` }
    : { "aria-hidden": "true" };
  const attributes = { "data-card": card, ...label };
  return make(`div.slot.${kind}`, attributes, rankOf(card), icon(suitOf(card)));
}

export function drawBoard(board, scene, fresh) {
  const place = (card) => {
    if (!scene.table.includes(card)) return slot(card, scene);
    const face = cardFace(card);
    face.classList.toggle("fresh", fresh.includes(card));
    if (scene.laid.includes(card)) {
      face.classList.add("laid");
      face.title = "Laid down by an eliminated player";
    }
    return face;
  };
  const { style } = fill(byId("board"), board.flat().map(place));
  style.setProperty("--columns", board[0].length);
  style.setProperty("--rows", board.length);
}

/** Let a card that has just been drawn on the board arrive from the rectangle `from`. */
export function flyIn(card, from, duration) {
  const face = byId("board").querySelector(`[data-card="${card}"]`);
  const to = face.getBoundingClientRect();
  const x = from.x + from.width / 2 - to.x - to.width / 2;
  const y = from.y + from.height / 2 - to.y - to.height / 2;
  face.animate(
    { transform: [`translate(${x}px, ${y}px) rotate(-8deg)`, "none"], zIndex: [5, 5] },
    { duration, easing: "cubic-bezier(.2, .7, .3, 1)" },
  );
}
