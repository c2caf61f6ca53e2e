import { expect, test } from "vitest";
import { Coverage } from "../../src/player/coverage";
import { PlaybackClock } from "../../src/player/playback";
import { TimeScale } from "../../src/player/time-scale";
import { indexOf, steady } from "../indexes";

function dueAfter(milliseconds: number, speed: number, direction: 1 | -1 = 1, index = steady(9000), from = 1000) {
  const clock = new PlaybackClock(index, from, direction);
  clock.tick(0, speed, from, [0, index.length - 1]);
  return clock.tick(milliseconds, speed, from, [0, index.length - 1]);
}

test("fast playback keeps pace without its pictures, and slow playback waits for them", () => {
  expect([dueAfter(1000, 16), dueAfter(1000, 16, -1), dueAfter(1000, 1), dueAfter(400, 0.1)]).toEqual([
    1400, 600, 1004, 1001,
  ]);
});

test("once a picture has come late, fast playback decodes that far ahead of its clock", () => {
  const range = [0, 1500] as const;
  const aims = (speed: number, drawn: number) => {
    const clock = new PlaybackClock(steady(9000), 1000, 1);
    clock.tick(0, speed, 1000, range);
    const due = clock.tick(500, speed, 1000, range)!;
    clock.drew(drawn, speed);
    return [due, clock.aim(due, speed, range), clock.aim(clock.tick(1100, speed, drawn, range)!, speed, range)];
  };
  expect(aims(16, 1195)).toEqual([1200, 1200, 1440]);
  expect(aims(16, 1087)).toEqual([1200, 1300, 1500]);
  expect(aims(1, 1001)).toEqual([1004, 1004, 1005]);
});

test("playback follows each frame's own time, and ends after the last", () => {
  const gappy = indexOf([0, 40_000, 3_000_000]);
  expect([2900, 2970, 3100].map((elapsed) => dueAfter(elapsed, 1, 1, gappy, 1))).toEqual([1, 2, null]);
});

test("coverage joins stretches, and counts only what is inside the span", () => {
  const viewed = new Coverage();
  for (const stretch of [
    [20, 29],
    [0, 4],
    [10, 19],
    [12, 40],
    [90, 120],
  ] as const)
    viewed.add(stretch);
  expect(viewed.stretches.value).toEqual([
    [0, 4],
    [10, 40],
    [90, 120],
  ]);
  expect([viewed.share([0, 99]), viewed.firstGap([0, 99]), viewed.firstGap([50, 99])]).toEqual([0.46, 5, 50]);
});

test("the timeline zooms from an hour to single frames around one place", () => {
  const scale = new TimeScale(steady(90_000), [0, 89_999]);
  const frame = scale.frameAt(0.3001);
  for (let step = 0; step < 20; step++) scale.zoomBy(2, 0.3001);
  expect([scale.frameAt(0.3001), scale.frameAt(1) - scale.frameAt(0)]).toEqual([frame, 10]);
});
