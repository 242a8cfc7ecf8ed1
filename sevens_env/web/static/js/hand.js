// The player's cards and the Pass button. The server says which moves there are, and their hints.

import { cardFace, spokenName, suitOf } from "./cards.js";
import { byId, fill, icon, make, onSingleClick } from "./dom.js";

const MARKS = { green: "green", red: "red", joker: "joker" };
const FITS_ONE_ROW = 12; // a card that is a move counts twice

function handCard(card, move, play) {
  if (!move) return cardFace(card);
  const face = cardFace(card, "button", {
    "data-action": move.action,
    "aria-label": `${spokenName(card)}: ${move.detail}`,
    title: move.detail,
    click: onSingleClick(() => play(move.action)),
  });
  face.classList.add("move", `is-${move.kind}`);
  fill(face.querySelector(".pip"), MARKS[move.kind] && icon(MARKS[move.kind]));
  face.append(make("span.hint", {}, move.label));
  return face;
}

/** Two halves that need about the same width, which a narrow screen shows as two rows. */
function halves(faces) {
  const widths = faces.map((face) => (face.matches(".move") ? 2 : 1));
  const total = widths.reduce((sum, width) => sum + width, 0);
  if (total <= FITS_ONE_ROW) return [faces];
  let sum = 0;
  const cut = widths.findIndex((width) => (sum += width) > total / 2);
  return [faces.slice(0, cut), faces.slice(cut)];
}

export function drawHand(scene, moves, play) {
  const faces = scene.hand.map((card, index) => {
    const move = moves.find((move) => move.card === card);
    const face = handCard(card, move, play);
    const next = scene.hand[index + 1];
    face.classList.toggle("ends-suit", next === undefined || suitOf(next) !== suitOf(card));
    return face;
  });
  const rows = halves(faces).map((half) => make("div.row", {}, half));
  fill(byId("hand"), rows).classList.toggle("choosing", moves.length > 0);

  const pass = moves.find((move) => move.card === null);
  const button = fill(byId("pass"), pass?.label ?? "Pass");
  button.hidden = !scene.passing;
  button.disabled = !pass;
  button.title = pass?.detail ?? "";
  button.dataset.action = pass?.action ?? "";
  button.dataset.kind = pass?.kind ?? "";
  button.onclick = onSingleClick(() => play(pass.action));
}

/** Put a bot's probability on each move, and say whose they are. `null` takes them away. */
export function drawAdvice(advice, note) {
  byId("adviser").textContent = advice ? note : "";
  for (const badge of document.querySelectorAll(".chance")) badge.remove();
  const best = Math.max(...(advice?.moves ?? []).map((move) => move.probability));
  for (const { action, probability } of advice?.moves ?? []) {
    const percent = `${Math.round(100 * probability)}%`;
    const button = document.querySelector(`[data-action="${action}"]`);
    button.append(make(`span.chance.${probability === best ? "best" : ""}`, {}, percent));
    button.setAttribute("aria-description", `${note}: ${percent}`);
  }
}
