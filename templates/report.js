// The page is complete without this script. It folds the explanations, and drives the threshold explorer by
// looking up values that were worked out in Python.
"use strict";
const fold = document.getElementById("fold");
fold.hidden = false;
fold.onclick = () => {
  const folded = fold.getAttribute("aria-pressed") !== "true";
  fold.setAttribute("aria-pressed", folded);
  for (const explanation of document.querySelectorAll("details")) explanation.open = !folded;
};

const form = document.getElementById("explorer");
if (form) {
  const values = JSON.parse(form.dataset.values);
  const { model, stop, ratio, cost } = form.elements;
  const chosen = () => values.models[model.selectedIndex];
  const pointers = ["roc", "pr"].map((curve) => {
    const diagonal = document.querySelector(`#${curve}-diagonal path`);
    const ring = document.createElementNS(diagonal.namespaceURI, "circle");
    ring.setAttribute("class", "pointer");
    ring.setAttribute("r", 5);
    diagonal.ownerSVGElement.append(ring);
    return { curve, ring, box: diagonal.getBBox() };
  });

  const show = () => {
    for (const [name, texts] of Object.entries(chosen().text)) form.elements[name].value = texts[stop.value];
    cost.value = values.ratios[ratio.value];
    stop.setAttribute("aria-valuetext", form.elements.threshold.value);
    ratio.setAttribute("aria-valuetext", cost.value);
    for (const { curve, ring, box } of pointers) {
      const [x, y] = chosen()[curve][stop.value];
      ring.setAttribute("cx", box.x + x * box.width);
      ring.setAttribute("cy", box.y + (1 - y) * box.height);
    }
  };
  const start = () => {
    stop.max = chosen().roc.length - 1;
    stop.value = chosen().start;
    ratio.max = values.ratios.length - 1;
    ratio.value = values.ratio;
    show();
  };
  model.onchange = start;
  stop.oninput = show;
  ratio.oninput = () => {
    stop.value = chosen().cheapest[ratio.value];
    show();
  };
  form.onsubmit = (event) => event.preventDefault();
  form.hidden = false;
  start();
}
