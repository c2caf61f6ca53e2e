import { Decoder } from "./decoding/decoder";
import type { FrameIndex } from "./frame-index";
import { contains, type Size, type Span, type VideoInfo } from "./geometry";
import { type Picture, pictureBytes, PictureCache } from "./picture-cache";
import { Stills } from "./stills";

/** Each still costs the server a decode and an encode, so fewer are fetched ahead. */
const STILLS_AHEAD = 20;
const STILLS_BEHIND = 8;
/** A jump whose bytes would take longer than this to arrive gets a still meanwhile. */
const SLOW_FETCH_MS = 200;
/** For so long at most, the still has the link to itself. */
const HEAD_START_MS = 600;

export interface StoreListener {
  arrived(frame: number): void;
  failed(frame: number, message: string): void;
}

/** Gets a video's pictures from the decoder or, where that fails, from the server, and caches them. */
export class PictureStore {
  readonly cache = new PictureCache();
  private readonly decoder: Decoder | null;
  private readonly stills: Stills;
  private readonly undecodable: Span[] = [];
  /** Cached stills that the decoder's pictures are to replace, since JPEG would show as a flicker between frames. */
  private readonly standIns = new Set<number>();
  private headStart: { frame: number; over: boolean } | null = null;
  private readonly stillBytes: number;
  private decodedBytes: number;
  private plan: number[] = [];
  private budget = 0;
  private closed = false;

  constructor(
    video: VideoInfo,
    private readonly index: FrameIndex,
    stillSize: Size,
    private readonly listener: StoreListener,
  ) {
    this.stillBytes = stillSize.width * stillSize.height * 4;
    this.decodedBytes = video.width * video.height * 1.5;
    this.stills = new Stills(
      video.id,
      stillSize.width,
      (frame, picture) => this.addStill(frame, picture),
      (frame, message) => {
        if (!this.decodes(frame)) listener.failed(frame, message);
      },
    );
    this.decoder = "VideoDecoder" in globalThis ? this.openDecoder(video, index) : null;
  }

  /** How many pictures fit in `budget` bytes. */
  capacity(budget: number): number {
    return Math.max(1, Math.floor(budget / (this.decoder ? this.decodedBytes : this.stillBytes)));
  }

  /** Whether this browser decodes the frame itself. */
  decodes(frame: number): boolean {
    return this.decoder !== null && !this.undecodable.some((stretch) => contains(stretch, frame));
  }

  /** Says that someone has jumped to a frame and waits for it. Call `want` next. */
  hurry(frame: number): void {
    if (this.headStart?.frame === frame || this.cache.get(frame) || !this.isSlowToFetch(frame)) return;
    const headStart = { frame, over: false };
    this.headStart = headStart;
    setTimeout(() => {
      headStart.over = true;
      if (this.headStart === headStart) this.want(this.plan, this.budget);
    }, HEAD_START_MS);
  }

  /** Fetches as much of `plan` (the most urgent first) as fits in `budget` bytes. */
  want(plan: number[], budget: number): void {
    if (this.closed) return;
    this.plan = plan;
    this.budget = budget;
    const affordable = this.affordable();
    this.cache.keep(affordable, budget);
    const missing = affordable.filter((frame) => !this.cache.get(frame));
    const { headStart } = this;
    if (headStart && !headStart.over && missing[0] === headStart.frame) {
      this.decoder?.want([]);
      return this.stills.want([headStart.frame]);
    }
    const undecoded = affordable.filter((frame) => !this.cache.get(frame) || this.standIns.has(frame));
    this.decoder?.want(undecoded.filter((frame) => this.decodes(frame)));
    this.stills.want(missing.filter((frame) => !this.decodes(frame)));
  }

  close(): void {
    this.closed = true;
    this.decoder?.close();
    this.stills.close();
    this.cache.clear();
  }

  /** Decoding needs every byte from the keyframe on. Those up to the group's last decoded picture are at hand. */
  private isSlowToFetch(frame: number): boolean {
    const [keyframe, end] = [this.index.keyframeFor(frame), this.index.endOfGroup(frame)];
    let fetched = end;
    while (fetched > keyframe && (!this.cache.get(fetched) || this.standIns.has(fetched))) fetched--;
    return this.decodes(frame) && (frame - fetched) * this.decoder!.fetchMs > SLOW_FETCH_MS;
  }

  private affordable(): number[] {
    const here = this.plan[0] ?? 0;
    let bytes = 0;
    return this.plan.filter((frame, urgency) => {
      const decoded = this.decodes(frame);
      if (!decoded && urgency > STILLS_AHEAD && Math.abs(frame - here) > STILLS_BEHIND) return false;
      bytes += decoded ? this.decodedBytes : this.stillBytes;
      return urgency === 0 || bytes <= this.budget;
    });
  }

  private openDecoder(video: VideoInfo, index: FrameIndex): Decoder {
    return new Decoder(video.id, index, {
      picture: (frame, picture) => {
        this.decodedBytes = pictureBytes(picture);
        this.standIns.delete(frame);
        this.add(frame, picture);
      },
      failed: (stretch) => {
        this.undecodable.push(stretch);
        this.want(this.plan, this.budget);
      },
    });
  }

  private addStill(frame: number, picture: Picture): void {
    if (this.cache.get(frame)) return picture.close();
    if (this.decodes(frame)) this.standIns.add(frame);
    this.add(frame, picture);
  }

  private add(frame: number, picture: Picture): void {
    this.cache.add(frame, picture);
    this.listener.arrived(frame);
  }
}
