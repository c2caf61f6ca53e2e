import { contains, type Span } from "./geometry";

export type Direction = 1 | -1;

export interface Travel {
  frame: number;
  direction: Direction;
  /** In fast playback only every `stride`th frame is shown. */
  stride: number;
  playing: boolean;
  /** Whether someone is waiting for `frame`, far from the last picture. */
  jumping: boolean;
  /** The frames that may be shown. */
  span: Span;
  /** The stretch that the person is studying. */
  focus: Span | null;
  /** How many pictures the cache holds. */
  capacity: number;
}

const BLOCKS_IN_CACHE = 6;
const MAX_BLOCK = 60;
const BLOCKS_EACH_WAY = 2;
const FOCUS_MARGIN = 8;
/** Enough to step back through while the rest is decoded. Each one delays a jump by about 4 ms. */
const KEPT_BEFORE_JUMP = 2;

/** The frames worth holding, the most urgent first. */
export function planFrames(travel: Travel): number[] {
  const { frame, direction, stride, span } = travel;
  const whole = wholeFocus(travel);
  const [low, high] = whole ?? blocksAround(travel);
  // Keeping every picture on the way from the keyframe would delay the one that someone is waiting for.
  const earliest = travel.jumping ? frame - KEPT_BEFORE_JUMP * stride : low;
  const range: Span = [Math.max(low, earliest, span[0]), Math.min(high, span[1])];
  const ahead = walk(frame, direction * stride, range);
  if (travel.playing && !whole) return ahead;
  return [...ahead, ...walk(frame - direction, -direction, range)];
}

/** Multiples of `step`, from `start` to the end of `range`. */
export function walk(start: number, step: number, range: Span): number[] {
  const frames = [];
  for (let frame = Math.ceil(start / step) * step; contains(range, frame); frame += step) frames.push(Math.abs(frame));
  return frames;
}

function wholeFocus({ focus, frame, stride, capacity }: Travel): Span | null {
  if (!focus || stride > 1 || !contains(focus, frame)) return null;
  const [low, high] = [focus[0] - FOCUS_MARGIN, focus[1] + FOCUS_MARGIN];
  return high - low < capacity ? [low, high] : null;
}

/**
 * Reaching an earlier frame costs a decode from its keyframe, so the plan moves a block at a time, not a frame at a
 * time. The cache holds one block more than the plan, so that going to and fro over an edge decodes nothing twice.
 */
function blocksAround({ frame, stride, capacity }: Travel): Span {
  const size = stride * Math.max(1, Math.min(MAX_BLOCK, Math.floor(capacity / BLOCKS_IN_CACHE)));
  const block = Math.floor(frame / size);
  return [(block - BLOCKS_EACH_WAY) * size, (block + BLOCKS_EACH_WAY + 1) * size - 1];
}
