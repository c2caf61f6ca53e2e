import { computed, effect, signal, untracked } from "@preact/signals";
import type { Assignment, Candidate, CrashType, Flag, Project, Verdict, VoteRequest } from "../client/types";
import { type FrameIndex, SECOND } from "../player/frame-index";
import { contains, type Point, type Size, type Span } from "../player/geometry";
import { Player } from "../player/player";
import { type Answer, BLANK, nudged, type Stage, stepOf, voteOf, windowAround, type Work } from "./answer";
import { History } from "./history";
import { Stopwatch } from "./stopwatch";

/** A video opens this long before a hinted moment, so that the approach can be seen. */
const RUN_UP = 2 * SECOND;
const POSITION_SAVE_MS = 500;

export function spanOf({ span, video }: Assignment): Span {
  return [span?.[0] ?? 0, span?.[1] ?? video.frame_count - 1];
}

function candidatesOf(assignment: Assignment): Candidate[] {
  return assignment.hints?.prediction?.candidates.filter(({ frame }) => contains(spanOf(assignment), frame)) ?? [];
}

function openingFrame(assignment: Assignment, index: FrameIndex): number {
  const { prediction, recorded } = assignment.hints ?? {};
  const best = prediction?.crash ? candidatesOf(assignment)[0] : undefined;
  const moment = best ? index.time(best.frame) : recorded ? recorded.time_us - recorded.precision_us : 0;
  return index.frameDuring(moment - RUN_UP);
}

/** One assignment being worked on: its player, and the answer through the three stages. */
export class Task {
  readonly history: History<Answer>;
  /** Which of the model's candidates is on offer. */
  readonly rank = signal(0);
  visitedCandidate = false;
  /** The assignment as last heard from the server. */
  readonly latest;
  private readonly stopwatch: Stopwatch;
  private readonly viewedBefore: number;
  private lastChange = "";
  private stopWatching: (() => void) | null = null;

  static async open(assignment: Assignment, project: Project, work: Work | null, signal?: AbortSignal): Promise<Task> {
    const start = work?.position ?? ((index: FrameIndex) => openingFrame(assignment, index));
    const player = await Player.open(assignment.video, { start, span: spanOf(assignment), signal });
    return new Task(assignment, project, player, work);
  }

  private constructor(
    assignment: Assignment,
    private readonly project: Project,
    readonly player: Player,
    work: Work | null,
  ) {
    this.latest = signal(assignment);
    this.history = new History(work?.answer ?? BLANK);
    this.stopwatch = new Stopwatch({ binary: 0, rough: 0, precise: 0, ...work?.seconds });
    this.viewedBefore = work?.viewedBefore ?? 0;
    for (const stretch of work?.viewed ?? []) player.viewed.add(stretch);
  }

  get assignment(): Assignment {
    return this.latest.value;
  }

  get answer(): Answer {
    return this.history.value;
  }

  get candidates(): Candidate[] {
    return candidatesOf(this.assignment);
  }

  get candidate(): Candidate | undefined {
    return this.candidates[this.rank.value];
  }

  /** The rough window. Until someone places it, it follows the playhead. */
  get window(): Span {
    return this.answer.window ?? this.around(this.player.target.value);
  }

  get viewed(): number {
    return Math.max(this.viewedBefore, this.player.viewed.share(this.player.span));
  }

  /** What the precise stage still needs. */
  get missing(): "frame" | "point" | "type" | undefined {
    return (["frame", "point", "type"] as const).find((part) => this.answer[part] === null);
  }

  get work(): Work {
    const { answer, player, viewedBefore } = this;
    const [position, viewed] = [player.target.value, player.viewed.stretches.value];
    return { answer, position, viewed, viewedBefore, seconds: this.stopwatch.seconds };
  }

  /** Puts the task in front of the person. `save` gets every change of answer at once, and other progress shortly. */
  activate(save: (work: Work, minor: boolean) => void): void {
    this.deactivate();
    const { player } = this;
    const stage = computed(() => this.answer.stage);
    let timer: ReturnType<typeof setTimeout> | undefined;
    const saveNow = (minor = true) => {
      clearTimeout(timer);
      timer = undefined;
      save(this.work, minor);
    };
    const stops = [
      effect(() => {
        const { stage, window, point } = this.answer;
        player.viewport.interest = stage === "precise" ? point : null;
        untracked(() => player.setFocus(stage === "binary" ? null : window));
      }),
      stage.subscribe((entered) => this.frameTimeline(entered)),
      onChange(
        () => this.answer,
        () => saveNow(false),
      ),
      onChange(
        () => player.target.value,
        () => {
          this.stopwatch.note(this.answer.stage);
          timer ??= setTimeout(() => saveNow(), POSITION_SAVE_MS);
        },
      ),
    ];
    this.stopwatch.note(this.answer.stage);
    this.stopWatching = () => {
      for (const stop of stops) stop();
      if (timer !== undefined) saveNow();
    };
  }

  deactivate(): void {
    this.stopWatching?.();
    this.stopWatching = null;
    this.stopwatch.stop();
    this.player.rest();
  }

  close(): void {
    this.deactivate();
    this.player.close();
  }

  /** Changes the answer. Changes in a row with the same `gesture` undo as one. */
  change(changes: Partial<Answer>, gesture = ""): void {
    this.stopwatch.note(this.answer.stage);
    this.history.set({ ...this.answer, ...changes }, gesture !== "" && gesture === this.lastChange);
    this.lastChange = gesture;
  }

  /** Undoes or redoes, and shows the frame that is then marked. */
  retrace(direction: "undo" | "redo"): void {
    const before = this.answer.frame;
    this.lastChange = "";
    this.history[direction]();
    const { frame } = this.answer;
    if (frame !== null && frame !== before) this.player.seek(frame);
  }

  enter(stage: Stage): void {
    if (stage === "precise") return this.confirmWindow(this.window);
    this.player.pause();
    this.change({ stage });
    // The speed of the search is too fast for studying a crash.
    if (stage === "rough") this.player.speed.value = Math.min(this.player.speed.value, 1);
  }

  confirmWindow(window: Span): void {
    const { player } = this;
    player.pause();
    if (!contains(window, player.target.value)) player.seek((window[0] + window[1]) / 2);
    const frame = this.answer.frame !== null && contains(window, this.answer.frame) ? this.answer.frame : null;
    this.change({ stage: "precise", window, frame });
  }

  centreWindow(): void {
    this.change({ window: this.around(this.player.pause() ?? this.player.target.value) });
  }

  /** Moves the window's start (0) or end (1) to the playhead. Past the other end, it takes the window along. */
  setWindowEdge(edge: number): void {
    const { player } = this;
    const here = player.frame ?? player.target.value;
    const [first, last] = this.window;
    const [low, high] = player.span;
    const start: Span = [here, here <= last ? last : Math.min(high, here + last - first)];
    const end: Span = [here >= first ? first : Math.max(low, here - last + first), here];
    this.change({ window: edge ? end : start });
  }

  /** Marks the frame on screen, with `changes`. False while there is no exact picture. */
  markShownFrame(changes: Partial<Answer> = {}): boolean {
    const frame = this.player.pause();
    if (frame !== null) this.markFrame(frame, changes);
    return frame !== null;
  }

  /** A frame outside the window takes the window along. */
  markFrame(frame: number, changes: Partial<Answer> = {}): void {
    this.change({ frame, window: contains(this.window, frame) ? this.window : this.around(frame), ...changes });
  }

  pick(point: Point, box: Size | null): boolean {
    return this.markShownFrame({ point, box });
  }

  /** Moves the point by key. The first press puts it in the middle of the view. */
  nudgePoint(direction: Point, distance: number): void {
    const { viewport, video } = this.player;
    const { zoom, x, y } = viewport.view.value;
    const { point, box, frame } = this.answer;
    const moved = point ? nudged(point, stepOf(direction, distance / zoom, video), box) : { x, y };
    if (frame === null) this.markShownFrame({ point: moved });
    else this.change({ point: moved }, "nudge");
    viewport.reveal(moved);
  }

  setType(type: CrashType): void {
    this.change({ type });
  }

  toggleFlag(flag: Flag): void {
    const { flags } = this.answer;
    this.change({ flags: flags.includes(flag) ? flags.filter((other) => other !== flag) : [...flags, flag] });
  }

  vote(verdict: Verdict, reason: string): VoteRequest {
    this.stopwatch.note(this.answer.stage);
    return voteOf({ ...this.work, answer: { ...this.answer, window: this.window } }, verdict, reason, this.viewed);
  }

  private around(frame: number): Span {
    return windowAround(frame, this.project.window_seconds, this.player.index, this.player.span);
  }

  /** Each stage opens with the timeline at the scale that suits it. */
  private frameTimeline(stage: Stage): void {
    const { scale } = this.player;
    if (stage === "binary") scale.showAll();
    else scale.show(this.window, stage === "rough" ? 2.5 : 0.1);
  }
}

/** Calls `react` whenever what `read` returns changes, but not at first. Returns the function that stops it. */
function onChange(read: () => unknown, react: () => void): () => void {
  let calls = 0;
  return computed(read).subscribe(() => calls++ && react());
}
