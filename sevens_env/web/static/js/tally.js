// Wins, ties and losses. The server's `tally` says where those of a table belong.

import { byId } from "./dom.js";
import { shared } from "./storage.js";

const GAMES_REMEMBERED = 1000; // well above the number that a server keeps
let shown = null;

function sum(...counts) {
  const total = (outcome) => counts.reduce((all, count) => all + (count?.[outcome] ?? 0), 0);
  return { won: total("won"), tied: total("tied"), lost: total("lost") };
}

const inWords = ({ won, tied, lost }) => `Won ${won} · Tied ${tied} · Lost ${lost}`;

/** The counts for each variant of a table, with any that release 0.1.0 stored moved among them. */
function results({ key, former_keys: formerKeys, former_variant: variant }) {
  const counts = shared.get(`results.${key}`) ?? {};
  for (const former of formerKeys.map((name) => `tally.${name}`)) {
    if (!shared.get(former)) continue;
    counts[variant] = sum(counts[variant], shared.get(former));
    if (shared.set(`results.${key}`, counts)) shared.set(former, null);
  }
  return counts;
}

/** Name the opponent of a game or of the lobby's offer, and show the results against it. */
export function drawTally(table) {
  shown = table;
  const { [table.tally.variant]: own, ...others } = results(table.tally);
  byId("against").textContent = `Against ${table.against}`;
  byId("tally").textContent = inWords(sum(own));
  byId("other-results").textContent = Object.keys(others).length
    ? `With other options or strengths: ${inWords(sum(...Object.values(others)))}`
    : "";
}

/** Count a finished game once, in however many tabs and however often it is shown. */
export function countResult({ id, tally, ending }) {
  const counted = shared.get("counted") ?? [];
  if (!ending?.final || counted.includes(id)) return;
  shared.set("counted", [...counted, id].slice(-GAMES_REMEMBERED));
  const counts = results(tally);
  counts[tally.variant] = sum(counts[tally.variant], { [ending.outcome]: 1 });
  shared.set(`results.${tally.key}`, counts);
}

addEventListener("storage", () => shown && drawTally(shown));
