import { clamp, type Rect, type Size } from "./geometry";
import { type Picture, pictureSize } from "./picture-cache";
import { walk } from "./plan";
import type { Player } from "./player";

/** Sizes a canvas for the screen's pixel density, clears it, and returns a context that counts in CSS pixels. */
export function freshContext(canvas: HTMLCanvasElement, { width, height }: Size): CanvasRenderingContext2D {
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const context = canvas.getContext("2d")!;
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}

/** A row of thumbnails. Tiles are fixed in time, so that they slide when the timeline pans. */
export function paintThumbnails(context: CanvasRenderingContext2D, { width, height }: Size, player: Player): void {
  const { scale, video } = player;
  const tileWidth = (height * video.width) / video.height;
  const origin = scale.place(scale.start) * width;
  for (let x = origin % tileWidth; x < width; x += tileWidth) {
    const frame = scale.frameAt((x + tileWidth / 2) / width);
    if (player.hasThumbnail(frame)) player.thumbnails.draw(context, frame, { x, y: 0, width: tileWidth - 1, height });
  }
}

/** In pixels: frames this wide get a tick, and then a picture of their own. */
const NARROWEST_TICKED = 7;
const NARROWEST_PICTURED = 36;

function framesInView({ scale }: Player, width: number, narrowest: number): number[] {
  const span = [scale.frameAt(0), scale.frameAt(1)] as const;
  return (span[1] - span[0]) * narrowest > width ? [] : walk(span[0], 1, span);
}

/** The frames that are wide enough to show their own picture. */
export function picturedFrames(player: Player, width: number): number[] {
  return framesInView(player, width, NARROWEST_PICTURED);
}

/** Close up, a tick for each frame, and closer still its own picture and number. */
export function paintFrames(context: CanvasRenderingContext2D, { width, height }: Size, player: Player): void {
  const edge = (frame: number) => Math.round(player.scale.place(player.index.time(frame)) * width);
  const style = getComputedStyle(context.canvas);
  context.fillStyle = "rgb(0 0 0 / 70%)";
  for (const frame of framesInView(player, width, NARROWEST_TICKED)) context.fillRect(edge(frame), 0, 1, 5);
  context.font = `11px ${style.fontFamily}`;
  for (const frame of picturedFrames(player, width)) {
    const cell = { x: edge(frame) + 1, y: 0, width: edge(frame + 1) - edge(frame) - 1, height };
    const labelWidth = context.measureText(String(frame)).width + 8;
    if (cell.width <= 0) continue;
    const picture = player.picture(frame);
    if (picture) drawCropped(context, player, miniatureOf(picture), cell);
    if (cell.x < 0 || labelWidth > Math.min(cell.width, width - cell.x)) continue;
    context.fillStyle = "rgb(5 7 10 / 80%)";
    context.fillRect(cell.x, 0, labelWidth, 15);
    context.fillStyle = style.color;
    context.fillText(String(frame), cell.x + 4, 11);
  }
}

const MINIATURE_WIDTH = 256;
const miniatures = new WeakMap<Picture, OffscreenCanvas>();

/** The timeline is painted again as each picture arrives. Without a GPU, each whole picture would cost it 8 ms. */
function miniatureOf(picture: Picture): OffscreenCanvas {
  let miniature = miniatures.get(picture);
  if (!miniature) {
    const [width, height] = pictureSize(picture);
    miniature = new OffscreenCanvas(MINIATURE_WIDTH, Math.ceil((MINIATURE_WIDTH * height) / width));
    miniature.getContext("2d")!.drawImage(picture, 0, 0, miniature.width, miniature.height);
    miniatures.set(picture, miniature);
  }
  return miniature;
}

const WHOLE = { zoom: 1, x: 0.5, y: 0.5 };

/** Fills `cell` with the part of a picture that `view` shows. */
export function drawCropped(
  context: CanvasRenderingContext2D,
  player: Player,
  picture: Picture | OffscreenCanvas,
  cell: Rect,
  view = WHOLE,
): void {
  const [fullWidth, fullHeight] = pictureSize(picture);
  const stretch = cell.width / cell.height / (player.video.width / player.video.height);
  const [left, across] = crop(view.x, Math.min(1, stretch) / view.zoom, fullWidth);
  const [top, down] = crop(view.y, Math.min(1, 1 / stretch) / view.zoom, fullHeight);
  context.drawImage(picture, left, top, across, down, cell.x, cell.y, cell.width, cell.height);
}

/** The start and length, in pixels, of a `share` of one side of the picture around `middle`. */
function crop(middle: number, share: number, side: number): [number, number] {
  return [clamp(middle - share / 2, 0, 1 - share) * side, share * side];
}

/** A score from 0 to 1 over equal spans of the whole video. Each pixel shows its highest, so no peak is lost. */
export function paintCurve(context: CanvasRenderingContext2D, size: Size, player: Player, curve: number[]): void {
  const { width, height } = size;
  const spanAt = (x: number) =>
    clamp(Math.floor((player.scale.timeAt(x / width) / player.index.duration) * curve.length), 0, curve.length - 1);
  context.fillStyle = "rgb(7 9 12 / 45%)";
  context.fillRect(0, 0, width, height);
  context.moveTo(-2, height + 2);
  for (let x = 0; x <= width; x++) {
    const score = Math.max(...curve.slice(spanAt(x), spanAt(x + 1) + 1));
    context.lineTo(x, height - 1 - score * (height - 4));
  }
  context.lineTo(width + 2, height + 2);
  context.fillStyle = context.strokeStyle = getComputedStyle(context.canvas).getPropertyValue("--color-model");
  context.lineWidth = 1.5;
  context.stroke();
  context.globalAlpha = 0.35;
  context.fill();
}
