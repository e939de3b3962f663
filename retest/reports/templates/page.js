"use strict";

const one = (selector) => document.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

function enableTheme() {
  const button = one("[name=theme]");
  const classes = document.documentElement.classList;
  button.hidden = false;
  button.onclick = () => classes.toggle("other-theme");
}

function enableFilters(form) {
  const tiles = all(".tile");
  const showing = one(".showing");
  const groups = all("[data-status]").map((section) => ({
    section,
    rules: all(".rule", section).map((row) => ({ row, text: searchable(row) })),
  }));
  const total = all(".rule").length;
  const nouns = one(".finding") ? "rules and claims" : "rules";

  function apply() {
    const statuses = tiles.filter((tile) => tile.ariaPressed === "true").map((tile) => tile.value);
    const words = form.words.value.toLowerCase().replaceAll("`", "").split(/\s+/);
    const fits = ({ row, text }) =>
      ["kind", "file"].every((key) => ["", row.dataset[key]].includes(form[key].value)) &&
      words.every((word) => text.includes(word));
    let shown = 0;
    for (const { section, rules } of groups) {
      const wanted = !statuses.length || statuses.includes(section.dataset.status);
      for (const rule of rules) rule.row.hidden = !(wanted && fits(rule));
      const count = rules.filter(({ row }) => !row.hidden).length;
      section.hidden = !count;
      section.querySelector("h2 span").textContent = count.toLocaleString("en");
      shown += count;
    }
    showing.hidden = shown === total;
    one("output").value = `Showing ${shown.toLocaleString("en")} of ${total.toLocaleString("en")} ${nouns}.`;
  }

  for (const tile of tiles) {
    tile.onclick = () => {
      tile.ariaPressed = String(tile.ariaPressed !== "true");
      apply();
    };
  }
  one("[name=clear]").onclick = () => {
    form.reset();
    for (const tile of tiles) tile.ariaPressed = "false";
    apply();
  };
  form.oninput = apply;
  form.onsubmit = (event) => event.preventDefault();
  form.hidden = false;
}

// Only what is the rule's own: the words that every rule shares would match every search.
function searchable(row) {
  const own = all(".text, .seen, dd:first-of-type, .record, .check, q", row).map((part) => part.textContent);
  return [row.id, row.dataset.file, ...own].join(" ").toLowerCase();
}

// Paper can't be clicked, so whatever needs review is printed in full.
function enablePrinting() {
  let opened = [];
  addEventListener("beforeprint", () => {
    opened = all("section.needs-review .rule:not([open])");
    for (const rule of opened) rule.open = true;
  });
  addEventListener("afterprint", () => {
    for (const rule of opened) rule.open = false;
  });
}

function enableReport() {
  enableTheme();
  if (one("form")) enableFilters(one("form"));
}

enablePrinting();
