// The player's cards and the Pass button. The server says which moves there are, and their hints.

import { cardFace, spokenName, suitOf } from "./cards.js";
import { byId, fill, icon, make } from "./dom.js";

const MARKS = { green: "green", red: "red", joker: "joker" };

// With quick bots, the second half of a double click would land on the next turn.
const onSingleClick = (act) => (event) => event.detail < 2 && act();

function handCard(card, move, play) {
  if (!move) return cardFace(card);
  const face = cardFace(card, "button", {
    "data-action": move.action,
    "aria-label": `${spokenName(card)}: ${move.detail}`,
    title: move.detail,
    click: onSingleClick(() => play(move.action)),
  });
  face.classList.add("move", `is-${move.kind}`);
  face.append(make("span.hint", {}, MARKS[move.kind] && icon(MARKS[move.kind]), " ", move.label));
  return face;
}

export function drawHand(scene, moves, play) {
  const suits = new Map();
  for (const card of scene.hand) {
    const face = handCard(
      card,
      moves.find((move) => move.card === card),
      play,
    );
    suits.set(suitOf(card), [...(suits.get(suitOf(card)) ?? []), face]);
  }
  const discards = scene.discards.map((card) => cardFace(card));
  fill(
    byId("hand"),
    [...suits.values()].map((faces) => make("div.run", {}, faces)),
    discards.length > 0 &&
      make("div.run.discards", { role: "group", "aria-label": "Your discards" }, discards),
  ).classList.toggle("choosing", moves.length > 0);

  const pass = moves.find((move) => move.card === null);
  const button = fill(byId("pass"), pass?.label ?? "Pass");
  button.hidden = !scene.passing;
  button.disabled = !pass;
  button.title = pass?.detail ?? "";
  button.dataset.action = pass?.action ?? "";
  button.classList.toggle("fatal", pass?.kind === "fatal");
  button.onclick = onSingleClick(() => play(pass.action));
}

/** Put a bot's probability on each move; `null` takes them away. */
export function drawAdvice(advice) {
  for (const badge of document.querySelectorAll(".chance")) badge.remove();
  const best = Math.max(...(advice?.moves ?? []).map((move) => move.probability));
  for (const { action, probability } of advice?.moves ?? []) {
    const percent = `${Math.round(100 * probability)}%`;
    const button = document.querySelector(`[data-action="${action}"]`);
    button.append(make(`span.chance.${probability === best ? "best" : ""}`, {}, percent));
    button.setAttribute("aria-description", `The bot gives this move ${percent}`);
  }
}
