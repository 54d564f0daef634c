// Each state has a shape and a word as well as a colour.

export type Tone = "good" | "bad" | "busy" | "warn" | "idle";
interface Look {
  tone: Tone;
  shape: string;
  word?: string;
}

const tick = "M4.8 8.3 7 10.5l4.2-4.8";
const cross = "m5.5 5.5 5 5m0-5-5 5";
const alert = "M8 4.6v4M8 11.2v.1";
const clock = "M8 4.6V8l2.2 1.5";
const pause = "M6.3 5.5v5m3.4-5v5";
const square = "M5.8 5.8h4.4v4.4H5.8z";
const dash = "M5 8h6";
const plus = "M5 8h6M8 5v6";
const play = "M6.5 5.3v5.4L10.8 8z";

const looks: Record<string, Look> = {
  Succeeded: { tone: "good", shape: tick },
  Succeed: { tone: "good", shape: tick, word: "Succeeded" },
  Failed: { tone: "bad", shape: cross },
  TimedOut: { tone: "bad", shape: clock, word: "Timed out" },
  Invalid: { tone: "bad", shape: alert },
  Running: { tone: "busy", shape: play },
  Pending: { tone: "busy", shape: clock },
  Live: { tone: "busy", shape: play, word: "Pending or running" },
  Blocked: { tone: "warn", shape: alert },
  WaitingForApproval: { tone: "warn", shape: pause, word: "Needs approval" },
  Suspended: { tone: "warn", shape: pause },
  Stopping: { tone: "warn", shape: square },
  Stopped: { tone: "idle", shape: square },
  Cancelled: { tone: "idle", shape: square },
  Deleted: { tone: "idle", shape: cross },
  Skipped: { tone: "idle", shape: dash },
  Active: { tone: "good", shape: clock },
  // What an edit does to a step.
  add: { tone: "good", shape: plus, word: "Add" },
  restore: { tone: "good", shape: tick, word: "Restore" },
  unskip: { tone: "good", shape: play, word: "Run after all" },
  change: { tone: "busy", shape: play, word: "Change" },
  rerun: { tone: "warn", shape: "M10.8 8a2.8 2.8 0 1 1-1-2.1M10.4 4v2.2H8.2", word: "Rerun" },
  outdate: { tone: "warn", shape: alert, word: "Outdate" },
  skip: { tone: "warn", shape: dash, word: "Skip" },
  cancel: { tone: "bad", shape: square, word: "Cancel" },
  remove: { tone: "bad", shape: cross, word: "Remove" },
  keep: { tone: "idle", shape: "M5.3 6.6h5.4M5.3 9.4h5.4", word: "Keep" },
};

export function lookOf(state: string): Required<Look> {
  return { tone: "idle", shape: "", word: state, ...looks[state] };
}

export function Icon({ state, x, y }: { state: string; x?: number; y?: number }) {
  const { tone, shape } = lookOf(state);
  return (
    <svg class={`icon ${tone}`} x={x} y={y} width="16" height="16" viewBox="0 0 16 16" aria-hidden="true">
      <circle cx="8" cy="8" r="7" stroke-dasharray={shape ? undefined : "2.2 2.2"} />
      <path d={shape} />
    </svg>
  );
}

export function State({ state }: { state: string }) {
  const { tone, word } = lookOf(state);
  return (
    <span class={`state ${tone}`}>
      <Icon state={state} />
      {word}
    </span>
  );
}
