// How a card looks and what it is called.

import { icon, make } from "./dom.js";

const SUITS = ["spades", "hearts", "diamonds", "clubs"];
const RANKS = ["A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K"];
const SIGNS = "♠♥♦♣";
const SPOKEN = { A: "ace", J: "jack", Q: "queen", K: "king" };

export const suitOf = (card) => SUITS[Math.floor(card / RANKS.length)] ?? "joker";
export const rankOf = (card) => RANKS[card % RANKS.length];

export function spokenName(card) {
  if (suitOf(card) === "joker") return "Joker";
  return `${SPOKEN[rankOf(card)] ?? rankOf(card)} of ${suitOf(card)}`;
}

export function cardFace(card, tag = "div", attributes = {}) {
  const suit = suitOf(card);
  const corner =
    suit === "joker" ? make("b", {}, "JOKER") : [make("b", {}, rankOf(card)), icon(suit)];
  return make(
    `${tag}.card.${suit}`,
    {
      "data-card": card,
      role: tag === "div" && "img",
      "aria-label": spokenName(card),
      ...attributes,
    },
    make("span.corner", {}, corner),
    make("span.pip", {}, icon(suit)),
  );
}

/** A sentence from the server, with its card names, such as ♠6, drawn as little cards. */
export function withCards(text) {
  return text.split(/([♠♥♦♣](?:10|[2-9AJQK]))/).map((part, index) => {
    if (index % 2 === 0) return part;
    const [suit, rank] = [SUITS[SIGNS.indexOf(part[0])], part.slice(1)];
    const label = `${SPOKEN[rank] ?? rank} of ${suit}`;
    return make(`span.named.${suit}`, { role: "img", "aria-label": label }, rank, icon(suit));
  });
}

export const shortName = (card) =>
  suitOf(card) === "joker" ? "Joker" : SIGNS[SUITS.indexOf(suitOf(card))] + rankOf(card);

export const sentences = (lines) => lines.map((line) => make("li", {}, withCards(line)));

/** The sections of the rules. */
export const lessons = (rules) =>
  rules.flatMap(({ title, lines }) => [make("h3", {}, title), make("ul", {}, sentences(lines))]);
