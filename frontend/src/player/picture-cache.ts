/** A decoded frame. It holds memory until it is closed. */
export type Picture = VideoFrame | ImageBitmap;

export function pictureSize(picture: Picture | OffscreenCanvas): [width: number, height: number] {
  return "displayWidth" in picture ? [picture.displayWidth, picture.displayHeight] : [picture.width, picture.height];
}

export function pictureBytes(picture: Picture): number {
  return "allocationSize" in picture ? picture.allocationSize() : picture.width * picture.height * 4;
}

/** Pictures by frame, capped in bytes. */
export class PictureCache {
  bytes = 0;
  private readonly pictures = new Map<number, Picture>();
  private plan: number[] = [];
  private planned = new Set<number>();
  private budget = 0;

  get(frame: number): Picture | undefined {
    return this.pictures.get(frame);
  }

  /** Sets which frames to hold on to, the most urgent first, and how much memory there is for them. */
  keep(plan: number[], budget: number): void {
    this.plan = plan;
    this.planned = new Set(plan);
    this.budget = budget;
    this.trim();
  }

  /** Replaces any earlier picture of the frame. */
  add(frame: number, picture: Picture): void {
    if (this.pictures.has(frame)) this.remove(frame);
    this.pictures.set(frame, picture);
    this.bytes += pictureBytes(picture);
    this.trim();
  }

  clear(): void {
    for (const frame of [...this.pictures.keys()]) this.remove(frame);
  }

  private trim(): void {
    while (this.bytes > this.budget && this.pictures.size > 1) this.remove(this.leastUseful());
  }

  /** The furthest frame outside the plan, or else the plan's least urgent. */
  private leastUseful(): number {
    const here = this.plan[0] ?? 0;
    const spare = [...this.pictures.keys()].filter((frame) => !this.planned.has(frame));
    if (!spare.length) return this.plan.findLast((frame) => this.pictures.has(frame))!;
    return spare.reduce((a, b) => (Math.abs(a - here) >= Math.abs(b - here) ? a : b));
  }

  private remove(frame: number): void {
    const picture = this.pictures.get(frame)!;
    this.bytes -= pictureBytes(picture);
    this.pictures.delete(frame);
    picture.close();
  }
}
