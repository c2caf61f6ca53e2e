import type { CrashType, Cue, Flag, Struck, Verdict, VoteRequest } from "../client/types";
import { uuid } from "../client/uuid";
import { type FrameIndex, SECOND } from "../player/frame-index";
import { clamp, type Point, type Size, type Span } from "../player/geometry";

export const STAGES = ["binary", "rough", "precise"] as const;
export type Stage = (typeof STAGES)[number];

/** What a person has decided so far. */
export interface Answer {
  stage: Stage;
  /** Null while the window simply follows the playhead. */
  window: Span | null;
  frame: number | null;
  point: Point | null;
  box: Size | null;
  type: CrashType | null;
  struck: Struck;
  cue: Cue;
  flags: Flag[];
}

export const BLANK: Answer = {
  stage: "binary",
  window: null,
  frame: null,
  point: null,
  box: null,
  type: null,
  struck: "",
  cue: "contact",
  flags: [],
};

/** Everything needed to go on with an assignment later. */
export interface Work {
  answer: Answer;
  /** The frame that was on screen. */
  position: number;
  viewed: readonly Span[];
  /** The share viewed for the vote that this work amends. */
  viewedBefore: number;
  seconds: Record<Stage, number>;
}

/** A vote as sent or as listed by the server. */
export type VoteFields = Omit<VoteRequest, "submission">;

export function voteOf(work: Work, verdict: Verdict, reason: string, viewed: number): VoteRequest {
  const { window, frame, point, box, type, struck, cue, flags } = work.answer;
  const common = {
    submission: uuid(),
    verdict,
    reason,
    viewed,
    seconds_binary: work.seconds.binary,
    seconds_rough: work.seconds.rough,
    seconds_precise: work.seconds.precise,
  };
  if (verdict !== "yes") return common;
  return {
    ...common,
    frame,
    type,
    cue,
    flags,
    window_start: window?.[0],
    window_end: window?.[1],
    x: point?.x,
    y: point?.y,
    box_width: box?.width ?? null,
    box_height: box?.height ?? null,
    struck: type === "single" ? struck : "",
  };
}

/** The work that led to a vote, for amending it. */
export function workOf(vote: VoteFields): Work {
  const { frame, window_start: first, window_end: last, x, y, box_width: width, box_height: height } = vote;
  const crash: Answer = {
    stage: "precise",
    window: first != null && last != null ? [first, last] : null,
    frame: frame ?? null,
    point: x != null && y != null ? { x, y } : null,
    box: width != null && height != null ? { width, height } : null,
    type: vote.type || null,
    struck: vote.struck ?? "",
    cue: vote.cue || "contact",
    flags: vote.flags ?? [],
  };
  return {
    answer: vote.verdict === "yes" ? crash : BLANK,
    position: frame ?? 0,
    viewed: [],
    viewedBefore: vote.viewed ?? 0,
    seconds: { binary: vote.seconds_binary ?? 0, rough: vote.seconds_rough ?? 0, precise: vote.seconds_precise ?? 0 },
  };
}

/** A window of `seconds` around a frame, pushed inside `span` rather than cut short. */
export function windowAround(frame: number, seconds: number, index: FrameIndex, span: Span): Span {
  const length = seconds * SECOND;
  const [earliest, latest] = [index.time(span[0]), index.time(span[1] + 1)];
  const start = Math.max(earliest, Math.min(index.time(frame) - length / 2, latest - length));
  return [
    clamp(index.frameNearest(start), span[0], frame),
    clamp(index.frameDuring(start + length - 1), frame, span[1]),
  ];
}

/** `distance` is a share of the picture's width, so that a step is as long down as across. */
export function stepOf(direction: Point, distance: number, picture: Size): Point {
  return { x: direction.x * distance, y: (direction.y * distance * picture.width) / picture.height };
}

/** A point moved by `step`, kept far enough inside the picture for its box. */
export function nudged(point: Point, step: Point, box: Size | null): Point {
  const [halfWidth, halfHeight] = [(box?.width ?? 0) / 2, (box?.height ?? 0) / 2];
  return {
    x: clamp(point.x + step.x, halfWidth, 1 - halfWidth),
    y: clamp(point.y + step.y, halfHeight, 1 - halfHeight),
  };
}
