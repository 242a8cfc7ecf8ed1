// Choosing the game, the players and the opponents from the server's menu.

import { request } from "./api.js";
import { cardFace, sentences } from "./cards.js";
import { byId, fill, make, showProblem } from "./dom.js";

let menu;
let choice;
let onChoice;
let latest = 0;

function option(name, value, content, attributes = {}) {
  const input = make("input.unseen", {
    type: "radio",
    name,
    value,
    checked: value === choice[name],
    disabled: attributes.disabled,
  });
  return make("label.option", { title: attributes.title }, input, content);
}

function drawGames() {
  const tiles = menu.games.map(({ game, title, summary, emblem }) =>
    option("game", game, [
      make(
        "span.emblem",
        { "aria-hidden": "true" },
        emblem.map((card) => cardFace(card)),
      ),
      make("span", {}, make("strong", {}, title), make("small", {}, summary)),
    ]),
  );
  fill(byId("games"), tiles);
}

function drawPlayers() {
  const { player_counts: counts } = menu.games.find(({ game }) => game === choice.game);
  fill(
    byId("players"),
    counts.map((count) => option("players", count, String(count))),
  );
}

function describe(offers) {
  const { note, rules } = offers.find(({ opponent }) => opponent === choice.opponent);
  byId("opponent-note").textContent = note;
  fill(byId("lobby-rules"), sentences(rules));
  onChoice(choice);
}

async function drawOpponents() {
  const ticket = ++latest;
  byId("deal").disabled = true;
  const offers = await request("GET", `menu/${choice.game}/${choice.players}`);
  if (ticket !== latest) return;
  const usable = offers.filter(({ available }) => available).map(({ opponent }) => opponent);
  choice.opponent = [choice.opponent, menu.fallback].find((opponent) => usable.includes(opponent));
  const options = offers.map(({ opponent, label, available, note }) =>
    option("opponent", opponent, label, { disabled: !available, title: note }),
  );
  fill(byId("opponents"), options).onchange = ({ target }) => {
    choice.opponent = target.value;
    describe(offers);
  };
  describe(offers);
  byId("deal").disabled = false;
}

const refresh = () => drawOpponents().catch((error) => showProblem(error.message));

/** Show the form at the choice `from`, or else at the command line's. */
export async function openLobby(from, chosen, deal) {
  menu = await request("GET", "menu");
  choice = { ...(from ?? menu.start) };
  onChoice = chosen;
  drawGames();
  drawPlayers();
  byId("games").onchange = ({ target }) => {
    choice.game = target.value;
    choice.players = menu.games.find(({ game }) => game === choice.game).players;
    drawPlayers();
    refresh();
  };
  byId("players").onchange = ({ target }) => {
    choice.players = Number(target.value);
    refresh();
  };
  byId("lobby").onsubmit = (event) => {
    event.preventDefault();
    deal(choice);
  };
  await drawOpponents();
}
