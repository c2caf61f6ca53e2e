import { batch, signal } from "@preact/signals";
import { download } from "../client/http";
import { afterPaint } from "./after-paint";
import { Coverage } from "./coverage";
import { FrameIndex, SECOND } from "./frame-index";
import { clamp, contains, type Span, type VideoInfo } from "./geometry";
import type { Picture } from "./picture-cache";
import { PictureStore } from "./picture-store";
import { type Direction, planFrames, walk } from "./plan";
import { PlaybackClock } from "./playback";
import { Screen } from "./screen";
import { Thumbnails } from "./thumbnails";
import { TimeScale } from "./time-scale";
import { Viewport } from "./viewport";

/** Bytes of pictures. One video in use, with its thumbnails, and two at rest stay under 512 MB. */
const BUDGET_IN_USE = 380e6;
const BUDGET_AT_REST = 24e6;
const FRAMES_AT_REST = 16;
/** Two pictures this close in time show what happened between them. */
const WATCHED_GAP = 2 * SECOND;
const JUMP_FRAMES = 16;
const FLICK_MS = 200;

export interface PlayerOptions {
  /** The frame to open on. */
  start?: number | ((index: FrameIndex) => number);
  /** Limits viewing to these frames. */
  span?: Span | null;
  signal?: AbortSignal;
}

/** Shows one video, frame by frame. It knows nothing of assignments or votes. */
export class Player {
  readonly screen: Screen;
  readonly thumbnails: Thumbnails;
  readonly viewport = new Viewport();
  readonly scale: TimeScale;
  readonly viewed = new Coverage();
  /** The frame asked for. It is `frame` once its picture has arrived. */
  readonly target = signal(0);
  readonly playing = signal<Direction | 0>(0);
  readonly speed = signal(1);
  readonly looping = signal(false);
  /** Why the target cannot be shown. */
  readonly problem = signal("");
  /** Changes whenever another picture is in the cache. */
  readonly arrivals = signal(0);
  private readonly store: PictureStore;
  private focus: Span | null = null;
  private heading: Direction = 1;
  private resting = true;
  private clock: PlaybackClock | null = null;
  private animation = 0;
  private flicker: { frame: number; timer: ReturnType<typeof setInterval> } | null = null;

  /** Opens a video at rest: it fetches only its first pictures until someone moves in it. */
  static async open(video: VideoInfo, { start = 0, span, signal }: PlayerOptions = {}): Promise<Player> {
    const index = FrameIndex.parse(await download(`/api/videos/${video.id}/index`, signal));
    return new Player(video, index, span ?? [0, index.length - 1], typeof start === "number" ? start : start(index));
  }

  private constructor(
    readonly video: VideoInfo,
    readonly index: FrameIndex,
    readonly span: Span,
    start: number,
  ) {
    this.screen = new Screen(video);
    this.screen.canvas.addEventListener("contextrestored", () => this.seek(this.target.value));
    this.thumbnails = new Thumbnails(video.id);
    this.scale = new TimeScale(index, span);
    this.store = new PictureStore(video, index, this.screen.canvas, {
      arrived: (frame) => this.onArrival(frame),
      failed: (frame, message) => {
        if (frame === this.target.value) this.problem.value = message;
      },
    });
    this.target.value = clamp(start, ...span);
    this.plan(this.target.value);
  }

  /** The frame on screen, or null while there is only a preview or nothing. */
  get frame(): number | null {
    return this.screen.frame;
  }

  /** Whether the picture comes from the server's still-frame endpoint. */
  get usesStills(): boolean {
    return !this.store.decodes(this.target.value);
  }

  get flicking(): boolean {
    return this.flicker !== null;
  }

  get cacheBytes(): number {
    return this.store.cache.bytes;
  }

  /** A frame's picture, if it is in the cache. Draw it at once: it is closed when it leaves the cache. */
  picture(frame: number): Picture | undefined {
    return this.store.cache.get(frame);
  }

  /** Whether a thumbnail stands for a frame. One from outside the span does not. */
  hasThumbnail(frame: number): boolean {
    return contains(this.span, this.thumbnails.frameNear(frame) ?? -1);
  }

  /** Pauses and goes to a frame. */
  seek(frame: number): void {
    this.halt();
    this.goTo(frame);
  }

  step(frames: number): void {
    this.halt();
    this.heading = frames < 0 ? -1 : 1;
    this.goTo(this.target.value + frames);
  }

  /** Moves by time, and always by at least one frame. Playback goes on from there. */
  stepSeconds(seconds: number): void {
    const [from, direction] = [this.target.value, this.playing.value];
    const frames = this.index.frameNearest(this.index.time(from) + seconds * SECOND) - from;
    this.step(seconds > 0 ? Math.max(frames, 1) : Math.min(frames, -1));
    if (direction && this.target.value !== this.endOf(this.span, direction)) this.play(direction);
  }

  play(direction: Direction = 1): void {
    this.halt();
    const range = this.playRange();
    const atEnd = this.target.value === this.endOf(range, direction);
    this.heading = direction;
    this.playing.value = direction;
    this.clock = new PlaybackClock(this.index, atEnd ? this.endOf(range, -direction) : this.target.value, direction);
    this.goTo(atEnd ? this.endOf(range, -direction) : this.target.value);
    this.animation = requestAnimationFrame((now) => this.tick(now));
  }

  /** Stops on the picture that is on screen, dropping any steps that have not been shown. Returns its frame. */
  pause(): number | null {
    this.halt();
    this.goTo(this.frame ?? this.target.value);
    return this.frame;
  }

  /** Alternates between this frame and the one before it until `stopFlicking` or any other move. */
  startFlicking(): void {
    const frame = this.pause();
    if (frame === null) return;
    const neighbour = frame > this.span[0] ? frame - 1 : Math.min(frame + 1, this.span[1]);
    const flick = () => this.draw(this.frame === frame ? neighbour : frame);
    this.flicker = { frame, timer: setInterval(flick, FLICK_MS) };
    flick();
  }

  stopFlicking(): void {
    if (!this.flicker) return;
    clearInterval(this.flicker.timer);
    this.draw(this.flicker.frame);
    this.flicker = null;
  }

  /** Names the stretch being studied: it is decoded whole if it fits, and playback stops or loops at its ends. */
  setFocus(focus: Span | null): void {
    this.focus = focus;
    this.resting &&= !focus;
    this.plan(this.target.value);
  }

  /** Pauses and gives back all but a few pictures' memory. */
  rest(): void {
    this.halt();
    this.resting = true;
    afterPaint(() => this.plan(this.target.value));
  }

  close(): void {
    this.halt();
    this.store.close();
    this.thumbnails.close();
    this.screen.close();
  }

  private halt(): void {
    this.stopFlicking();
    cancelAnimationFrame(this.animation);
    this.clock = null;
    this.playing.value = 0;
  }

  private goTo(frame: number): void {
    const target = clamp(Math.round(frame), ...this.span);
    this.resting = false;
    batch(() => {
      this.target.value = target;
      this.problem.value = "";
      if (!this.draw(target)) this.preview(target);
    });
    this.plan(target);
  }

  /** Shows a thumbnail during a jump, if that is nearer to the target than what is on screen. */
  private preview(target: number): void {
    const { frame, index } = this;
    const thumbnail = this.thumbnails.frameNear(target);
    if (thumbnail === null || !this.hasThumbnail(target)) return;
    const distance = (other: number) => Math.abs(index.time(other) - index.time(target));
    if (frame === null || distance(frame) > Math.max(WATCHED_GAP, distance(thumbnail))) {
      this.screen.preview(target, this.thumbnails);
    }
  }

  private draw(frame: number): boolean {
    const [before, picture] = [this.frame, this.picture(frame)];
    if (frame === before) return true;
    if (!picture) return false;
    const [low, high] = [Math.min(frame, before ?? frame), Math.max(frame, before ?? frame)];
    const moving = this.clock !== null || high - low === 1 || high - low < this.index.length / 10;
    const watched = moving && this.index.time(high) - this.index.time(low + 1) <= WATCHED_GAP;
    this.screen.show(frame, picture);
    this.viewed.add(watched ? [low, high] : [frame, frame]);
    return true;
  }

  private onArrival(frame: number): void {
    batch(() => {
      const picture = this.picture(frame);
      // A decoded picture takes a still's place.
      if (frame === this.frame && picture) this.screen.show(frame, picture);
      else if (frame === this.target.value && !this.flicker && this.draw(frame)) this.plan(frame);
      this.arrivals.value++;
    });
  }

  private plan(frame: number): void {
    const budget = this.resting ? BUDGET_AT_REST : BUDGET_IN_USE;
    const stride = this.clock?.stride(this.speed.value) ?? 1;
    const { span, focus, heading: direction } = this;
    const playing = this.clock !== null;
    const capacity = this.store.capacity(budget);
    const target = this.target.value;
    const jumping = this.frame === null || Math.abs(target - this.frame) > JUMP_FRAMES;
    const frames = planFrames({ frame, direction, stride, playing, jumping, span, focus, capacity });
    // When decoding lags behind the clock, the pictures that it passes on the way are still worth showing.
    const late = walk(target + direction, direction * stride, [Math.min(target, frame), Math.max(target, frame)]);
    const keyframe = this.index.keyframeFor(frame);
    const passed = late.filter((other) => other >= keyframe || this.picture(other));
    const plan = [...new Set([...(this.frame === target ? [] : [target]), ...frames, ...passed])];
    if (jumping && !playing && !this.resting) this.store.hurry(target);
    this.store.want(this.resting ? plan.slice(0, FRAMES_AT_REST) : plan, budget);
  }

  private playRange(): Span {
    return this.focus && contains(this.focus, this.target.value) ? this.focus : this.span;
  }

  private endOf(range: Span, direction: number): number {
    return direction > 0 ? range[1] : range[0];
  }

  private tick(now: number): void {
    const { clock, frame: shown } = this;
    if (!clock) return;
    this.animation = requestAnimationFrame((next) => this.tick(next));
    if (shown !== this.target.value) return; // the clock starts with the first picture
    const range = this.playRange();
    const due = clock.tick(now, this.speed.value, shown, range);
    if (due === null) return this.finish(shown, range, clock.direction);
    for (let frame = due; (frame - shown) * clock.direction > 0; frame -= clock.direction) {
      if (!this.picture(frame)) continue;
      batch(() => {
        this.target.value = frame;
        this.draw(frame);
      });
      clock.drew(frame, this.speed.value);
      break;
    }
    this.plan(clock.aim(due, this.speed.value, range));
  }

  private finish(shown: number, range: Span, direction: Direction): void {
    const end = this.endOf(range, direction);
    if (shown !== end) return this.goTo(end);
    if (this.looping.value) this.play(direction);
    else this.pause();
  }
}
