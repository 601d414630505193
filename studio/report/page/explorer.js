// From a configuration to its climbs, a level, and its verdicts. Data only ever becomes text nodes.
"use strict";
(() => {
  addEventListener("beforeprint", () => document.querySelectorAll("section > details").forEach((each) => (each.open = true)));
  const data = JSON.parse(document.getElementById("data").textContent);
  const [choice, search, climbs, panel] = ["config", "search", "climbs", "attempt"].map((id) => document.getElementById(id));
  if (!choice) return;
  const MOST_ROWS = 1000;
  const MARKS = { pass: "✓", fail: "✗", ungraded: "?", "": "·" };
  const OUTCOMES = { pass: "passed", fail: "failed", ungraded: "ungraded" };
  const VERDICTS = { "+": "pass", "-": "fail", "?": "ungraded" };

  function make(tag, properties, ...children) {
    const node = Object.assign(document.createElement(tag), properties);
    node.append(...children);
    return node;
  }

  const mark = (outcome, text = MARKS[outcome], tag = "span") => make(tag, { className: `mark ${outcome}` }, text);

  function criterion(sign, [id, section, target, expected, evidence], [by, reason, ...quotes]) {
    const facts = [["Criterion", `${id}, in ${section}`], ["Expected", expected], ["Evidence", evidence], ["Decided by", by], ["Reason", reason]];
    const rows = [...facts, ...quotes.map((quote) => ["Quote", quote])];
    const list = make("dl", {}, ...rows.flatMap(([name, text]) => [make("dt", {}, name), make("dd", {}, text)]));
    return make("details", { open: sign !== "+" }, make("summary", {}, mark(VERDICTS[sign]), target || id), list);
  }

  function attempt(ladder, [level, number, outcome, verdicts, label, key]) {
    const signs = [...verdicts];
    const detail = data.details?.[key];
    const met = `${signs.filter((sign) => sign === "+").length} of ${signs.length} criteria met.`;
    const about = [signs.length ? met : "Not graded yet.", label && `Labelled ${label}.`, detail?.note];
    if (key && !detail) about.push(`The page had no room for more; see studio report --show ${key.replace(/^\d+ /, "")}.`);
    const box = make("div", {},
      make("h3", {}, `${ladder}, level ${level}${number > 1 ? ", revision" : ""}: ${OUTCOMES[outcome]}`),
      make("p", { className: "note" }, about.filter(Boolean).join(" ")));
    if (!detail) {
      box.append(...signs.map((sign, at) => mark(VERDICTS[sign], sign === "+" ? `${at + 1}` : MARKS[VERDICTS[sign]] + (at + 1))));
      return box;
    }
    const order = [...signs.keys()].sort((one, other) => (signs[one] === "+") - (signs[other] === "+"));
    box.append(
      make("details", {}, make("summary", {}, "Transcript"), make("pre", {}, detail.transcript || "Nothing was recorded.")),
      ...order.map((at) => criterion(signs[at], data.rubrics[detail.rubric][at], detail.grades[at])));
    return box;
  }

  function levelMark(first, nth, [ladder, , cleared, most, levels, ...attempts]) {
    if (nth >= levels) return "";
    const here = attempts.filter(([level]) => level === first + nth);
    if (!here.length) {
      const stopped = most > cleared ? "ungraded" : attempts.length ? "" : "fail";
      return mark(nth < cleared ? "pass" : nth === cleared ? stopped : "");
    }
    const best = ["pass", "ungraded", "fail"].map((outcome) => here.find((each) => each[2] === outcome)).find(Boolean);
    const button = mark(best[2], MARKS[best[2]] + (best[2] === "pass" && best[1] > 1 ? "²" : ""), "button");
    button.ariaLabel = `${ladder}, level ${first + nth}: ${OUTCOMES[best[2]]}`;
    button.onclick = () => {
      climbs.querySelector("[aria-pressed=true]")?.removeAttribute("aria-pressed");
      button.setAttribute("aria-pressed", "true");
      panel.replaceChildren(...here.map((each) => attempt(ladder, each)));
      panel.scrollTop = 0;
    };
    return button;
  }

  function draw() {
    const { first, climbs: all } = data.configs[choice.selectedIndex];
    const found = all.filter(([ladder]) => ladder.toLowerCase().includes(search.value.trim().toLowerCase()));
    const nths = [...Array(all.reduce((most, climb) => Math.max(most, climb[4]), 0)).keys()];
    const heads = [make("th", { className: "text" }, "Ladder"), make("th", {}, "Repeat"), ...nths.map((nth) => make("th", {}, `L${first + nth}`))];
    const rows = found.slice(0, MOST_ROWS).map((climb) => make("tr", {},
      make("td", { className: "text" }, climb[0]),
      make("td", {}, `${climb[1]}`),
      ...nths.map((nth) => make("td", {}, levelMark(first, nth, climb)))));
    const more = found.length > MOST_ROWS ? `Type a ladder's name to see the other ${found.length - MOST_ROWS}.` : "";
    climbs.replaceChildren(
      make("table", {}, make("thead", {}, make("tr", {}, ...heads)), make("tbody", {}, ...rows)),
      make("p", { className: "note" }, found.length ? more : "No ladder has that name."));
    panel.replaceChildren();
  }

  choice.append(...data.configs.map(({ name }) => make("option", {}, name)));
  choice.onchange = search.oninput = draw;
  draw();
})();
