// Where the cursor is in a cycle, which stretch of it is in view, and playing. Times are in µs.

const NARROWEST = 50_000;
const BEFORE_A_FAULT = 3_000_000;
const STILL = 1_000_000; // of a hold in which nothing changes, playing shows this much at each end

export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

/** The index of the last of the ordered items that is not after `us`, or -1. */
export function indexAt(items, us, timeOf = (item) => item.at_us) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (timeOf(items[middle]) <= us) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

export function sampleAt({ changes }, us) {
  const [, value = null, forced = false] = changes[indexAt(changes, us, ([at]) => at)] ?? [];
  return { value, forced };
}

export const bandAt = (bands, us) => bands.findLast((band) => band.from_us <= us && us <= band.to_us);

export class Playhead {
  at = 0;
  from = 0;
  playing = false;
  #frame = 0;

  constructor(cycle, onChange) {
    this.end = this.span = Math.max(cycle.duration_us, NARROWEST);
    this.holds = cycle.holds;
    this.onChange = onChange;
    // An analogue input changes on every scan, which would make stepping useless.
    const bits = cycle.traces.filter(({ changes }) => changes.some(([, value]) => typeof value === "boolean"));
    const times = [
      ...bits.flatMap(({ changes }) => changes.map(([us]) => us)),
      ...[...cycle.events, ...cycle.keyframes].map(({ at_us }) => at_us),
    ];
    this.edges = [...new Set([0, ...times, this.end])].sort((a, b) => a - b);
  }

  /** Move the cursor. The view follows only when the cursor would leave it. */
  seek(us) {
    this.at = Math.round(clamp(us, 0, this.end));
    if (this.at < this.from) this.#look(this.at - this.span * 0.8, this.span);
    if (this.at > this.from + this.span) this.#look(this.at - this.span * 0.2, this.span);
    this.onChange();
  }

  /** As `seek`, for a person: it ends any playing. */
  scrub(us) {
    this.pause();
    this.seek(us);
  }

  /** Go to the next change of a bit or event, or with -1 to the one before. */
  step(direction) {
    this.scrub(direction > 0 ? this.#edgeAfter(this.at) : this.#edgeUpTo(this.at - 1));
  }

  /** Frame the seconds around a fault, with the cursor a little before it. */
  approach(us) {
    this.#look(us - 2 * BEFORE_A_FAULT, 2.5 * BEFORE_A_FAULT);
    this.scrub(us - BEFORE_A_FAULT);
  }

  /** Zoom about the cursor, which keeps its place on the screen. */
  zoom(factor) {
    const span = clamp(this.span / factor, NARROWEST, this.end);
    this.#look(this.at - ((this.at - this.from) * span) / this.span, span);
    this.onChange();
  }

  toggle() {
    if (this.playing) return this.scrub(this.at);
    this.playing = true;
    this.seek(this.at >= this.end ? 0 : this.at);
    let last = null;
    const advance = (now) => {
      // A hidden tab gets no frames, and must not leap ahead when it is shown again.
      const us = this.#pastStillness(this.at + 1000 * Math.min(now - (last ?? now), 250));
      last = now;
      this.playing = us < this.end;
      this.seek(us);
      if (this.playing) this.#frame = requestAnimationFrame(advance);
    };
    this.#frame = requestAnimationFrame(advance);
  }

  pause() {
    this.playing = false;
    cancelAnimationFrame(this.#frame);
  }

  #pastStillness(us) {
    const still = bandAt(this.holds, us) && us - this.#edgeUpTo(us) > STILL;
    return still ? Math.max(us, this.#edgeAfter(us) - STILL) : us;
  }

  #edgeUpTo(us) {
    return this.edges[indexAt(this.edges, us, Number)] ?? 0;
  }

  #edgeAfter(us) {
    return this.edges[indexAt(this.edges, us, Number) + 1] ?? this.end;
  }

  #look(from, span) {
    this.span = Math.min(span, this.end);
    this.from = clamp(from, 0, this.end - this.span);
  }
}
