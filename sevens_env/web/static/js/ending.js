// The result of a game or of a round, and what can be asked for afterwards.

import { request } from "./api.js";
import { withCards } from "./cards.js";
import { byId, fill, make, showProblem } from "./dom.js";

export function drawEnding(state, goOn) {
  const panel = byId("ending");
  panel.hidden = !state?.ending;
  if (panel.hidden) return;
  const { ending, id } = state;

  const verdict = make("p", { id: "verdict", role: "status" });
  const review = () =>
    request("GET", `tables/${id}/review`).then(
      ({ text }) => fill(verdict, withCards(text)),
      (error) => showProblem(error.message),
    );
  const ranking = ending.ranking.map(({ place, name, note, you }) =>
    make(
      `li.${you ? "you" : ""}`,
      {},
      make("b", {}, place),
      make("strong", {}, name),
      make("span", {}, note),
    ),
  );
  const buttons = [
    make(
      "button.primary",
      { id: "go-on", click: goOn },
      ending.final ? "Play again" : "Next round",
    ),
    ending.reviewable && make("button", { id: "review", click: review }, "Review my moves"),
    ending.final &&
      make(
        "a.button",
        { id: "record", href: `api/tables/${id}/record`, download: true },
        "Save record",
      ),
  ];
  panel.className = ending.outcome;
  fill(
    panel,
    make(
      "div",
      {},
      make("h2", {}, ending.headline),
      make("p", { id: "reason" }, ending.reason),
      verdict,
      make("div.buttons", {}, buttons),
    ),
    make("ol.ranking", {}, ranking),
  ).scrollIntoView({ block: "nearest" });
}
