// A textgen model and its generator, for Node and browsers. `info` and `DATA` stand above.

const { unknown: UNKNOWN, start: START, end: END } = info.special_ids;
const FIRST = info.first_character_id;
const WRITES_ITEMS = info.mode !== "prose";
const IDS_BY_CHARACTER = new Map(info.vocabulary.map((character, id) => [character, id]));
const MOST_REJECTIONS = 2000; // in a row

function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

/** A kernel that comes column by column, in int8 with a scale for each, and its bias. */
class Projection {
  constructor({ columns, scale, bias }) {
    const rounded = new Int8Array(bytesOf(columns).buffer);
    const scales = new Float32Array(bytesOf(scale).buffer);
    this.bias = new Float32Array(bytesOf(bias).buffer);
    this.depth = rounded.length / scales.length;
    // Eight columns lie interleaved, so that `apply` keeps eight sums going in one pass.
    this.sums = new Float32Array(8 * Math.ceil(scales.length / 8));
    this.weights = new Float32Array(this.sums.length * this.depth);
    scales.forEach((factor, j) => {
      for (let k = 0; k < this.depth; k++) {
        this.weights[this.place(k, j)] = factor * rounded[j * this.depth + k];
      }
    });
  }

  place(k, j) {
    return (j & ~7) * this.depth + 8 * k + (j & 7);
  }

  column(j) {
    return new Float32Array(this.depth).map((_, k) => this.weights[this.place(k, j)]);
  }

  /** x @ kernel + bias */
  apply(x) {
    const { weights: w, depth, bias, sums } = this;
    for (let j = 0, at = 0; j < sums.length; j += 8) {
      // prettier-ignore
      let a = 0, b = 0, c = 0, d = 0, e = 0, f = 0, g = 0, h = 0;
      for (let k = 0; k < depth; k++, at += 8) {
        const v = x[k];
        a += v * w[at];
        b += v * w[at + 1];
        c += v * w[at + 2];
        d += v * w[at + 3];
        e += v * w[at + 4];
        f += v * w[at + 5];
        g += v * w[at + 6];
        h += v * w[at + 7];
      }
      sums.set([a, b, c, d, e, f, g, h], j);
    }
    const result = bias.slice();
    for (let j = 0; j < result.length; j++) result[j] += sums[j];
    return result;
  }
}

const EMBEDDING = new Projection(DATA.embedding);
const LAYERS = DATA.layers.map((layer) =>
  [layer.input, layer.recurrent].map((x) => new Projection(x)),
);
const OUTPUT = new Projection(DATA.output);
const FILTER = DATA.filter && bytesOf(DATA.filter.bits);

const sigmoid = (x) => 1 / (1 + Math.exp(-x));

/** Reads an id into `state`, a Float32Array of `info.state_size`, and returns the next logits. */
export function step(id, state) {
  const units = OUTPUT.depth;
  let below = EMBEDDING.column(id);
  LAYERS.forEach(([input, recurrent], layer) => {
    const own = state.subarray(layer * units, (layer + 1) * units);
    const x = input.apply(below),
      h = recurrent.apply(own);
    for (let i = 0; i < units; i++) {
      const z = sigmoid(x[i] + h[i]),
        r = sigmoid(x[units + i] + h[units + i]);
      const n = Math.tanh(x[2 * units + i] + r * h[2 * units + i]);
      own[i] = n + z * (own[i] - n);
    }
    below = own;
  });
  return OUTPUT.apply(below);
}

const normalized = (text) => text.replace(/\r\n?/g, "\n").replaceAll("\ufeff", "").normalize();
const encode = (text) => Array.from(normalized(text), (c) => IDS_BY_CHARACTER.get(c) ?? UNKNOWN);
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

/** Each id's chance of coming next. Only characters may, and the end of an item that has begun. */
function chancesOf(logits, hasBegun, temperature = 1) {
  const mayCome = (id) => id >= FIRST || (id === END && WRITES_ITEMS && hasBegun);
  const allowed = Float64Array.from(logits, (logit, id) => (mayCome(id) ? logit : -Infinity));
  const top = allowed.reduce((a, b) => Math.max(a, b)),
    best = allowed.indexOf(top);
  const weights = allowed.map((x, id) =>
    temperature ? Math.exp((x - top) / temperature) : id === best,
  );
  const total = sum(weights);
  return weights.map((weight) => weight / total);
}

function truncated(chances, { top_k, top_p, min_p }) {
  if (!top_k && top_p === 1 && !min_p) return chances;
  const ranked = chances.slice().sort().reverse();
  const kept = ranked.filter((chance) => chance >= (ranked[top_k - 1] ?? 0));
  let last = 0;
  for (let left = top_p * sum(kept) - kept[0]; left > 0 && last + 1 < kept.length;)
    left -= kept[++last];
  const floor = Math.max(kept[last], min_p * kept[0]);
  return chances.map((chance) => (chance >= floor ? chance : 0));
}

function pick(weights, random) {
  let left = random() * sum(weights),
    chosen = 0;
  for (let i = 0; i < weights.length && left >= 0; i++) {
    if (weights[i] > 0) chosen = i;
    left -= weights[i];
  }
  return chosen;
}

/** SplitMix64, as textgen's own filter and sampler use it. */
function splitMix(seed) {
  const wrap = (x) => BigInt.asUintN(64, x);
  let state = BigInt(seed);
  return () => {
    let x = (state = wrap(state + 0x9e3779b97f4a7c15n));
    x = wrap((x ^ (x >> 30n)) * 0xbf58476d1ce4e5b9n);
    x = wrap((x ^ (x >> 27n)) * 0x94d049bb133111ebn);
    return x ^ (x >> 31n);
  };
}

function crc32(text) {
  let crc = ~0;
  for (const byte of new TextEncoder().encode(text)) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return ~crc >>> 0;
}

function folded(item) {
  const fold = (c) => DATA.folded[IDS_BY_CHARACTER.get(c) - FIRST] ?? c.toLowerCase();
  return Array.from(normalized(item).trim(), fold).join("");
}

function isInCorpus(foldedItem) {
  const next = splitMix(crc32(foldedItem));
  const probes = Array.from({ length: DATA.filter.probes }, () =>
    Number(next() % BigInt(8 * FILTER.length)),
  );
  return probes.every((bit) => (FILTER[bit >>> 3] >> (bit & 7)) & 1);
}

function openerFor(label) {
  const opener = label ? info.label_ids[info.labels.indexOf(label)] : START;
  if (opener === undefined)
    throw new RangeError(`No label "${label}" in [${info.labels.join(", ")}].`);
  return opener;
}

function settingsFrom(options) {
  const given = Object.entries(options).filter(([, value]) => value != null);
  const settings = { ...info.settings, count: 1, ...Object.fromEntries(given) };
  const limits = {
    length: Infinity,
    temperature: 1e6,
    top_k: Infinity,
    top_p: 1,
    min_p: 1,
    count: Infinity,
  };
  for (const [name, most] of Object.entries(limits)) {
    if (!(settings[name] >= 0 && settings[name] <= most)) {
      throw new RangeError(`${name} must be from 0 to ${most}, not ${settings[name]}.`);
    }
  }
  if (settings.novel && !FILTER) throw new RangeError("novel needs a model that writes items.");
  const next = settings.seed === undefined ? null : splitMix(settings.seed);
  return { ...settings, random: next ? () => Number(next() >> 11n) / 2 ** 53 : Math.random };
}

// The generators below yield after every step, so that a caller can pause between any two.

function* reading(ids, state) {
  let logits;
  for (const id of ids) {
    logits = step(id, state);
    yield {};
  }
  return logits;
}

/** One sample. Yields each character with its logits, and returns the whole text. */
function* writing(prompt, settings) {
  const { label, random } = settings,
    state = new Float32Array(info.state_size);
  const drawsLabel = !label && info.labels.length > 0;
  const opener = drawsLabel ? info.label_ids[pick(info.label_counts, random)] : openerFor(label);
  let logits = yield* reading([opener, ...encode(prompt)], state),
    text = prompt;
  for (let written = 0; written < settings.length; written++) {
    const id = pick(
      truncated(chancesOf(logits, text !== "", settings.temperature), settings),
      random,
    );
    if (id === END) break;
    text += info.vocabulary[id];
    yield { character: info.vocabulary[id], logits };
    logits = step(id, state);
  }
  return text;
}

/** `count` samples, each yielded as `sample`; fewer, if too few are novel. */
function* dealing(prompt, settings) {
  const seen = new Set();
  for (let found = 0, rejected = 0; found < settings.count && rejected < MOST_REJECTIONS;) {
    const sample = yield* writing(prompt, settings),
      key = settings.novel && folded(sample);
    if (settings.novel && (seen.has(key) || isInCorpus(key))) rejected++;
    else {
      seen.add(key);
      found++;
      rejected = 0;
      yield { sample };
    }
  }
}

/** `count` samples. If too few are novel, it throws an error whose `found` holds them. */
export function generateMany(prompt = "", options = {}) {
  const settings = settingsFrom(options),
    found = [];
  for (const { sample } of dealing(prompt, settings)) if (sample !== undefined) found.push(sample);
  if (found.length >= settings.count) return found;
  throw Object.assign(new Error(`Found ${found.length} of ${settings.count} novel items.`), {
    found,
  });
}

/** The prompt and its continuation. Options: length, temperature, top_k, top_p, min_p, label, seed, novel. */
export function generate(prompt = "", options = {}) {
  return generateMany(prompt, { ...options, count: 1 })[0];
}

/** What `generate` returns, in pieces. */
export function* stream(prompt = "", options = {}) {
  if (options.novel) return yield generate(prompt, options);
  const steps = writing(prompt, settingsFrom(options));
  if (prompt) yield prompt;
  for (const { character } of steps) if (character) yield character;
}

function ranking(logits, hasBegun) {
  const pairs = Array.from(chancesOf(logits, hasBegun), (chance, id) => [
    info.vocabulary[id],
    chance,
  ]);
  return pairs.filter(([, chance]) => chance > 0).sort((a, b) => b[1] - a[1]);
}

/** [character, chance] for what may follow a text, likeliest first. "" is the end of an item. */
export function probabilities(text = "", { label } = {}) {
  const state = new Float32Array(info.state_size);
  const logits = [openerFor(label), ...encode(text)].reduce((_, id) => step(id, state), null);
  return ranking(logits, text !== "");
}
