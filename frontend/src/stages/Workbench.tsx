import { useMemo, useRef } from "preact/hooks";
import { SignInDialog } from "../client/SignInDialog";
import type { Feedback } from "../client/types";
import { Filmstrip } from "../player/Filmstrip";
import type { Span } from "../player/geometry";
import { StageView } from "../player/StageView";
import { Timeline } from "../player/Timeline";
import { Transport } from "../player/Transport";
import { keepKeysOnPage, useShortcuts } from "../ui/shortcuts";
import { Banners } from "./Banners";
import { activeShortcuts, Commands } from "./commands";
import type { Desk } from "./desk";
import { OpenDialog } from "./dialogs";
import { Interlude } from "./Interlude";
import { markersOf, marksOf } from "./overlays";
import { StagePanel } from "./StagePanel";
import type { Task } from "./task";
import { TopBar } from "./TopBar";

export function Workbench({ desk, optIn }: { desk: Desk; optIn?: string }) {
  useShortcuts(() => activeShortcuts(desk));
  const task = desk.task.value;
  return (
    <div
      class="studio workbench"
      data-assignment={task?.assignment.id}
      data-video={task?.assignment.video.id}
      data-stage={task?.answer.stage}
      onMouseDown={keepKeysOnPage}
    >
      <TopBar desk={desk} />
      <Banners desk={desk} />
      {task ? <Bench desk={desk} task={task} /> : <Interlude desk={desk} optIn={optIn} />}
      <Toast desk={desk} />
      <OpenDialog desk={desk} />
      <SignInDialog user={desk.user} />
    </div>
  );
}

function Bench({ desk, task }: { desk: Desk; task: Task }) {
  const commands = useMemo(() => new Commands(desk, task), [task]);
  const { player, answer } = task;
  const lesson = desk.lesson.value;
  const feedback = lesson === "waiting" ? null : lesson;
  const precise = answer.stage === "precise";
  return (
    <main class="bench">
      <StageView
        player={player}
        marks={marksOf(task, feedback)}
        onPick={precise && !lesson ? commands.pick : undefined}
      />
      <StagePanel commands={commands} />
      <div class="deck">
        <Transport player={player} onGoTo={() => desk.openDialog("go-to")} />
        {precise && <Filmstrip key={task.assignment.id} player={player} marked={answer.frame} />}
        <TaskTimeline task={task} feedback={feedback} />
      </div>
    </main>
  );
}

function TaskTimeline({ task, feedback }: { task: Task; feedback: Feedback | null }) {
  const { stage } = task.answer;
  const drags = useRef(0);
  const drag = (window: Span, first: boolean) => task.change({ window }, `drag ${(drags.current += Number(first))}`);
  return (
    <Timeline
      player={task.player}
      markers={markersOf(task, feedback)}
      curve={task.assignment.hints?.prediction?.curve}
      window={stage === "binary" ? null : task.window}
      onWindow={stage === "rough" ? drag : undefined}
    />
  );
}

function Toast({ desk }: { desk: Desk }) {
  const toast = desk.toast.value;
  return (
    <div class="toast" role="status">
      {toast && <p data-warning={toast.warning}>{toast.text}</p>}
    </div>
  );
}
