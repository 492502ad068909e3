// What tells the gaits in the panes apart. With one pane, `other` is undefined.

const MOST_SETTINGS = 5; // that are listed unasked

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** The parts of a label, between its "/" and "+", that the other's lacks. */
function ownPartOfLabel(gait, other) {
  const parts = ({ label }) => label.split(/[/+]/);
  if (!other) return gait.label;
  const own = parts(gait).filter((part) => !parts(other).includes(part));
  return own.join(", ") || parts(gait).at(-1);
}

/** Items of a list: each edit and setting in which the gait differs from the other. */
function ownSettings(gait, other) {
  const [own, others] = [gait, other].map((each) => ({ ...each?.edits, ...each?.settings }));
  const edits = Object.keys({ ...gait.edits, ...other?.edits }).sort();
  const items = [...edits, ...Object.keys({ ...gait.settings, ...other?.settings }).sort()]
    .filter((key) => own[key] !== others[key])
    .map((key) => element("li", `${key}: `, element("b", own[key] ?? "none")));
  if (items.length <= MOST_SETTINGS + 1) return items;
  const rest = items.splice(MOST_SETTINGS);
  const list = Object.assign(element("ul", ...rest), { className: "gp-own" });
  const more = element("details", element("summary", `${rest.length} more`), list);
  return [...items, element("li", more)];
}

/** A cell for each measure: its value in each gait, and the second less the first. */
function measureCells(measures, gaits) {
  return measures.map(([heading, decimals], n) => {
    const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
    const text = (value, signDisplay) =>
      value?.toLocaleString("en", { ...digits, signDisplay }).replace("-", "−") ?? "none";
    const values = gaits.map((gait) => gait.measures[n]);
    const cell = element("dd", values.map((value) => text(value, "negative")).join(" → "));
    if (values.length > 1 && !values.includes(null)) {
      cell.append(element("b", text(values[1] - values[0], "exceptZero")));
    }
    return element("div", element("dt", heading), cell);
  });
}

function gearLegend(colors, gaits) {
  const kinds = new Set(gaits.flatMap(({ gear }) => gear.map(({ kind }) => kind)));
  return [...kinds].map((kind) => {
    const dot = element("span", "● ");
    dot.style.color = colors[kind];
    return element("span", dot, kind);
  });
}
