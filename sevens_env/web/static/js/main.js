// The page's flow: from the lobby to a game, through its moves, and back.

import { request, send } from "./api.js";
import { lessons } from "./cards.js";
import { byId, fill, report, showProblem } from "./dom.js";
import { drawAdvice } from "./hand.js";
import { listenToKeys, restoreFocus } from "./keyboard.js";
import { openLobby } from "./lobby.js";
import { followClock, secondsThought } from "./match.js";
import { claim, thisTab } from "./storage.js";
import { showState } from "./table.js";
import { countResult, drawTally } from "./tally.js";

const [NOT_FOUND, CONFLICT] = [404, 409];
let state = null;
let awaited = null; // the request that is under way

function showScreen(playing) {
  byId("lobby").hidden = playing;
  byId("game").hidden = byId("tools").hidden = !playing;
  byId("resume").hidden = !state;
  byId("title").textContent = playing ? state.title : "Sevens";
  if (playing) drawTally(state);
  followClock();
}

const toLobby = () => openLobby(() => showScreen(false), deal);

async function advise() {
  const asked = state;
  const wanted = () => byId("advice").ariaPressed === "true";
  drawAdvice(null);
  if (!wanted() || asked.ending || byId("game").ariaBusy === "true") return;
  const advice = await request("GET", `tables/${asked.id}/probabilities`);
  if (wanted() && asked === state && advice.version === asked.version) {
    drawAdvice(advice, asked.advice_note);
  }
}

async function show(next) {
  const sameGame = next.id === state?.id;
  state = next;
  if (!sameGame) showScreen(true);
  countResult(state);
  byId("rules-title").textContent = state.title;
  fill(byId("game-rules"), lessons(state.rules));
  byId("advice").title = state.advice_note;
  byId("game").ariaBusy = "true";
  if (!(await showState(state, { play, goOn }))) return;
  byId("game").ariaBusy = "false";
  byId("game").dataset.turn = `${state.id}/${state.version}`;
  if (!byId("game").hidden) drawTally(state);
  restoreFocus();
  await advise();
}

/** Send a request that changes the game, and show its answer. Only a deal can overtake a move. */
async function change(path, body) {
  const isDeal = path === "tables";
  if (awaited && (awaited.isDeal || !isDeal)) return;
  const own = (awaited = { isDeal });
  document.body.classList.add("waiting");
  showProblem(null);
  try {
    const answer = await request("POST", path, body);
    if (isDeal) await sitDownAt(answer);
    if (own === awaited) show(answer).catch(report);
  } catch (error) {
    if (own === awaited) await recover(error).catch(report);
  }
  if (own !== awaited) return;
  awaited = null;
  document.body.classList.remove("waiting");
}

async function sitDownAt({ id }) {
  if (state) send("DELETE", `tables/${state.id}`).catch(() => {});
  await claim(id);
}

async function recover(error) {
  report(error);
  if (error.status === CONFLICT) await show(await request("GET", `tables/${state.id}`));
  if (error.status === NOT_FOUND) {
    state = null;
    await toLobby();
  }
}

const deal = (choice) => change("tables", choice);

function play(action) {
  const move = { version: state.version, action, seconds: state.match ? secondsThought() : 0 };
  return change(`tables/${state.id}/moves`, move);
}

function goOn() {
  if (state.ending.final) return deal(state.choice);
  return change(`tables/${state.id}/rounds`, { version: state.version });
}

async function start() {
  const id = thisTab.get("table");
  if (id && (await claim(id))) {
    try {
      return await show(await request("GET", `tables/${id}`));
    } catch (error) {
      report(error);
      if (error.status !== NOT_FOUND) return;
    }
  }
  thisTab.set("table", null);
  await toLobby();
}

const toggle = (id, aria) => (byId(id)[aria] = String(byId(id)[aria] !== "true"));

byId("new-game").onclick = () => toLobby().catch(report);
byId("resume").onclick = () => {
  showScreen(true);
  restoreFocus();
};
byId("show-moves").onclick = () => toggle("show-moves", "ariaExpanded");
byId("show-rules").onclick = () => {
  byId("rules").showModal();
  followClock();
};
byId("rules").onclose = followClock;
byId("dismiss").onclick = () => showProblem(null);
byId("advice").onclick = () => {
  toggle("advice", "ariaPressed");
  advise().catch(report);
};
listenToKeys();
start().catch(report);
