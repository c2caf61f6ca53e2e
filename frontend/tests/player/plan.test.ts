import { expect, test } from "vitest";
import { type Picture, PictureCache } from "../../src/player/picture-cache";
import { planFrames, type Travel } from "../../src/player/plan";

const STILL: Travel = {
  frame: 1000,
  direction: 1,
  stride: 1,
  playing: false,
  jumping: false,
  span: [0, 9999],
  focus: null,
  capacity: 270,
};

test("the plan starts at the frame and goes the way of travel", () => {
  expect(planFrames(STILL).slice(0, 3)).toEqual([1000, 1001, 1002]);
  expect(planFrames({ ...STILL, direction: -1 }).slice(0, 3)).toEqual([1000, 999, 998]);
  expect(planFrames({ ...STILL, direction: -1, stride: 13, playing: true }).slice(0, 2)).toEqual([988, 975]);
});

test("a window that fits is held whole, and any plan fits the cache and the span", () => {
  const held = new Set(planFrames({ ...STILL, focus: [990, 1239] }));
  expect([held.has(990), held.has(1239)]).toEqual([true, true]);
  for (const capacity of [6, 30, 120, 270]) {
    for (const frame of [0, 1, 500, 9999]) {
      const plan = planFrames({ ...STILL, frame, capacity, focus: [400, 700] });
      expect(plan.length).toBeLessThanOrEqual(capacity);
      expect(plan.every((planned) => planned >= 0 && planned <= 9999)).toBe(true);
    }
  }
});

test("a jump keeps only a few earlier frames", () => {
  expect(Math.min(...planFrames({ ...STILL, jumping: true, focus: [900, 1100] }))).toBe(998);
});

test("stepping back asks for earlier frames in blocks, not one by one", () => {
  const edges = Array.from({ length: 200 }, (_, step) =>
    Math.min(...planFrames({ ...STILL, frame: 1000 - step, direction: -1 })),
  );
  expect(new Set(edges).size).toBeLessThanOrEqual(6);
});

test("the cache keeps to its budget, and closes the least useful pictures", () => {
  const closed: number[] = [];
  const cache = new PictureCache();
  const add = (frame: number) =>
    cache.add(frame, { width: 5, height: 5, close: () => void closed.push(frame) } satisfies Picture);
  cache.keep([10, 11, 50], 400);
  [50, 9, 30, 10, 10, 11].forEach(add);
  expect([closed, cache.bytes]).toEqual([[10, 30], 400]);
  cache.keep([10, 11, 50], 200);
  expect(closed).toEqual([10, 30, 9, 50]);
});
