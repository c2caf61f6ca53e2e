import { reportConnection } from "../../client/http";
import type { FrameIndex } from "../frame-index";
import type { Span } from "../geometry";
import type { Picture } from "../picture-cache";
import type { Addressed, Order, Report } from "./messages";

export interface DecoderListener {
  picture(frame: number, picture: Picture): void;
  failed(stretch: Span): void;
}

const EVERY_FRAME: Span = [0, Infinity];
const decoders = new Map<number, Decoder>();
let worker: Worker | null = null;
let channels = 0;

function startWorker(): Worker {
  const started = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  started.onmessage = ({ data }: MessageEvent<Addressed<Report>>) => {
    const decoder = decoders.get(data.channel);
    if (decoder) decoder.receive(data);
    else if (data.kind === "picture") data.picture.close();
  };
  started.onerror = () => {
    started.terminate();
    worker = null;
    for (const decoder of decoders.values()) decoder.receive({ kind: "failed", stretch: EVERY_FRAME });
  };
  return started;
}

/** The page's handle on one video in the decoding worker. */
export class Decoder {
  /** How long an average frame's bytes take to arrive. */
  fetchMs = 0;
  private readonly channel = channels++;
  private readonly worker = (worker ??= startWorker());
  private received = 0;
  private ordered = "";

  constructor(
    videoId: string,
    index: FrameIndex,
    private readonly listener: DecoderListener,
  ) {
    decoders.set(this.channel, this);
    this.send({ kind: "open", url: `/api/videos/${videoId}/playable`, index });
  }

  /** Replaces the list of frames to decode, the most urgent first. */
  want(frames: number[]): void {
    const order = `${this.received}:${frames.join()}`;
    if (order !== this.ordered) this.send({ kind: "want", frames, received: this.received });
    this.ordered = order;
  }

  close(): void {
    decoders.delete(this.channel);
    this.send({ kind: "close" });
  }

  receive(report: Report): void {
    if (report.kind === "connection") return reportConnection(report.state);
    if (report.kind === "failed") return this.listener.failed(report.stretch);
    if (report.kind === "pace") {
      this.fetchMs = report.fetchMs;
      return;
    }
    this.received++;
    this.listener.picture(report.frame, report.picture);
  }

  private send(order: Order): void {
    this.worker.postMessage({ ...order, channel: this.channel });
  }
}
