// Showing a game: the moves that led to a state, one at a time, and then the state.

import { flyIn } from "./board.js";
import { byId } from "./dom.js";
import { drawEnding } from "./ending.js";
import { startClock, stopClock } from "./match.js";
import { stopStepping } from "./review.js";
import { drawLog, drawScene } from "./scene.js";
import { shared } from "./storage.js";

const FLIGHT = 0.55; // the part of each pause that a card spends in the air
const calm = matchMedia("(prefers-reduced-motion: reduce)");
const speed = byId("speed");
speed.value = shared.get("pause") ?? (calm.matches ? 0 : 700);
speed.onchange = () => shared.set("pause", speed.value);

const wait = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
let latest = 0;

function drawFrame(state, { scene, placed, status }, pause) {
  const placeOf = (selector) => document.querySelector(selector)?.getBoundingClientRect();
  const inHand = placed.map(({ card, seat }) =>
    seat === 0 ? placeOf(`#hand [data-card="${card}"]`) : null,
  );
  const fresh = placed.map(({ card }) => card);
  drawScene(state, scene, status, fresh);
  if (calm.matches) return;
  for (const [index, { card, seat }] of placed.entries()) {
    flyIn(card, inHand[index] ?? placeOf(`[data-seat="${seat}"]`), FLIGHT * pause);
  }
}

/** Resolves to false if another state was shown before this one's moves were through. */
export async function showState(state, { play, goOn }) {
  const ticket = ++latest;
  const { frames, log } = state;
  stopClock();
  stopStepping();
  drawEnding(null);

  for (const [index, frame] of frames.entries()) {
    // Once the player is out, the others finish briskly.
    const pause = Number(speed.value) / (frame.scene.seats[0].standing ? 3 : 1);
    if (!pause) break;
    drawFrame(state, frame, pause);
    drawLog(log.slice(0, log.length - frames.length + index + 1));
    await wait(index < frames.length - 1 ? pause : FLIGHT * pause);
    if (ticket !== latest) return false;
  }

  drawScene(state, state.scene, state.prompt, state.fresh, state.moves, play);
  drawLog(log);
  drawEnding(state, goOn);
  if (!state.ending) startClock(state);
  return true;
}
