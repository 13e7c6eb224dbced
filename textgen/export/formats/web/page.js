// It follows generator.js in one module. Users' text is only ever set as text.

const SLICE_MILLISECONDS = 12;
const BARS = 8;
const MOST_CHARACTERS = 100_000; // laying out more would make the page stutter
const NAMES = new Map([
  ["", "end"],
  [" ", "space"],
  ["\n", "new line"],
  ["\t", "tab"],
]);
const ACTION = { prose: "Write", lines: "Deal new items", documents: "Write a new one" }[info.mode];

const [form, output, bars, status, copy] = ["form", "#output", "#bars", "#status", "#copy"].map(
  (name) => document.querySelector(name),
);
const fields = form.elements;
let running = null,
  previewing = null; // each is an AbortController

function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

/** Lets the browser paint and take input. A timer would be held back for 4 ms. */
function breathe() {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(null);
  });
}

/** Runs a generator a slice at a time, hands on what each slice yields, and returns its result. */
async function inSlices(steps, signal, onSlice = () => {}) {
  while (!signal.aborted) {
    const events = [],
      end = performance.now() + SLICE_MILLISECONDS;
    let next;
    while (!(next = steps.next()).done && events.push(next.value) && performance.now() < end);
    onSlice(events);
    if (next.done) return next.value;
    await breathe();
  }
}

function showBars(logits, hasBegun) {
  const rows = ranking(logits, hasBegun)
    .slice(0, BARS)
    .map(([character, chance]) => {
      const row = element("li"),
        bar = element("span", "", "bar");
      bar.style.setProperty("--chance", chance);
      const name = element(
        "bdi",
        NAMES.get(character) ?? character,
        NAMES.has(character) ? "named" : "",
      );
      row.append(name, bar, element("span", `${(100 * chance).toFixed(1)}%`));
      return row;
    });
  bars.replaceChildren(...rows);
}

async function preview() {
  previewing?.abort();
  const { signal } = (previewing = new AbortController());
  const ids = encode(fields.prompt.value),
    state = new Float32Array(info.state_size);
  const logits = await inSlices(
    reading([openerFor(fields.label.value), ...ids.slice(-300)], state),
    signal,
  );
  if (logits && !running) showBars(logits, ids.length > 0);
  if (!running)
    status.textContent = ids.includes(UNKNOWN)
      ? "The model has never seen some of these characters."
      : "";
}

async function writeText(prompt, settings, signal) {
  const written = element("span", "", "written");
  output.replaceChildren(element("span", prompt), written);
  await inSlices(writing(prompt, settings), signal, (events) => {
    const drawn = events.filter((event) => event.character);
    written.append(drawn.map((event) => event.character).join(""));
    if (drawn.length) showBars(drawn.at(-1).logits, true);
  });
  return `${[...written.textContent].length.toLocaleString()} characters.`;
}

async function dealItems(prompt, settings, signal) {
  const list = element("ul");
  output.replaceChildren(list);
  await inSlices(dealing(prompt, settings), signal, (events) => {
    for (const { sample } of events)
      if (sample !== undefined) list.append(element("li", sample, "written"));
  });
  const isShort = list.children.length < settings.count && !signal.aborted;
  return `${list.children.length} items.${isShort ? " For more, raise the temperature or shorten the start." : ""}`;
}

async function toggle(event) {
  event.preventDefault();
  if (running) return running.abort();
  running = new AbortController();
  const isList = info.mode === "lines";
  const settings = settingsFrom({
    temperature: fields.temperature.valueAsNumber,
    length: WRITES_ITEMS ? null : fields.characters.valueAsNumber,
    label: fields.label.value,
    count: isList ? 24 : 1,
    novel: isList && fields.novel.checked,
  });
  fields.go.textContent = "Stop";
  status.textContent = "";
  output.ariaBusy = "true";
  status.textContent = await (isList ? dealItems : writeText)(
    fields.prompt.value,
    settings,
    running.signal,
  );
  output.ariaBusy = "false";
  fields.go.textContent = ACTION;
  copy.hidden = !navigator.clipboard;
  running = null;
}

function setUp() {
  document.body.className = info.mode;
  fields.go.textContent = ACTION;
  fields.temperature.max = Math.max(2, info.settings.temperature);
  fields.temperature.value = fields.shown.value = info.settings.temperature;
  fields.characters.max = Math.max(MOST_CHARACTERS, info.settings.length);
  fields.characters.value = info.settings.length;
  fields.novel.checked = Boolean(FILTER);
  fields.label.append(...info.labels.map((label) => new Option(label, label)));
  const wanted = {
    label: info.labels.length,
    characters: !WRITES_ITEMS,
    novel: FILTER && info.mode === "lines",
  };
  for (const [name, isWanted] of Object.entries(wanted))
    fields[name].closest("label").hidden = !isWanted;

  form.onsubmit = toggle;
  fields.prompt.oninput = fields.label.onchange = preview;
  fields.temperature.oninput = () => (fields.shown.value = fields.temperature.value);
  fields.prompt.onkeydown = (event) => {
    const submits = event.ctrlKey || event.metaKey || info.mode === "lines";
    if (event.key !== "Enter" || event.isComposing || !submits) return;
    event.preventDefault();
    form.requestSubmit();
  };
  document.addEventListener("keydown", (event) => event.key === "Escape" && running?.abort());
  copy.onclick = async () => {
    await navigator.clipboard.writeText(output.innerText);
    status.textContent = "Copied.";
  };
  preview();
}

setUp();
