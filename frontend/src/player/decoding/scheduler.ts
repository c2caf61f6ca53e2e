import type { FrameIndex } from "../frame-index";
import { contains, type Span } from "../geometry";
import type { Picture } from "../picture-cache";
import type { Report } from "./messages";
import { RemoteFile } from "./remote-file";
import { Run } from "./run";
import { Track } from "./track";

const MAX_COPYING = 4;
/** More pictures than this are never on their way to the page at once. */
const REMEMBERED = 1024;

/** Decodes the frames that the page wants from one video, always working towards the most urgent. */
export class Scheduler {
  private wanted = new Set<number>();
  private lastWanted = -1;
  private run: Run | null = null;
  private readonly copying = new Map<number, Promise<void>>();
  private readonly sent: number[] = [];
  private sentCount = 0;
  private readonly closed = new AbortController();
  private wake: () => void = () => undefined;

  constructor(
    url: string,
    private readonly index: FrameIndex,
    private readonly report: (report: Report) => void,
  ) {
    const file = new RemoteFile(url, this.closed.signal, {
      connection: (state) => report({ kind: "connection", state }),
      pace: (milliseconds) => report({ kind: "pace", fetchMs: milliseconds / index.length }),
    });
    Track.open(file, index)
      .then((track) => this.work(track))
      .catch((error: unknown) => this.fail([0, index.length - 1], error));
  }

  want(frames: number[], received: number): void {
    const underway = new Set(this.sent.slice(Math.max(0, this.sent.length - (this.sentCount - received))));
    this.wanted = new Set(frames.filter((frame) => !underway.has(frame) && !this.copying.has(frame)));
    if (frames.length) this.lastWanted = Math.max(...frames);
    this.wake();
  }

  close(): void {
    this.closed.abort();
    this.run?.close();
    this.wake();
  }

  private async work(track: Track): Promise<void> {
    while (!this.closed.signal.aborted) {
      const [goal] = this.wanted;
      if (goal === undefined) await new Promise<void>((resolve) => (this.wake = resolve));
      else if (this.copying.size >= MAX_COPYING) await Promise.race(this.copying.values());
      else await this.approach(track, goal);
    }
  }

  private async approach(track: Track, goal: number): Promise<void> {
    const run = this.run?.reaches(goal) ? this.run : this.restart(track, goal);
    try {
      const more = await run.advance(goal);
      const dropped = (!more || run.emitted > goal) && !run.reaches(goal) && this.wanted.has(goal);
      if (dropped) this.fail([goal, goal], "The decoder dropped it.");
    } catch (error) {
      run.close();
      this.fail([Math.min(goal, run.emitted + 1), this.index.endOfGroup(Math.max(goal, run.fed))], error);
    }
  }

  private restart(track: Track, goal: number): Run {
    this.run?.close();
    // The decoder always runs a little past the last wanted frame. Dropping those pictures would cost a new run.
    const wants = (frame: number) => this.wanted.has(frame) || frame > this.lastWanted;
    const decoded = (frame: number, picture: VideoFrame) => {
      if (!wants(frame) || this.copying.has(frame)) return picture.close();
      this.wanted.delete(frame);
      this.copying.set(frame, this.deliver(frame, picture));
    };
    return (this.run = new Run(track, this.index.keyframeFor(goal), { wants, decoded }));
  }

  private async deliver(frame: number, decoded: VideoFrame): Promise<void> {
    try {
      this.report({ kind: "picture", frame, picture: await copyOut(decoded) });
      this.sentCount++;
      if (this.sent.push(frame) > REMEMBERED) this.sent.shift();
    } catch (error) {
      this.fail([frame, frame], error);
    } finally {
      decoded.close();
      this.copying.delete(frame);
    }
  }

  private fail(stretch: Span, cause: unknown): void {
    if (this.closed.signal.aborted) return;
    console.warn(`Frames ${stretch[0]} to ${stretch[1]} will come from the server.`, cause);
    this.wanted = new Set([...this.wanted].filter((frame) => !contains(stretch, frame)));
    this.report({ kind: "failed", stretch });
  }
}

/** Hardware decoders stall unless they get their pictures back. The copy stays in YUV, at 3/8 the size of RGBA. */
async function copyOut(decoded: VideoFrame): Promise<Picture> {
  const { format, visibleRect, timestamp } = decoded;
  if (!format || !visibleRect) return createImageBitmap(decoded);
  const pixels = new ArrayBuffer(decoded.allocationSize());
  const layout = await decoded.copyTo(pixels);
  const size = { codedWidth: visibleRect.width, codedHeight: visibleRect.height };
  const init = { format, layout, timestamp, colorSpace: decoded.colorSpace.toJSON(), ...size, transfer: [pixels] };
  return new VideoFrame(pixels, init);
}
