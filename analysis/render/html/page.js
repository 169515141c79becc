// Navigation, sorting and selectors for the page. All content is already in the document: this script only
// shows, hides, moves and copies nodes, and never turns text into markup.
"use strict";

const ROWS_WORTH_A_FILTER = 15;
const SOURCE_LINES_BEFORE = 2;
const SOURCE_LINES_AFTER = 24;
const LETTER_WIDTH = 6.8;

const all = (selector, root = document) => Array.from(root.querySelectorAll(selector));
const panels = new Map(all(".panel").map((panel) => [panel.dataset.view, panel]));
const cacheChoice = document.getElementById("cache-choice");
const cacheSelect = cacheChoice.querySelector("select");
const numbers = (text) => text.split(" ").map(Number);

function element(tag, properties = {}, ...children) {
    const node = Object.assign(document.createElement(tag), properties);
    node.append(...children);
    return node;
}

// The part of a view that is for the chosen cache. A view that the page lacks is an empty element.
function content(view) {
    const panel = panels.get(view) || element("div");
    return panel.querySelector(`[data-cache="${cacheSelect.value}"]`) || panel.querySelector(".variant") || panel;
}

const withKey = (root, key, value) => all(`[data-${key}]`, root).filter((node) => node.dataset[key] === value);

// Help in place

function showTip(event) {
    const tip = document.getElementById("tip");
    const title = event.target.closest("svg") && event.target.closest(".frame, circle, rect:not(.frame *)");
    if (title && title.querySelector("title")) {
        title.dataset.help = title.querySelector("title").textContent;
        title.querySelector("title").remove();
    }
    const cell = event.target.closest("td.name, td.code");
    if (cell && cell.scrollWidth > cell.clientWidth) cell.dataset.help = cell.textContent;
    const owner = event.target.closest("[data-help]");
    tip.hidden = !owner || !owner.dataset.help;
    if (tip.hidden) return;
    tip.textContent = owner.dataset.help;
    tip.style.left = "0";
    const box = owner.getBoundingClientRect();
    const fitsBelow = box.bottom + tip.offsetHeight + 12 < innerHeight;
    tip.style.left = `${Math.max(4, Math.min(event.clientX || box.left, innerWidth - tip.offsetWidth - 20))}px`;
    tip.style.top = `${fitsBelow ? box.bottom + 6 : box.top - tip.offsetHeight - 6}px`;
}

// Tables

function sortKey(cell) {
    if (cell.classList.contains("n")) return cell.dataset.v === undefined ? null : Number(cell.dataset.v);
    return cell.textContent || null;
}

// Sorts siblings, so that a tree keeps its shape.
function sortRows(rows, compare) {
    const depth = (row) => Number(row.dataset.depth || 0);
    const branches = [];
    for (const row of rows) {
        const last = branches[branches.length - 1];
        if (last && depth(row) > depth(last[0])) last.push(row);
        else branches.push([row]);
    }
    branches.sort((a, b) => compare(a[0], b[0]));
    return branches.flatMap(([first, ...rest]) => [first, ...sortRows(rest, compare)]);
}

function sortTable(heading) {
    const body = heading.closest("table").tBodies[0];
    const before = heading.getAttribute("aria-sort");
    const descends = before ? before === "ascending" : heading.classList.contains("n");
    const collator = new Intl.Collator("en", { numeric: true });
    all("th", heading.parentNode).forEach((other) => other.removeAttribute("aria-sort"));
    heading.setAttribute("aria-sort", descends ? "descending" : "ascending");
    const sorted = sortRows(Array.from(body.rows), (left, right) => {
        const [a, b] = [left, right].map((row) => sortKey(row.cells[heading.cellIndex]));
        if (a === null || b === null) return (a === null) - (b === null);
        return (descends ? -1 : 1) * (typeof a === "number" ? a - b : collator.compare(a, b));
    });
    body.append(...sorted);
}

function addFilter(scroll) {
    const rows = all("tbody tr", scroll);
    const isList = !scroll.querySelector("[data-column=cache_bytes], .listing") && !scroll.closest("[data-view=summary]");
    if (rows.length < ROWS_WORTH_A_FILTER || !isList) return;
    const input = element("input", { type: "search", placeholder: "Filter rows", ariaLabel: "Filter rows" });
    input.addEventListener("input", () => {
        const wanted = input.value.toLowerCase();
        rows.forEach((row) => (row.hidden = !row.textContent.toLowerCase().includes(wanted)));
    });
    scroll.before(element("div", { className: "toolbar" }, input));
}

// Rules off each run of lines, and names the file only at its start.
function markGaps(listing) {
    all("tbody tr", listing).forEach((row, i, rows) => {
        const last = rows[i - 1];
        const follows = last && last.dataset.file === row.dataset.file && row.dataset.line - last.dataset.line === 1;
        const place = row.querySelector("td.word a");
        if (follows && place) place.textContent = row.dataset.line;
        row.classList.toggle("after-gap", Boolean(last) && !follows);
    });
}

// A row's cells as a list of terms and values.
function factsOf(row, first = 0) {
    const headings = row.closest("table").tHead.rows[0].cells;
    const copy = (cell) => cell.cloneNode(true).childNodes;
    const facts = Array.from(row.cells, (cell, i) =>
        element("div", {}, element("dt", {}, ...copy(headings[i])), element("dd", {}, ...copy(cell))));
    return element("dl", { className: "facts" }, ...facts.slice(first));
}

// Issues

function addGroupButtons(list) {
    const cards = all(".card", list);
    const groups = new Set(cards.map((card) => card.dataset.group).filter(Boolean));
    if (!groups.size) return;
    const buttons = ["", ...groups].map((group) => {
        const members = cards.filter((card) => !group || card.dataset.group === group);
        const button = element("button", {}, `${group || "All"} (${members.length})`);
        button.setAttribute("aria-pressed", !group);
        button.addEventListener("click", () => {
            buttons.forEach((other) => other.setAttribute("aria-pressed", other === button));
            cards.forEach((card) => (card.hidden = !members.includes(card)));
        });
        return button;
    });
    list.before(element("div", { className: "toolbar groups" }, ...buttons));
}

// Charts

function saveChart(svg) {
    const copy = svg.cloneNode(true);
    all(".cursor", copy).forEach((cursor) => cursor.remove());
    const file = new Blob([new XMLSerializer().serializeToString(copy)], { type: "image/svg+xml" });
    const name = svg.getAttribute("aria-label").toLowerCase().replace(/[^a-z0-9]+/g, "-") || "chart";
    element("a", { href: URL.createObjectURL(file), download: `${name}.svg` }).click();
}

// Widens a frame to the whole graph. A click on one of its callers, which stay above it, zooms out.
function zoomFlame(chosen) {
    const [start, share, depth] = numbers(chosen.dataset.frame);
    const whole = chosen.ownerSVGElement.viewBox.baseVal.width;
    for (const frame of all(".frame", chosen.ownerSVGElement)) {
        const [from, part, level] = numbers(frame.dataset.frame);
        const middle = level < depth ? (start + share / 2 - from) / part : (from + part / 2 - start) / share;
        const x = level < depth ? 0 : ((from - start) / share) * whole;
        const width = level < depth ? whole : (part / share) * whole;
        const letters = Math.floor(width / LETTER_WIDTH) - 1;
        const name = frame.dataset.name;
        const [box, label] = [frame.querySelector("rect"), frame.querySelector("text")];
        frame.style.display = middle > 0 && middle < 1 ? "" : "none";
        box.setAttribute("x", x);
        box.setAttribute("width", Math.max(width - 1, 0.5));
        label.setAttribute("x", x + 4);
        label.textContent = name.length <= letters ? name : letters > 4 ? `${name.slice(0, letters - 3)}...` : "";
    }
}

function moveCursor(svg, bytes) {
    const [low, high] = numbers(svg.dataset.sizes);
    const [left, right, top, bottom] = numbers(svg.dataset.frame);
    const cursor = svg.querySelector(".cursor") || svg.appendChild(document.createElementNS(svg.namespaceURI, "path"));
    cursor.setAttribute("class", "cursor");
    cursor.setAttribute("d", `M${left + ((right - left) * Math.log(bytes / low)) / Math.log(high / low)} ${top}V${bottom}`);
}

// A slider over the cache sizes of a table of curves, which moves a cursor in its charts.
function addSizeSelector(variant) {
    const heading = variant.querySelector("th[data-column=cache_bytes]:first-child");
    const figures = variant.querySelector(".figures");
    if (!heading || !figures) return;
    const rows = Array.from(heading.closest("table").tBodies[0].rows);
    const wanted = Number(cacheSelect.options[0].dataset.bytes);
    const value = Math.max(0, rows.filter((row) => row.cells[0].dataset.v <= wanted * 1.001).length - 1);
    const slider = element("input", { type: "range", min: 0, max: rows.length - 1, value });
    const size = element("output");
    const facts = element("div");
    const update = () => {
        const row = rows[slider.value];
        size.textContent = row.cells[0].textContent;
        facts.replaceChildren(factsOf(row, 1));
        rows.forEach((other) => other.classList.toggle("chosen", other === row));
        all("svg[data-sizes]", variant).forEach((svg) => moveCursor(svg, Number(row.cells[0].dataset.v)));
    };
    slider.addEventListener("input", update);
    figures.before(element("div", { className: "selector" }, element("label", {}, "Cache size", slider, size), facts));
    update();
}

// A loop's page, gathered from the other views

function tableWith(rows) {
    const table = rows[0].closest("table");
    const copies = rows.map((row) => Object.assign(row.cloneNode(true), { hidden: false }));
    const copy = element("table", { className: table.className }, table.tHead.cloneNode(true), element("tbody", {}, ...copies));
    // Leaves out the columns that these rows do not fill.
    for (let i = copy.rows[0].cells.length - 1; i >= 0; i--)
        if (copies.every((row) => !row.cells[i].textContent)) Array.from(copy.rows).forEach((row) => row.deleteCell(i));
    return element("div", { className: "scroll" }, copy);
}

function sourceAround(row) {
    const line = Number(row.dataset.line);
    return withKey(content("source"), "file", row.dataset.file).filter(
        (other) => other.dataset.line >= line - SOURCE_LINES_BEFORE && other.dataset.line <= line + SOURCE_LINES_AFTER);
}

const loopCurves = new Map(all("[data-curves-of]").map((variant) => [variant.dataset.curvesOf, variant]));

function buildLoopPanel(loop) {
    const panel = panels.get("loop");
    const [row] = withKey(content("loops"), "loop", loop);
    const add = (title, ...nodes) => nodes.length && panel.append(element("h3", {}, title), ...nodes);
    const addRows = (title, rows) => rows.length && add(title, tableWith(rows));
    const inner = all(`a[href="#loop/${CSS.escape(loop)}"]`, content("loops")).map((link) => link.closest("tr"));
    panel.replaceChildren(element("h2", {}, [loop, row?.querySelector("td.name")?.textContent].filter(Boolean).join(" in ")));
    if (row) panel.append(element("div", { className: "card" }, factsOf(row, 1)));
    const issues = withKey(content("issues"), "loop", loop);
    add("Issues", ...issues.map((card) => Object.assign(card.cloneNode(true), { hidden: false })));
    addRows("Source", row ? sourceAround(row) : []);
    addRows("Inner loops", inner.filter((other) => other && other !== row));
    if (loopCurves.has(loop)) add("Against cache size", Object.assign(loopCurves.get(loop), { hidden: false }));
    for (const [view, other] of panels) {
        const table = !["overview", "loops", "loop", "issues", "source"].includes(view) && content(view).querySelector("table");
        if (table) addRows(other.querySelector("h2").textContent, withKey(table, "loop", loop));
    }
}

// Navigation. An address is #view, #issues/ISSUE, #loop/LOOP or #source/FILE/LINE.

function parseAddress(hash) {
    try {
        return hash.slice(1).split("/").map(decodeURIComponent);
    } catch {
        return [];
    }
}

function targetOf([view, key, line]) {
    if (view === "issues" && key) return withKey(content("issues"), "issue", key)[0];
    if (view === "source" && key) return withKey(content("source"), "file", key).find((row) => row.dataset.line === line);
    return undefined;
}

function removeDeadLinks() {
    const alive = new Set(Array.from(panels.keys(), (view) => `#${view}`));
    all("[data-view=loops] [data-loop]").forEach((row) => alive.add(`#loop/${encodeURIComponent(row.dataset.loop)}`));
    all("[data-view=issues] [data-issue]").forEach((card) => alive.add(`#issues/${encodeURIComponent(card.dataset.issue)}`));
    all("[data-view=source] [data-file]").forEach((row) => alive.add(`#source/${row.dataset.file}/${row.dataset.line}`));
    all("main a[href]").filter((link) => !alive.has(link.getAttribute("href"))).forEach((link) => link.removeAttribute("href"));
}

function show() {
    const address = parseAddress(location.hash);
    const isKnown = address[0] === "loop" ? address[1] : panels.has(address[0]);
    const view = isKnown ? address[0] : document.body.dataset.first;
    if (view === "loop") buildLoopPanel(address[1]);
    panels.forEach((panel, name) => (panel.hidden = name !== view));
    const variants = all("[data-cache]", panels.get(view));
    variants.forEach((variant) => (variant.hidden = variant !== content(view)));
    cacheChoice.hidden = all("[data-cache]", panels.get(view === "loop" ? "loops" : view)).length < 2;
    for (const link of all("nav a")) {
        if (link.hash === `#${view === "loop" ? "loops" : view}`) link.setAttribute("aria-current", "page");
        else link.removeAttribute("aria-current");
    }
    all(".listing .chosen, .card.chosen").forEach((node) => node.classList.remove("chosen"));
    document.getElementById("tip").hidden = true;
    const target = targetOf(address);
    if (!target) return scrollTo(0, 0);
    target.hidden = false;
    target.classList.add("chosen");
    return target.scrollIntoView({ block: "center" });
}

function onActivate(event) {
    const heading = event.target.closest(".sortable th");
    const frame = event.target.closest(".frame");
    if (heading) sortTable(heading);
    else if (frame) zoomFlame(frame);
    else if (event.target.matches("button.save")) saveChart(event.target.closest("figure").querySelector("svg"));
}

all(".variant .scroll").forEach(addFilter);
all(".listing").forEach(markGaps);
all(".variant .cards").forEach(addGroupButtons);
all(".variant").forEach(addSizeSelector);
all("figcaption").forEach((caption) => caption.append(element("button", { className: "save" }, "Save SVG")));
loopCurves.forEach((variant) => variant.remove());
if (loopCurves.size) {
    const links = Array.from(loopCurves.keys(), (loop) => element("a", { href: `#loop/${loop}` }, loop));
    content("curves").prepend(element("div", { className: "toolbar" }, "For one loop:", ...links));
}
removeDeadLinks();

document.addEventListener("click", onActivate);
document.addEventListener("keydown", (event) => event.key === "Enter" && event.target.closest("th") && onActivate(event));
document.addEventListener("mouseover", showTip);
document.addEventListener("focusin", showTip);
cacheSelect.addEventListener("change", show);
// The front page numbers its issues as the first choice of cache does.
panels.get("overview").addEventListener("click", (event) => event.target.closest("a") && (cacheSelect.value = "0"));
addEventListener("hashchange", show);
show();
