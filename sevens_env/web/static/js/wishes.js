// What the player has picked in the lobby. It outlasts a table that cannot grant it, and a restart.

import { shared } from "./storage.js";

/** The stored wishes, under whatever the command line of a newly started server names. */
export function recall({ start, run, games, strengths, ...names }) {
  const wishes = { tables: {}, strengths: {}, ...shared.get("wishes") };
  const restarted = wishes.run !== run;
  if ((restarted && names.names_table) || !games.some(({ game }) => game === wishes.game)) {
    wishes.game = start.game;
    wishes.tables[start.game] = { players: start.players, options: start.options };
  }
  if ((restarted && names.names_opponent) || !(wishes.opponent in strengths)) {
    wishes.opponent = start.opponent;
    wishes.strengths[start.opponent] = start.strength;
  }
  return { ...wishes, run };
}

export const remember = (wishes) => shared.set("wishes", wishes);

/** The players and options wished for in the chosen game, to read or to change. */
export function tableOf(wishes, menu) {
  const { players } = menu.games.find(({ game }) => game === wishes.game);
  return (wishes.tables[wishes.game] ??= { players, options: {} });
}

export function asChoice(wishes, menu) {
  const { game, opponent, strengths } = wishes;
  const strength = strengths[opponent] ?? menu.strengths[opponent];
  return { game, opponent, strength, ...tableOf(wishes, menu) };
}
