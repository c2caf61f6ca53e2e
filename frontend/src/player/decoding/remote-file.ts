import { attempt, type Connection, persist } from "../../client/retry";

const BLOCK_BYTES = 384 * 1024;
const KEPT_BLOCKS = 48;
const TIMED_BLOCKS = 8;

/** How long the latest whole blocks took, of any file. */
const blockTimes: number[] = [];

export interface FileListener {
  connection(state: Connection): void;
  /** How long the whole file would take to arrive. */
  pace(milliseconds: number): void;
}

/** Reads a file on the server in blocks, one block ahead, and waits out a lost connection. */
export class RemoteFile {
  private readonly blocks = new Map<number, Promise<Uint8Array>>();
  private length = 0;

  constructor(
    private readonly url: string,
    private readonly signal: AbortSignal,
    private readonly listener: FileListener,
  ) {}

  async size(): Promise<number> {
    await this.block(0);
    return this.length;
  }

  async read(start: number, end: number): Promise<Uint8Array> {
    const [first, last] = [Math.floor(start / BLOCK_BYTES), Math.floor((end - 1) / BLOCK_BYTES)];
    const needed = Array.from({ length: last - first + 1 }, (_, offset) => this.block(first + offset));
    // Whoever reads that block later gets its error.
    if ((last + 1) * BLOCK_BYTES < this.length) this.block(last + 1).catch(() => undefined);
    const bytes = new Uint8Array(end - start);
    (await Promise.all(needed)).forEach((block, offset) => {
      const origin = (first + offset) * BLOCK_BYTES;
      bytes.set(block.subarray(Math.max(start - origin, 0), end - origin), Math.max(origin - start, 0));
    });
    return bytes;
  }

  private block(number: number): Promise<Uint8Array> {
    const block = this.blocks.get(number) ?? this.fetchBlock(number);
    this.blocks.delete(number);
    this.blocks.set(number, block);
    if (this.blocks.size > KEPT_BLOCKS) this.blocks.delete(this.blocks.keys().next().value!);
    return block;
  }

  private async fetchBlock(number: number): Promise<Uint8Array> {
    const headers = { Range: `bytes=${number * BLOCK_BYTES}-${(number + 1) * BLOCK_BYTES - 1}` };
    // The HTTP cache would serve a file's ranges one at a time.
    const init: RequestInit = { headers, signal: this.signal, cache: "no-store" };
    const start = performance.now();
    const reply = await persist(() => attempt(this.url, init, (state) => this.listener.connection(state)));
    const range = reply.headers.get("Content-Range");
    if (!range) throw new Error("The server does not serve ranges of this file.");
    this.length = Number(range.split("/")[1]);
    if (reply.body.byteLength === BLOCK_BYTES) {
      if (blockTimes.push(performance.now() - start) > TIMED_BLOCKS) blockTimes.shift();
      // The quickest, since the others shared the link.
      this.listener.pace((Math.min(...blockTimes) * this.length) / BLOCK_BYTES);
    }
    return new Uint8Array(reply.body);
  }
}
