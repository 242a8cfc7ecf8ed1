// The page's flow: from the lobby to a game, through its moves, and back.

import { request } from "./api.js";
import { sentences } from "./cards.js";
import { byId, fill, showProblem } from "./dom.js";
import { drawAdvice } from "./hand.js";
import { listenToKeys, restoreFocus } from "./keyboard.js";
import { openLobby } from "./lobby.js";
import { secondsThought } from "./match.js";
import { claim, countResult, tally, thisTab } from "./storage.js";
import { showState } from "./table.js";

const [NOT_FOUND, CONFLICT] = [404, 409];
let state = null;
let tallied = null;
let waiting = false;

function drawTally(choice) {
  tallied = choice;
  const { won, tied, lost } = tally(choice);
  byId("tally").textContent = `Won ${won} · Tied ${tied} · Lost ${lost}`;
}

function showScreen(playing) {
  byId("lobby").hidden = playing;
  byId("game").hidden = byId("tools").hidden = !playing;
  byId("resume").hidden = !state;
  byId("title").textContent = playing ? state.title : "Sevens";
  if (playing) drawTally(state.choice);
}

async function toLobby(choice = state?.choice) {
  await openLobby(choice, drawTally, deal);
  showScreen(false);
  byId("games").querySelector(":checked").focus();
}

async function advise() {
  const asked = state;
  const wanted = () => byId("advice").ariaPressed === "true";
  drawAdvice(null);
  if (!wanted() || !asked.adviser || asked.ending || byId("game").ariaBusy === "true") return;
  const advice = await request("GET", `tables/${asked.id}/probabilities`);
  if (wanted() && asked === state && advice.version === asked.version) drawAdvice(advice);
}

async function show(next) {
  const sameGame = next.id === state?.id;
  state = next;
  if (!sameGame) showScreen(true);
  countResult(state);
  byId("rules-title").textContent = state.title;
  fill(byId("game-rules"), sentences(state.rules));
  byId("advice").hidden = !state.adviser;
  byId("advice").title = `Show how likely ${state.adviser} would be to make each of your moves`;
  byId("game").ariaBusy = "true";
  if (!(await showState(state, { play, goOn }))) return;
  byId("game").ariaBusy = "false";
  byId("game").dataset.turn = `${state.id}/${state.version}`;
  if (!byId("game").hidden) drawTally(state.choice);
  restoreFocus();
  await advise();
}

const report = (error) => showProblem(error.message);

/** Send one request that changes the game, and show its answer. A second click is ignored. */
async function change(send) {
  if (waiting) return;
  waiting = true;
  document.body.classList.add("waiting");
  showProblem(null);
  try {
    show(await send()).catch(report);
  } catch (error) {
    report(error);
    await recover(error).catch(report);
  } finally {
    waiting = false;
    document.body.classList.remove("waiting");
  }
}

async function recover({ status }) {
  if (status === CONFLICT) await show(await request("GET", `tables/${state.id}`));
  if (status === NOT_FOUND) {
    state = null;
    await toLobby();
  }
}

function deal(choice) {
  return change(async () => {
    const dealt = await request("POST", "tables", choice);
    if (state) request("DELETE", `tables/${state.id}`).catch(() => {});
    await claim(dealt.id);
    return dealt;
  });
}

function play(action) {
  const move = { version: state.version, action, seconds: state.match ? secondsThought() : 0 };
  return change(() => request("POST", `tables/${state.id}/moves`, move));
}

function goOn() {
  if (state.ending.final) return deal(state.choice);
  return change(() => request("POST", `tables/${state.id}/rounds`, { version: state.version }));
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

byId("new-game").onclick = () => toLobby().catch(report);
byId("resume").onclick = () => {
  showScreen(true);
  restoreFocus();
};
byId("show-rules").onclick = () => byId("rules").showModal();
byId("advice").onclick = () => {
  byId("advice").ariaPressed = String(byId("advice").ariaPressed !== "true");
  advise().catch(report);
};
addEventListener("storage", () => tallied && drawTally(tallied));
listenToKeys();
start().catch(report);
