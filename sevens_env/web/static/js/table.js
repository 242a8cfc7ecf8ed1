// Showing a game: the moves that led to a state, one at a time, and then the state.

import { drawBoard, flyIn } from "./board.js";
import { sentences, withCards } from "./cards.js";
import { byId, fill } from "./dom.js";
import { drawEnding } from "./ending.js";
import { drawHand } from "./hand.js";
import { drawScores, startClock, stopClock } from "./match.js";
import { drawSeats } from "./seats.js";
import { shared } from "./storage.js";

const FLIGHT = 0.55; // the part of each pause that a card spends in the air
const calm = matchMedia("(prefers-reduced-motion: reduce)");
const speed = byId("speed");
speed.value = shared.get("pause") ?? (calm.matches ? 0 : 700);
speed.onchange = () => shared.set("pause", speed.value);

const wait = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
let latest = 0;

function drawScene(state, scene, fresh, moves = [], play = null) {
  drawSeats(scene);
  drawBoard(scene, fresh);
  drawHand(scene, moves, play);
  drawScores(state.match, scene);
}

function drawFrame(state, { scene, placed, lines }, pause) {
  const placeOf = (selector) => document.querySelector(selector)?.getBoundingClientRect();
  const inHand = placed.map(({ card, seat }) =>
    seat === 0 ? placeOf(`#hand [data-card="${card}"]`) : null,
  );
  drawScene(
    state,
    scene,
    placed.map(({ card }) => card),
  );
  fill(byId("status"), withCards(lines.join(" ")));
  byId("log").prepend(...sentences(lines).reverse());
  if (calm.matches) return;
  for (const [index, { card, seat }] of placed.entries()) {
    flyIn(card, inHand[index] ?? placeOf(`[data-seat="${seat}"]`), FLIGHT * pause);
  }
}

/** Resolves to false if another state was shown before this one's moves were through. */
export async function showState(state, { play, goOn }) {
  const ticket = ++latest;
  stopClock();
  drawEnding(null);
  const newLines = state.frames.flatMap(({ lines }) => lines).length;
  fill(byId("log"), sentences(state.log.slice(0, state.log.length - newLines)).reverse());

  for (const [index, frame] of state.frames.entries()) {
    // Once the player is out, the others finish briskly.
    const pause = Number(speed.value) / (frame.scene.seats[0].standing ? 3 : 1);
    if (!pause) break;
    drawFrame(state, frame, pause);
    await wait(index < state.frames.length - 1 ? pause : FLIGHT * pause);
    if (ticket !== latest) return false;
  }

  drawScene(state, state.scene, state.fresh, state.moves, play);
  fill(byId("log"), sentences(state.log).reverse());
  fill(byId("status"), withCards(state.prompt));
  drawEnding(state, goOn);
  if (!state.ending) startClock(state);
  return true;
}
