// The result of a game or of a round, and what can be asked for afterwards.

import { request, send } from "./api.js";
import { withCards } from "./cards.js";
import { byId, fill, make, onSingleClick, report, showProblem } from "./dom.js";
import { stepThrough } from "./review.js";

async function saveRecord({ id }) {
  await send("GET", `tables/${id}/record`); // because a link that fails does not say so
  make("a", { href: `api/tables/${id}/record`, download: true }).click();
}

function button(selector, id, label, act) {
  const click = onSingleClick(() => {
    showProblem(null);
    act().catch(report);
  });
  return make(selector, { id, click }, label);
}

export function drawEnding(state, goOn) {
  const panel = byId("ending");
  panel.hidden = !state?.ending;
  if (panel.hidden) return fill(panel);
  const { ending, id } = state;

  const verdict = make("p", { id: "verdict", role: "status" });
  const review = () => request("GET", `tables/${id}/review`);
  const judge = async () =>
    fill(verdict, withCards((await review()).text)).scrollIntoView({ block: "nearest" });
  const step = async () => {
    const { steps } = await review();
    if (verdict.isConnected) stepThrough(state, steps); // or the next game has begun
  };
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
    button("button.primary", "go-on", ending.final ? "Play again" : "Next round", goOn),
    ending.judged && button("button", "review", "Review my moves", judge),
    button("button", "step-through", "Step through", step),
    ending.final && button("button", "record", "Save record", () => saveRecord(state)),
  ];
  const headline = [make("h2", {}, ending.headline), make("p", { id: "reason" }, ending.reason)];
  panel.className = ending.outcome;
  fill(
    panel,
    make("div.result", {}, make("div", {}, headline, verdict), make("ol.ranking", {}, ranking)),
    make("div.buttons", {}, buttons),
  );
}
