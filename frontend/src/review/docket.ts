import { batch, effect, signal } from "@preact/signals";
import { connection } from "../client/http";
import { messageOf, persist, Refusal } from "../client/retry";
import { type Action, type Place, reviewApi } from "./api";
import { Case } from "./case";
import type { Draft } from "./draft";
import { type Change, coalesced, Live } from "./live";

export type DialogName = "keys" | "go-to" | "type" | "type-and-rule" | "note" | "return" | "unusable" | "reference";

export interface Page {
  project: string;
  user: string;
  video: string;
  /** The queue page's address. */
  queue: string;
  /** The address of that video's history. */
  history: string;
}

/** A key pressed twice must not rule on a video that has only just appeared. */
const SETTLE_MS = 300;
const TOAST_MS = 4000;
const CONFLICT = 409;

/** The supervisor's way through the queue: the video on screen, the next one preloaded, and those behind. */
export class Docket {
  readonly current = signal<Case | null>(null);
  /** Whether the last video of the queue has been dealt with. */
  readonly finished = signal(false);
  readonly problem = signal("");
  readonly ready = signal(false);
  readonly dialog = signal<DialogName | null>(null);
  readonly toast = signal<{ text: string; warning: boolean } | null>(null);
  readonly comparing = signal(false);
  readonly showingPoints = signal(true);
  readonly live: Live;
  /** The queue's filters. */
  readonly query = location.search;
  private id: string;
  private trail: string[] = [];
  private preloaded: { id: string; opening: Promise<Case> } | null = null;
  /** Unfinished rulings on videos that were left, by id. */
  private readonly drafts = new Map<string, Draft>();
  private busy = false;
  private timers: { toast?: number; settle?: number } = {};
  private readonly locate = coalesced(() => this.findPlace().catch((error: unknown) => this.warn(error)));

  constructor(readonly page: Page) {
    this.id = page.video;
    this.live = new Live(page.project, {
      changed: (change) => this.hear(change),
      // Signing out brings the sign-in dialog. Losing the role is a refusal, which the page itself explains.
      dismissed: () => void this.placeOf(this.id).catch(() => location.reload()),
    });
    void this.open(page.video);
    // Only once the picture is there does the next video get to compete with it.
    effect(() => void (this.current.value?.player.frame != null && this.preloadNext()));
  }

  get historyUrl(): string {
    return this.page.history.replace(this.page.video, this.id);
  }

  get queueUrl(): string {
    return this.page.queue + this.query;
  }

  readonly closeDialog = (): void => void (this.dialog.value = null);

  say(text: string, warning = false): void {
    clearTimeout(this.timers.toast);
    this.toast.value = { text, warning };
    this.timers.toast = window.setTimeout(() => (this.toast.value = null), TOAST_MS);
  }

  async goOn(): Promise<void> {
    const { id } = this;
    const place =
      this.current.value?.place.value ?? (await this.placeOf(id).catch((error: unknown) => this.warn(error)));
    if (!place || id !== this.id) return;
    const next = this.nextOf(place);
    if (next) return this.visit(next);
    this.say("There is no other video in this queue.");
  }

  /** Back along the way that one came, which includes videos that have since left the queue. */
  async goBack(): Promise<void> {
    const previous = this.finished.value ? this.id : (this.trail.pop() ?? this.current.value?.place.value?.previous);
    if (previous) return this.open(previous);
    this.say("This is the first video.");
  }

  /** Resolves to the new revision, or to null if nothing was done. With `leaves`, the video is dealt with. */
  async act(action: Action, done: string, leaves = false): Promise<number | null> {
    const item = this.current.value;
    if (!item || this.busy || !this.ready.value) return null;
    this.busy = true;
    try {
      // Afterwards it is no longer in the queue, and has no next.
      if (!item.place.value) await this.locate();
      const place = item.place.value;
      const evidence = await action(item.id, item.seenRevision.value);
      item.update(evidence, true);
      this.closeDialog();
      this.say(done);
      if (leaves && item.queued && place && item === this.current.value) this.leave(place);
      return evidence.revision;
    } catch (error) {
      await this.explainFailure(item, error);
      return null;
    } finally {
      this.busy = false;
    }
  }

  /** Does something to a video that is behind, and returns to it. */
  async revisit(id: string, change: () => Promise<unknown>, done: string): Promise<void> {
    await change().then(
      () => this.say(done),
      (error: unknown) => this.warn(error),
    );
    this.trail = this.trail.filter((other) => other !== id);
    await this.open(id);
  }

  /** Says that nothing was saved because the label has changed. The next attempt is on the new label. */
  refuse(item: Case): void {
    item.acknowledge();
    item.refused.value = true;
    this.settle();
  }

  warn(error: unknown): void {
    this.say(messageOf(error), true);
  }

  private async explainFailure(item: Case, error: unknown): Promise<void> {
    if (!(error instanceof Refusal)) return this.say(`Not saved. ${messageOf(error)}`, true);
    this.closeDialog();
    if (error.status !== CONFLICT) return this.warn(error);
    await item.refresh();
    this.refuse(item);
  }

  private leave(place: Place): void {
    const next = this.nextOf(place);
    if (next) return void this.visit(next);
    this.clear();
    this.finished.value = true;
    this.live.view(null);
    void this.locate();
  }

  private visit(id: string): Promise<void> {
    if (id !== this.id) this.trail.push(this.id);
    return this.open(id);
  }

  private async open(id: string): Promise<void> {
    const opening = this.preloaded?.id === id ? this.preloaded.opening : Case.open(id);
    if (this.preloaded?.id === id) this.preloaded = null;
    this.clear();
    this.id = id;
    this.live.view(id);
    history.replaceState(null, "", `${this.page.queue}/${id}${this.query}`);
    try {
      const item = await opening;
      if (this.id !== id || this.current.value) return item.player.close();
      item.show(this.drafts.get(id));
      this.drafts.delete(id);
      this.current.value = item;
      this.settle();
      // It may have changed while it was being opened.
      void item.refresh().catch((error: unknown) => this.warn(error));
      await this.locate();
    } catch (error) {
      if (this.id === id) this.problem.value = messageOf(error);
    }
  }

  private clear(): void {
    const item = this.current.value;
    if (item?.draft.value.edited) this.drafts.set(item.id, item.draft.value);
    batch(() => {
      this.current.value = this.dialog.value = null;
      this.finished.value = this.ready.value = false;
      this.problem.value = "";
    });
    item?.player.close();
  }

  private settle(): void {
    clearTimeout(this.timers.settle);
    this.ready.value = false;
    this.timers.settle = window.setTimeout(() => (this.ready.value = true), SETTLE_MS);
  }

  private hear({ videos, queue }: Change): void {
    const refresh = async (item: Case | null) => {
      if (item && (!videos || videos.includes(item.id))) await item.refresh();
    };
    refresh(this.current.value).catch((error: unknown) => this.warn(error));
    this.preloaded?.opening.then(refresh).catch(() => undefined);
    if (queue) void this.locate();
  }

  private placeOf(id: string): Promise<Place> {
    return persist(() => reviewApi.place(id, this.query));
  }

  private async findPlace(): Promise<void> {
    const [item, { id }] = [this.current.value, this];
    if (!item && !this.finished.value) return;
    const place = await this.placeOf(id);
    if (item) {
      item.queued ||= place.position !== null;
      item.place.value = place;
    } else if (this.finished.value) {
      const arrived = place.position ? id : this.nextOf(place);
      if (arrived) void this.visit(arrived);
    }
  }

  /** Urgent videos not yet seen come first, and any that a colleague has open last. */
  private nextOf({ position, following, urgent }: Place): string | undefined {
    const unseen = (id: string) => !this.trail.includes(id);
    const order = [...urgent.filter(unseen), ...(position ? [] : following.filter(unseen)), ...following];
    return order.find((id) => !this.live.viewers.value[id]) ?? order[0];
  }

  private preloadNext(): void {
    const place = this.current.value?.place.value;
    const id = place && connection.value === "online" && this.nextOf(place);
    if (!id || id === this.preloaded?.id) return;
    this.preloaded?.opening.then(
      (item) => item.player.close(),
      () => undefined,
    );
    this.preloaded = { id, opening: Case.open(id) };
    // If it cannot be opened, the supervisor is told on getting there.
    this.preloaded.opening.then(
      (item) => new Set(item.frames).forEach((frame) => (new Image().src = item.stillUrl(frame))),
      () => undefined,
    );
  }
}
