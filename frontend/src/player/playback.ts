import { type FrameIndex, SECOND } from "./frame-index";
import { clamp, type Span } from "./geometry";
import type { Direction } from "./plan";

export const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 8, 16];

/** Faster than normal speed, more pictures a second than this add work and nothing that an eye can use. */
const PICTURES_PER_SECOND = 32;
/** From this speed on, keeping pace matters more than showing every moment. */
const FAST = 8;
/** How far, in real seconds, the clock may run ahead of the picture. Slow playback waits; fast playback drops frames. */
const LEAD_WHEN_SLOW = 0.15;
const LEAD_WHEN_FAST = 1.5;

/** The clock of one stretch of playback: says which frame is due. */
export class PlaybackClock {
  private time: number;
  private tickedAt: number | null = null;
  /** How late pictures have come at worst, in real microseconds. */
  private lateness = 0;

  constructor(
    private readonly index: FrameIndex,
    frame: number,
    readonly direction: Direction,
  ) {
    this.time = index.time(frame);
  }

  /** Every how-manieth frame to show. The mean rate only thins the pictures out; it never numbers them. */
  stride(speed: number): number {
    const perSecond = (speed * this.index.length * SECOND) / this.index.duration;
    return speed > 1 ? clamp(Math.ceil(perSecond / PICTURES_PER_SECOND), 1, this.index.length) : 1;
  }

  /** The frame due at `now` (milliseconds), or null once the end of `range` has passed. */
  tick(now: number, speed: number, shown: number, range: Span): number | null {
    const { index, direction } = this;
    const elapsed = (now - (this.tickedAt ?? now)) * 1000 * speed;
    this.tickedAt = now;
    const lead = (speed >= FAST ? LEAD_WHEN_FAST : LEAD_WHEN_SLOW) * speed * SECOND;
    const limit = index.time(shown + direction * this.stride(speed)) + direction * lead;
    this.time = direction > 0 ? Math.min(this.time + elapsed, limit) : Math.max(this.time - elapsed, limit);
    if (this.time < index.time(range[0]) || this.time >= index.time(range[1] + 1)) return null;
    return clamp(index.frameDuring(this.time), ...range);
  }

  /** Says that a frame has just come on screen. */
  drew(frame: number, speed: number): void {
    if (speed < FAST || this.direction < 0) return;
    const late = (this.time - this.index.time(frame + this.stride(speed))) / speed;
    this.lateness = Math.max(this.lateness, late);
  }

  /** Where to decode now, so that the pictures are there when they fall due. */
  aim(due: number, speed: number, range: Span): number {
    if (speed < FAST || !this.lateness) return due;
    return clamp(this.index.frameDuring(this.time + this.lateness * speed), ...range);
  }
}
