import { computed } from "@preact/signals";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { useSize } from "../ui/pointer";
import { contains, type Size } from "./geometry";
import type { Player } from "./player";
import { drawCropped, freshContext } from "./timeline-painting";

const GAP = 3;
const NARROWEST = 56;

/** The frames around the playhead, each cropped as the picture is zoomed. `marked` gets a badge. */
export function Filmstrip({ player, marked }: { player: Player; marked?: number | null }) {
  const strip = useRef<HTMLDivElement>(null);
  const { width, height } = useSize(strip);
  // Whole tiles only: a number cut off at the edge would read as another frame's.
  const ideal = Math.max(NARROWEST, (height * player.video.width) / player.video.height) + GAP;
  const reach = height ? Math.round((width / ideal - 1) / 2) : -1;
  const tile = { width: (width + GAP) / (2 * reach + 1) - GAP, height };
  // While playing, the strip stands still: it would only blur, and cost a drawing per frame.
  const centre = useRef(0);
  const playing = player.playing.value !== 0;
  if (!playing) centre.current = player.target.value;
  const frames = Array.from({ length: 2 * reach + 1 }, (_, position) => centre.current - reach + position);
  return (
    <div ref={strip} class="filmstrip" data-playing={playing} role="group" aria-label="Neighbouring frames">
      {frames.map((frame) => (
        <Tile
          key={frame}
          player={player}
          frame={frame}
          {...tile}
          current={frame === centre.current}
          marked={frame === marked}
        />
      ))}
    </div>
  );
}

interface TileProps extends Size {
  player: Player;
  frame: number;
  current: boolean;
  marked: boolean;
}

function Tile({ player, frame, width, height, current, marked }: TileProps) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const cached = useMemo(
    () => computed(() => player.arrivals.value > 0 && Boolean(player.picture(frame))),
    [player],
  ).value;
  const view = player.viewport.view.value;
  const brightness = player.viewport.brightness.value;
  // After the paint, so that the main picture never waits for the strip.
  useEffect(() => {
    const picture = player.picture(frame);
    if (!canvas.current || !picture) return;
    drawCropped(freshContext(canvas.current, { width, height }), player, picture, { x: 0, y: 0, width, height }, view);
  }, [cached, view, width, height]);
  const style = { width: `${width}px` };
  if (!contains(player.span, frame)) return <span style={style} />;
  return (
    <button
      type="button"
      tabIndex={-1}
      style={style}
      aria-current={current}
      data-marked={marked}
      onClick={() => player.seek(frame)}
    >
      <canvas ref={canvas} style={{ filter: brightness === 1 ? "" : `brightness(${brightness})` }} />
      <span>{frame}</span>
    </button>
  );
}
