import { csrfToken } from "../client/csrf";
import { connection } from "../client/http";
import { Key } from "../ui/Key";
import { canSkip } from "./commands";
import type { Desk } from "./desk";

/** What is shown when there is no video. `optIn` is where a supervisor who takes no assignments asks for them. */
export function Interlude({ desk, optIn }: { desk: Desk; optIn?: string }) {
  const [slot, reason] = [desk.slot.value, desk.queue.idleReason.value];
  if (slot?.problem.value) {
    return (
      <main class="interlude">
        <h2>This video cannot be opened</h2>
        <p class="hint">{slot.problem.value}</p>
        <div class="sheet-actions">
          {canSkip(desk) && (
            <button type="button" class="action" onClick={() => desk.openDialog("skip")}>
              Skip it <Key name="x" />
            </button>
          )}
          <button type="button" class="action primary" onClick={() => location.reload()}>
            Try again
          </button>
        </div>
      </main>
    );
  }
  if (slot || !reason) {
    const text =
      connection.value === "online" ? "Opening the next video…" : "Waiting for the server. Your work is kept.";
    return (
      <main class="interlude">
        <p class="hint stage-waiting">{text}</p>
      </main>
    );
  }
  if (optIn) {
    return (
      <main class="interlude">
        <h2>You take no assignments</h2>
        <p class="hint">Opt in to label alongside your annotators.</p>
        <form class="sheet-actions" method="post" action={optIn}>
          <input type="hidden" name="csrfmiddlewaretoken" value={csrfToken()} />
          <a class="action" href={desk.home}>
            Back to the project
          </a>
          <button class="action primary">Opt in and start labelling</button>
        </form>
      </main>
    );
  }
  return (
    <main class="interlude">
      <h2>Nothing to label right now</h2>
      <p class="hint">{reason} New videos appear here by themselves.</p>
      <div class="sheet-actions">
        <button type="button" class="action" onClick={() => desk.openDialog("votes")}>
          Your recent votes <Key name="r" />
        </button>
        <a class="action primary" href={desk.home}>
          Back to the project
        </a>
      </div>
    </main>
  );
}
