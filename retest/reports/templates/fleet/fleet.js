function enableProjectFilter(form, rows) {
  const showing = one(".showing");
  const output = one("output");

  function apply() {
    const words = form.words.value.toLowerCase().split(/\s+/);
    for (const row of rows) {
      const name = row.cells[0].firstChild.textContent.toLowerCase();
      const hasTrait = ["", ...row.dataset.traits.split(" ")].includes(form.trait.value);
      row.hidden = !(hasTrait && words.every((word) => name.includes(word)));
    }
    const shown = rows.filter((row) => !row.hidden).length;
    showing.hidden = shown === rows.length;
    output.value = `Showing ${shown.toLocaleString("en")} of ${rows.length.toLocaleString("en")} repositories.`;
  }

  one("[name=clear]").onclick = () => {
    form.reset();
    apply();
  };
  form.oninput = apply;
  form.onsubmit = (event) => event.preventDefault();
  form.hidden = false;
}

function enableSorting(table, rows) {
  const heads = all("thead th", table);
  const byName = (a, b) => a.cells[0].textContent.localeCompare(b.cells[0].textContent, "en", { numeric: true });
  heads.forEach((head, column) => {
    const figure = (row) => row.cells[column]?.dataset.value;
    const byFigure = (a, b) => figure(a) - figure(b);
    const button = head.firstChild;
    button.disabled = false;
    button.onclick = () => {
      const descends = head.ariaSort ? head.ariaSort === "ascending" : column > 0;
      for (const each of heads) each.ariaSort = null;
      head.ariaSort = descends ? "descending" : "ascending";
      // A project with no figure is neither best nor worst, so it goes last either way.
      const lacks = (row) => column > 0 && figure(row) === undefined;
      const order = (a, b) => lacks(a) - lacks(b) || (descends ? -1 : 1) * (column ? byFigure : byName)(a, b);
      table.tBodies[0].append(...[...rows].sort(order));
    };
  });
}

async function unpacked(packed) {
  const bytes = Uint8Array.from(atob(packed.textContent), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const body = document.createElement("body");
  body.innerHTML = await new Response(stream).text();
  return body;
}

// An address such as #project=NAME&rule=ID puts that project's report in the overview's place.
function enableOwnReports() {
  const overview = { body: document.body, title: document.title, scroll: 0, focus: null };
  const sprites = one(".sprites");
  const missing = document.getElementById(":missing");
  const projectIn = (anchor) => new URLSearchParams(anchor).get("project");
  const reports = new Map(all("[data-anchor]").map((each) => [projectIn(each.dataset.anchor), each]));

  function show(body, title) {
    body.prepend(sprites);
    document.body = body;
    document.title = title;
  }

  function showOverview() {
    if (document.body === overview.body) return;
    show(overview.body, overview.title);
    scrollTo(0, overview.scroll);
    overview.focus?.focus({ preventScroll: true });
  }

  function showReport(body, name, id) {
    if (document.body === overview.body) {
      Object.assign(overview, { scroll: scrollY, focus: document.activeElement });
    }
    show(body, `${name}: ${body.querySelector("h1").textContent}`);
    const back = Object.assign(document.createElement("a"), { href: "#", className: "back", text: "← Fleet" });
    one(".masthead b").textContent = name;
    one(".masthead").prepend(back);
    one('[href="#:census"]').onclick = (event) => {
      event.preventDefault();
      one("aside").scrollIntoView();
    };
    enableReport();
    scrollTo(0, 0);
    const rule = all("details.rule").find((each) => each.id === id);
    if (rule) {
      rule.open = true;
      rule.scrollIntoView({ block: "nearest" });
    }
    (rule?.querySelector("summary") ?? back).focus({ preventScroll: true });
  }

  async function follow() {
    const anchor = location.hash.slice(1);
    const name = projectIn(anchor);
    const packed = reports.get(name);
    missing.hidden = Boolean(packed || !name);
    missing.textContent = name && `This page has no report for ${name}.`;
    if (!packed) return showOverview();
    const body = await unpacked(packed);
    if (anchor === location.hash.slice(1)) {
      showReport(body, packed.dataset.name, new URLSearchParams(anchor).get("rule"));
    }
  }

  addEventListener("hashchange", follow);
  addEventListener("DOMContentLoaded", follow);
}

enableTheme();
enableProjectFilter(one("form"), all(".projects tbody tr"));
enableSorting(one(".projects"), all(".projects tbody tr"));
enableOwnReports();
