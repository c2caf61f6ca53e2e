import { batch, computed, signal } from "@preact/signals";
import { persist } from "../client/retry";
import type { CrashType } from "../client/types";
import { SECOND } from "../player/frame-index";
import type { Point, Size, Span } from "../player/geometry";
import { Player } from "../player/player";
import { nudged, stepOf, windowAround } from "../stages/answer";
import { type Answer, type Evidence, type Place, reviewApi } from "./api";
import { type Draft, NO_CRASH, type NumberedVote, numberedVotes, openingDraft } from "./draft";
import { coalesced } from "./live";

/** Playback covers this long around the chosen frame. */
const REPLAY_SECONDS = 3;
const STILL_WIDTH = 1280;

export function pointOf({ x, y }: Pick<Answer, "x" | "y">): Point | null {
  return x === null || y === null ? null : { x, y };
}

export function boxOf({ box_width: width, box_height: height }: Answer): Size | null {
  return width === null || height === null ? null : { width, height };
}

/** Where the median sees no crash, the frame to look at is that of someone who saw one. */
function openingFrame(evidence: Evidence): number | null {
  const answers = [openingDraft(evidence).answer, ...numberedVotes(evidence).map(({ vote }) => vote)];
  return answers.find(({ frame }) => frame !== null)?.frame ?? null;
}

/** One video under review: its evidence, its player, and the ruling being drafted. */
export class Case {
  readonly latest;
  readonly draft;
  /** Actions name this revision, so the server refuses them if the label has changed unseen. */
  readonly seenRevision;
  /** Whether the last action was refused for that reason. */
  readonly refused = signal(false);
  readonly place = signal<Place | null>(null);
  /** The stretch that Space replays. */
  readonly replay = signal<Span | null>(null);
  /** Whether it has been in the queue, so that dealing with it leads to the next. */
  queued = false;
  readonly refresh = coalesced(async () => this.update(await persist(() => reviewApi.evidence(this.id))));
  private readonly numbered = computed(() => numberedVotes(this.evidence));
  private shown = false;
  private candidate = -1;

  static async open(id: string): Promise<Case> {
    const evidence = await persist(() => reviewApi.evidence(id));
    return new Case(evidence, await Player.open(evidence.video, { start: openingFrame(evidence) ?? 0 }));
  }

  private constructor(
    evidence: Evidence,
    readonly player: Player,
  ) {
    this.latest = signal(evidence);
    this.draft = signal(openingDraft(evidence));
    this.seenRevision = signal(evidence.revision);
  }

  get id(): string {
    return this.player.video.id;
  }

  get evidence(): Evidence {
    return this.latest.value;
  }

  get votes(): NumberedVote[] {
    return this.numbered.value;
  }

  get chosenVote(): NumberedVote | undefined {
    return this.votes.find(({ vote }) => vote.id === this.draft.value.source);
  }

  get changedUnseen(): boolean {
    return this.evidence.revision !== this.seenRevision.value;
  }

  /** Every frame that someone chose. */
  get frames(): number[] {
    const { median, label } = this.evidence;
    return [median, label, ...this.votes.map(({ vote }) => vote)].flatMap((answer) => answer?.frame ?? []);
  }

  stillUrl(frame: number): string {
    return `/api/videos/${this.id}/frames/${frame}.jpg?width=${STILL_WIDTH}`;
  }

  /** Puts it in front of the supervisor, with the timeline zoomed to where the votes are. */
  show(unfinished?: Draft): void {
    const { player, frames } = this;
    this.shown = true;
    if (unfinished) this.draft.value = unfinished;
    this.goTo(unfinished?.answer.frame ?? openingFrame(this.evidence));
    if (!frames.length) return;
    player.scale.show([this.around(Math.min(...frames))[0], this.around(Math.max(...frames))[1]], 0.15);
  }

  /** `own` is for the reply to the supervisor's own action. */
  update(evidence: Evidence, own = false): void {
    if (evidence.revision < this.evidence.revision) return;
    const relabelled = evidence.revision !== this.evidence.revision || evidence.frozen_at !== this.evidence.frozen_at;
    batch(() => {
      this.latest.value = evidence;
      if (own || !this.shown) this.acknowledge();
      if (relabelled && (own || !this.draft.value.edited)) this.draft.value = openingDraft(evidence);
    });
  }

  acknowledge(): void {
    this.seenRevision.value = this.evidence.revision;
    this.refused.value = false;
  }

  choose(source: Draft["source"], answer: Answer): void {
    this.draft.value = { ...this.draft.value, source, answer };
    this.player.viewport.interest = pointOf(answer);
    this.goTo(answer.frame);
    if (answer.frame !== null && pointOf(answer)) this.player.viewport.reveal(pointOf(answer)!);
  }

  discardDraft(): void {
    const draft = (this.draft.value = openingDraft(this.evidence));
    this.choose(draft.source, draft.answer);
  }

  edit(changes: Partial<Draft>): void {
    this.draft.value = { ...this.draft.value, ...changes, edited: true };
  }

  setType(type: CrashType): void {
    this.edit({ answer: { ...this.draft.value.answer, type } });
  }

  sayNoCrash(): void {
    this.edit({ source: "own", answer: NO_CRASH });
  }

  /** Makes the frame on screen the supervisor's own answer. False while there is no exact picture. */
  markShownFrame(changes: Partial<Answer> = {}): boolean {
    const frame = this.player.pause();
    if (frame === null) return false;
    const { answer } = this.draft.value;
    const start =
      answer.verdict === "yes" ? answer : this.evidence.median?.verdict === "yes" ? this.evidence.median : NO_CRASH;
    this.edit({
      source: "own",
      answer: { ...start, verdict: "yes", frame, time_us: this.player.index.time(frame), ...changes },
    });
    return true;
  }

  /** Moves the point by key. Where there is none, the first press puts it in the middle of the view. */
  nudgePoint(direction: Point, distance: number): void {
    const { viewport, video } = this.player;
    const [{ answer }, { zoom, x, y }] = [this.draft.value, viewport.view.value];
    const point = pointOf(answer);
    const moved = point ? nudged(point, stepOf(direction, distance / zoom, video), boxOf(answer)) : { x, y };
    if (answer.frame === null) this.markShownFrame(moved);
    else this.edit({ source: "own", answer: { ...answer, ...moved } });
    viewport.reveal(moved);
  }

  /** Looks at the models' candidates in turn. A prediction is never chosen as the answer. */
  stepCandidate(step: number): void {
    const frames = this.evidence.predictions.flatMap(({ candidates }) => candidates.map(({ frame }) => frame));
    if (!frames.length) return;
    this.candidate = (Math.max(this.candidate, step < 0 ? 0 : -1) + step + frames.length) % frames.length;
    this.goTo(frames[this.candidate]!);
  }

  goToRecordedTime(): void {
    const { recorded } = this.evidence;
    if (recorded) this.goTo(this.player.index.frameNearest(recorded.time_us));
  }

  /** Loops from the run-up to the aftermath. Stopping returns to the chosen frame. */
  toggleReplay(): void {
    const { player } = this;
    player.looping.value = !(player.looping.value && player.playing.value);
    if (!player.looping.value) return player.seek(this.draft.value.answer.frame ?? player.target.value);
    const window = (this.replay.value = this.around(player.target.value));
    player.setFocus(window);
    player.seek(window[0]);
    player.play();
  }

  /** Frees playback from the replayed stretch, and shows all of the timeline. */
  watchWhole(): void {
    this.player.setFocus((this.replay.value = null));
    this.player.scale.showAll();
  }

  /** Seconds from the label's frame. */
  offset(answer: Answer): number | null {
    const label = this.evidence.label?.time_us;
    return label == null || answer.time_us === null ? null : (answer.time_us - label) / SECOND;
  }

  private goTo(frame: number | null): void {
    if (frame === null) return;
    this.player.viewport.interest ??= pointOf(this.draft.value.answer);
    this.player.seek(frame);
    this.player.setFocus((this.replay.value = this.around(frame)));
  }

  private around(frame: number): Span {
    return windowAround(frame, REPLAY_SECONDS, this.player.index, this.player.span);
  }
}
