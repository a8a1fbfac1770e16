// The page is complete without this script. It folds the explanations, changes the second model that is shown, and
// drives the threshold explorer with values that were worked out in Python.
"use strict";
const all = (selector) => [...document.querySelectorAll(selector)];

for (const fold of all("#fold")) {
  fold.hidden = false;
  fold.onclick = () => {
    const folded = fold.getAttribute("aria-pressed") !== "true";
    fold.setAttribute("aria-pressed", folded);
    for (const explanation of all("details")) explanation.open = !folded;
  };
}

for (const chooser of all(".chooser select")) {
  chooser.parentNode.hidden = false;
  chooser.onchange = () => {
    const top = chooser.getBoundingClientRect().top;
    for (const other of all(".chooser select")) other.value = chooser.value;
    for (const part of all("[data-model]")) part.classList.toggle("away", part.dataset.model !== chooser.value);
    scrollBy(0, chooser.getBoundingClientRect().top - top);
  };
}

for (const form of all("#explorer")) {
  const values = JSON.parse(form.dataset.values);
  const { model, stop, threshold, ratio, price, cost } = form.elements;
  const chosen = () => values.models[model.selectedIndex];
  const rings = all("[data-plot]").map((plot) => {
    const ring = document.createElementNS(plot.namespaceURI, "circle");
    ring.setAttribute("class", "pointer");
    ring.setAttribute("r", 5);
    plot.ownerSVGElement.append(ring);
    return { plot, ring };
  });

  const point = (places) => {
    for (const { plot, ring } of rings) {
      const [x, y] = places[plot.dataset.plot];
      const [left, right, bottom, top] = plot.dataset.limits.split(" ").map(Number);
      const across = (x - left) / (right - left), down = (top - y) / (top - bottom);
      ring.classList.toggle("away", y === null || Math.min(across, down) < 0 || Math.max(across, down) > 1);
      ring.setAttribute("cx", plot.x.baseVal.value + across * plot.width.baseVal.value);
      ring.setAttribute("cy", plot.y.baseVal.value + down * plot.height.baseVal.value);
    }
  };
  const show = () => {
    const { thresholds, counts, rates, share } = chosen(), at = stop.value, times = values.ratios[ratio.value];
    threshold.value = thresholds[at] ?? values.none;
    price.value = +times.toPrecision(4);
    for (const name in counts) form.elements[name].value = counts[name][at].toLocaleString("en");
    for (const name in rates) form.elements[name].value = rates[name][at]?.toFixed(values.places) ?? "–";
    const recall = rates.recall[at], fpr = rates.fpr[at];
    const spent = times * share * (1 - recall) + (1 - share) * fpr, worst = times * share + 1 - share;
    cost.value = (spent * values.falseAlarm).toPrecision(3);
    stop.setAttribute("aria-valuetext", threshold.value);
    ratio.setAttribute("aria-valuetext", price.value);
    point({ roc: [fpr, recall], pr: [recall, rates.precision[at]], cost: [(times * share) / worst, spent / worst] });
  };
  const move = (at) => {
    stop.max = chosen().thresholds.length - 1;
    stop.value = at;
    show();
  };
  const own = () => +ratio.value === values.ratio;
  model.onchange = () => move(own() ? chosen().start : chosen().cheapest[ratio.value]);
  stop.oninput = show;
  ratio.oninput = () => move(chosen().cheapest[ratio.value]);
  threshold.onchange = () => {
    const typed = parseFloat(threshold.value.replace("−", "-").replace(",", "."));
    const distances = chosen().thresholds.map((other) => Math.abs((other ?? Infinity) - typed));
    move(isNaN(typed) ? stop.value : distances.indexOf(Math.min(...distances)));
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    threshold.onchange();
  };
  ratio.max = values.ratios.length - 1;
  ratio.value = values.ratio;
  form.hidden = false;
  model.onchange();
}
