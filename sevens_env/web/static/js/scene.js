// Drawing how things stood at one moment, and the list of the moves up to it.

import { drawBoard } from "./board.js";
import { sentences, withCards } from "./cards.js";
import { byId, fill } from "./dom.js";
import { drawHand } from "./hand.js";
import { drawScores } from "./match.js";
import { drawSeats } from "./seats.js";

export function drawScene(state, scene, status, fresh, moves = [], play = null) {
  drawSeats(scene);
  drawBoard(state.board, scene, fresh);
  drawHand(scene, moves, play);
  drawScores(state.match, scene);
  fill(byId("status"), withCards(status));
}

export const drawLog = (moves) => fill(byId("log"), sentences(moves).reverse());
