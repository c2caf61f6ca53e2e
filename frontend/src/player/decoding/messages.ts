import type { Connection } from "../../client/retry";
import type { FrameIndex } from "../frame-index";
import type { Span } from "../geometry";
import type { Picture } from "../picture-cache";

export type Order =
  | { kind: "open"; url: string; index: Pick<FrameIndex, "times" | "playable" | "keyframes" | "duration"> }
  /** `received` counts the pictures that had arrived when the list was made. */
  | { kind: "want"; frames: number[]; received: number }
  | { kind: "close" };

export type Report =
  | { kind: "picture"; frame: number; picture: Picture }
  | { kind: "failed"; stretch: Span }
  | { kind: "connection"; state: Connection }
  /** How long an average frame's bytes take to arrive. */
  | { kind: "pace"; fetchMs: number };

/** One worker serves every open video; `channel` says which. */
export type Addressed<T> = T & { channel: number };
