"use strict";
// The page reads well without this script, which adds the filter and the bars' figures.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const filter = document.getElementById("filter");

// A key that was clicked must fit exactly: ann is not joanna.
function showMatches(key) {
  const words = filter.value.toLowerCase().split(/\s+/);
  const fits = (match) => {
    if (key) return match.dataset.key === key.dataset.key && match.parentNode.dataset.by === key.dataset.by;
    const text = [match.parentNode.dataset.name, match.parentNode.dataset.labels, match.textContent].join(" ").toLowerCase();
    return words.every((word) => text.includes(word));
  };
  for (const match of all(".match")) match.hidden = !fits(match);
  for (const query of all(".query")) query.hidden = !query.querySelector(".match:not([hidden])");
  const shown = all(".match:not([hidden])").length;
  document.getElementById("filtered").textContent = filter.value && `${shown} of the ${all(".match").length} on this page fit`;
}

if (filter) {
  filter.hidden = false;
  filter.addEventListener("input", () => showMatches());
  for (const key of all("button[data-key]")) {
    key.addEventListener("click", () => {
      filter.value = key.dataset.key;
      showMatches(key);
      document.getElementById("matches").scrollIntoView();
    });
  }
  for (const link of all(".lane a, #fired a")) {
    link.addEventListener("click", () => {
      filter.value = "";
      showMatches();
    });
  }
}

const readout = document.getElementById("readout");
for (const strip of all(".lane svg")) {
  const counts = strip.dataset.counts.split(" ").map(Number);
  const { start, width } = document.getElementById("timeline").dataset;
  strip.addEventListener("pointerleave", () => (readout.hidden = true));
  strip.addEventListener("pointermove", (pointer) => {
    const box = strip.getBoundingClientRect();
    const bar = Math.max(0, Math.min(counts.length - 1, Math.floor(((pointer.clientX - box.left) / box.width) * counts.length)));
    const time = new Date(Number(start) + bar * width).toISOString().replace("T", " ").replace(/(\.000)?Z/, "");
    readout.textContent = `${counts[bar].toLocaleString("en")} from ${time}`;
    readout.hidden = false;
    readout.style.left = Math.min(pointer.clientX + 12, innerWidth - readout.offsetWidth - 20) + "px";
    readout.style.top = pointer.clientY + 16 + "px";
  });
}
