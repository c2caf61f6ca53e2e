import { Icon } from "../ui/Icon";
import { Key } from "../ui/Key";
import type { Case } from "./case";
import type { Commands } from "./commands";
import type { Docket } from "./docket";
import { isRuled } from "./draft";
import { STATE_NAMES } from "./live";
import { describeRuling } from "./wording";

export function TopBar({ docket, commands }: { docket: Docket; commands: Commands | null }) {
  const [state, evidence] = [docket.live.state.value, commands?.item.evidence];
  const place = commands?.item.place.value;
  return (
    <header class="topbar">
      <div class="topbar-side review-title">
        <a class="quiet" href={docket.queueUrl} title="Back to the queue (Backspace)">
          <Icon name="stepBack" />
          Queue
        </a>
        <h1 title={evidence?.video.camera ?? ""}>{evidence?.video.path}</h1>
        {evidence && (
          <span class="review-status" data-status={evidence.status}>
            {evidence.status}
          </span>
        )}
      </div>
      <div class="review-place">
        <button type="button" class="quiet" aria-label="Previous video" onClick={() => void docket.goBack()}>
          <Icon name="stepBack" />
          <Key name="k" />
        </button>
        <span>
          {place &&
            (place.position
              ? `${place.position.toLocaleString()} of ${place.count.toLocaleString()}`
              : `${place.count.toLocaleString()} in the queue`)}
        </span>
        <button type="button" class="quiet" aria-label="Next video" onClick={() => void docket.goOn()}>
          <Key name="j" />
          <Icon name="stepOn" />
        </button>
      </div>
      <div class="topbar-side">
        <span class="connection" data-state={state}>
          {STATE_NAMES[state]}
        </span>
        {commands && evidence && (
          <>
            <button
              type="button"
              class="quiet review-urgent"
              aria-pressed={evidence.urgent}
              onClick={commands.toggleUrgent}
            >
              Urgent <Key name="u" />
            </button>
            <button
              type="button"
              class="quiet"
              aria-pressed={Boolean(evidence.reference)}
              onClick={commands.openReference}
            >
              {evidence.reference === "practice" ? "Practice" : "Gold"} <Key name="Shift+g" />
            </button>
            <a class="quiet" href={docket.historyUrl} target="_blank">
              History <Key name="h" />
            </a>
          </>
        )}
        <button type="button" class="quiet" onClick={() => (docket.dialog.value = "keys")}>
          Keys <Key name="?" />
        </button>
      </div>
    </header>
  );
}

/** News that must be read before ruling. It lies over the picture, so that nothing moves when it comes. */
export function Notices({ docket, item }: { docket: Docket; item: Case }) {
  const { evidence } = item;
  const [viewers, refused] = [docket.live.viewers.value[item.id], item.refused.value];
  const what = isRuled(evidence)
    ? `${describeRuling(evidence.rulings.at(-1)!)}.`
    : `It is now ${evidence.status}, with ${item.votes.length} votes.`;
  return (
    <div class="notices">
      {(refused || item.changedUnseen) && (
        <p role="alert" data-kind={refused ? "danger" : "warning"}>
          <span>
            <b>{refused ? "Not saved: the label changed" : "The label changed"} while you were looking.</b> {what}
          </span>
          <button type="button" class="quiet" onClick={() => item.acknowledge()}>
            Seen <Key name="Escape" />
          </button>
        </p>
      )}
      {viewers && (
        <p role="status">
          <span>
            <b>{viewers.join(", ")}</b> also {viewers.length > 1 ? "have" : "has"} this video open.
          </span>
        </p>
      )}
    </div>
  );
}
