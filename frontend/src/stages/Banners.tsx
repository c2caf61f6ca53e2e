import type { Parcel } from "../client/outbox";
import { Key } from "../ui/Key";
import type { Desk } from "./desk";
import { describeVote } from "./RecentVotes";

/** Whatever is unusual about this assignment, and answers that the server refused. */
export function Banners({ desk }: { desk: Desk }) {
  const amending = desk.amending.value;
  const assignment = amending ? null : desk.task.value?.assignment;
  const refused = desk.outbox.refused.value.filter((parcel) => parcel.assignment.id !== amending?.assignment.id);
  return (
    <div class="banners" role="region" aria-label="About your work">
      {refused.map((parcel) => (
        <Refused key={parcel.id} desk={desk} parcel={parcel} />
      ))}
      {amending && (
        <p class="banner">
          <span>
            <b>Amending</b> an earlier vote. It stands until you submit.
          </span>
          <button type="button" class="quiet" onClick={() => desk.moveOn()}>
            Leave it as it was <Key name="Escape" />
          </button>
        </p>
      )}
      {assignment?.urgent && (
        <p class="banner" data-kind="danger">
          <span>
            <b>Urgent.</b> Someone is waiting for this video.
          </span>
        </p>
      )}
      {assignment?.purpose === "practice" && (
        <p class="banner">
          <span>
            <b>Practice.</b> You get feedback, and the vote does not count.
          </span>
        </p>
      )}
      {assignment?.comment && (
        <p class="banner" data-kind="warning">
          <span>
            <b>Returned by a supervisor:</b> {assignment.comment}
          </span>
        </p>
      )}
      {assignment?.lapsed && (
        <p class="banner" data-kind="warning">
          <span>
            <b>A colleague took this video while you were away.</b> Your vote will be kept, but may not count.
          </span>
        </p>
      )}
    </div>
  );
}

function Refused({ desk, parcel }: { desk: Desk; parcel: Parcel }) {
  const { assignment, content, refusal } = parcel;
  const vote = "vote" in content ? content.vote : null;
  const discard = () => {
    desk.outbox.discard(parcel);
    void desk.queue.sync();
  };
  return (
    <p class="banner" data-kind="danger" role="alert">
      <span>
        <b>Your {vote ? `vote (${describeVote(vote)})` : "skip"} was not accepted.</b> {refusal}
      </span>
      {vote && (
        <button type="button" class="quiet" onClick={() => desk.amend(assignment, vote)}>
          Reopen
        </button>
      )}
      <button type="button" class="quiet" onClick={() => desk.outbox.resend(parcel)}>
        Send again
      </button>
      <button type="button" class="quiet" onClick={discard}>
        Discard
      </button>
    </p>
  );
}
