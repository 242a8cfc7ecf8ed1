// Choosing the game, the players, the opponents and the options from what the server offers.

import { request } from "./api.js";
import { cardFace, lessons } from "./cards.js";
import { byId, fill, make, report, showProblem } from "./dom.js";
import { drawTally } from "./tally.js";
import { asChoice, recall, remember, tableOf } from "./wishes.js";

const [REFUSED, RETRY_MILLISECONDS] = [422, 1000];
let menu;
let wishes;
let offered; // the promise of the latest offer
let retry;

function wish(change) {
  change();
  remember(wishes);
  refresh();
}

function radio(name, value, chosen, pick, content, disabled = false) {
  const attributes = { type: "radio", id: `${name}-${value}`, name, value, disabled };
  const click = () => wish(pick);
  const input = make("input.unseen", { ...attributes, checked: value === chosen, click });
  return make("label.option", {}, input, content);
}

function drawGames() {
  const tiles = menu.games.map(({ game, title, summary, emblem }) => {
    const faces = emblem.map((card) => cardFace(card));
    const pick = () => {
      wishes.game = game;
      drawPlayers();
    };
    return radio("game", game, wishes.game, pick, [
      make("span.emblem", { "aria-hidden": "true" }, faces),
      make("span", {}, make("strong", {}, title), make("small", {}, summary)),
    ]);
  });
  fill(byId("games"), tiles);
}

function drawPlayers() {
  const { player_counts: counts } = menu.games.find(({ game }) => game === wishes.game);
  const table = tableOf(wishes, menu);
  const buttons = counts.map((count) =>
    radio("players", count, table.players, () => (table.players = count), String(count)),
  );
  fill(byId("players"), buttons);
}

function drawOpponents({ choice, opponents, note }) {
  const buttons = opponents.map(({ opponent, label, reason }) => {
    const pick = () => (wishes.opponent = opponent);
    return radio("opponent", opponent, choice.opponent, pick, label, Boolean(reason));
  });
  const reasons = opponents.map(
    ({ label, reason }) => reason && make("li", {}, make("b", {}, `${label}: `), reason),
  );
  fill(byId("opponents"), buttons);
  fill(byId("unable"), reasons);
  byId("opponent-note").textContent = note;
  byId("strength").value = 100 * choice.strength;
  byId("strength").onchange = ({ target }) =>
    wish(() => {
      wishes.opponent = choice.opponent;
      wishes.strengths[choice.opponent] = target.value / 100;
    });
  describeStrength(Math.round(100 * choice.strength));
}

function describeStrength(percent) {
  byId("strength-note").textContent =
    percent < 100 ? `${percent}%: the rest of its moves are Easy's` : "100%";
}

function drawOptions(controls) {
  const table = tableOf(wishes, menu);
  const lists = controls.map(({ name, label, value, entries }, index) => {
    const items = entries.map(([each, words]) =>
      make("option", { selected: String(each) === String(value) }, words),
    );
    const change = ({ target }) =>
      wish(() => (table.options[name] = entries[target.selectedIndex][0]));
    return make("label", {}, label, make("select", { id: `option-${index}`, change }, items));
  });
  fill(byId("options"), lists);
  byId("usual").hidden = Object.keys(table.options).length === 0;
}

function draw(offer) {
  const focused = document.activeElement.id;
  drawOptions(offer.controls);
  byId("clash").textContent = offer.problem ?? "";
  byId("deal").disabled = byId("opposition").disabled = !offer.choice;
  if (offer.choice) {
    drawOpponents(offer);
    fill(byId("lobby-rules"), lessons(offer.rules));
    if (!byId("lobby").hidden) drawTally(offer);
  }
  byId(focused)?.focus({ preventScroll: true });
}

async function askForOffer() {
  try {
    return await request("POST", "offers", asChoice(wishes, menu));
  } catch (error) {
    if (error.status !== REFUSED) throw error;
    // The wishes were made with another server, which had other opponents or options.
    await readMenu();
    delete wishes.tables[wishes.game];
    drawPlayers();
    return request("POST", "offers", asChoice(wishes, menu));
  }
}

/** Show what the wishes come to. While the server is away, keep asking. */
async function refresh() {
  clearTimeout(retry);
  byId("lobby").ariaBusy = "true";
  const asked = (offered = askForOffer());
  try {
    const offer = await asked;
    if (asked !== offered) return;
    if (retry) showProblem(null);
    retry = null;
    draw(offer);
  } catch (error) {
    if (asked !== offered || byId("lobby").hidden) return;
    report(error);
    if (!error.status) retry = setTimeout(refresh, RETRY_MILLISECONDS);
  }
  byId("lobby").ariaBusy = "false";
}

async function readMenu() {
  const before = menu;
  menu = await request("GET", "menu");
  if (menu.run !== before?.run) remember((wishes = recall(menu)));
  drawGames();
  drawPlayers();
}

/** Fill the form in, let `show` put it on the screen, and hand what is chosen to `deal`. */
export async function openLobby(show, deal) {
  await readMenu();
  byId("lobby").onsubmit = (event) => {
    event.preventDefault();
    offered.then(({ choice }) => choice && deal(choice), refresh);
  };
  show();
  byId("games").querySelector(":checked").focus();
  await refresh();
}

byId("strength").oninput = ({ target }) => describeStrength(target.value);
byId("usual").onclick = () => wish(() => (tableOf(wishes, menu).options = {}));
