import type { ComponentChildren } from "preact";
import { TYPES } from "../stages/vocabulary";
import type { Answer, WeighedVote } from "./api";
import { type Case, pointOf } from "./case";
import type { Commands } from "./commands";
import { isRuled, type NumberedVote } from "./draft";
import { describeRuling, kindOf, localTime, remarksOf, signedSeconds } from "./wording";

/** Why the video is here, then every answer that can be chosen, then what the models and others say. */
export function EvidenceList({ commands }: { commands: Commands }) {
  const { item } = commands;
  const { reasons, median, label, frozen_at } = item.evidence;
  const { source } = item.draft.value;
  return (
    <div class="panel-body evidence">
      {reasons.length > 0 && (
        <ul class="reasons" aria-label="Why it is here">
          {reasons.map(({ code, text }) => (
            <li key={code}>{text}</li>
          ))}
        </ul>
      )}
      <Standing item={item} />
      <div class="options" role="group" aria-label="Answers">
        {frozen_at && label && (
          <Option mark="Esc" name="Label" chosen={source === "label"} onClick={() => item.discardDraft()}>
            {item.evidence.status === "unusable" ? <span>Unusable</span> : <Summary item={item} answer={label} />}
          </Option>
        )}
        {median && (
          <Option mark="Q" name="Median" chosen={source === "median"} onClick={commands.chooseMedian}>
            <Summary item={item} answer={median} />
          </Option>
        )}
        {item.votes.map((numbered) => (
          <VoteOption key={numbered.vote.id} commands={commands} numbered={numbered} />
        ))}
        {!item.votes.length && <p class="hint">Nobody has voted on this video.</p>}
      </div>
      <Asides item={item} />
    </div>
  );
}

interface OptionProps {
  mark: string | number;
  name: string;
  tag?: string;
  color?: string;
  remarks?: string[];
  chosen: boolean;
  onClick: () => void;
  children: ComponentChildren;
}

function Option({ mark, name, tag, color, remarks = [], chosen, onClick, children }: OptionProps) {
  return (
    <button type="button" class="option" aria-pressed={chosen} style={{ "--voter": color }} onClick={onClick}>
      <b class="voter" aria-hidden="true">
        {mark}
      </b>
      <span class="option-name">
        <b>{name}</b>
        {tag && <small data-tag={tag}>{tag}</small>}
      </span>
      <span class="option-answer">{children}</span>
      {remarks.length > 0 && <small class="option-remarks">{remarks.join(" · ")}</small>}
    </button>
  );
}

function VoteOption({ commands, numbered }: { commands: Commands; numbered: NumberedVote }) {
  const { vote, number, color, differences } = numbered;
  return (
    <Option
      mark={number}
      name={vote.annotator}
      tag={vote.blind ? "blind" : vote.hinted ? "shown a hint" : ""}
      color={color}
      remarks={remarksOf(numbered)}
      chosen={numbered === commands.item.chosenVote}
      onClick={() => commands.chooseVote(numbered)}
    >
      <Summary item={commands.item} answer={vote} differences={differences} />
    </Option>
  );
}

/** Parts that depart from the label are emphasised. */
function Summary({
  item,
  answer,
  differences,
}: {
  item: Case;
  answer: Answer;
  differences?: WeighedVote["differences"];
}) {
  const { label } = item.evidence;
  const [offset, point, labelled] = [item.offset(answer), pointOf(answer), label && pointOf(label)];
  const part = (text: string, ...codes: WeighedVote["differences"]) =>
    codes.some((code) => differences?.includes(code)) ? <mark>{text}</mark> : <span>{text}</span>;
  const tied = !differences && answer.verdict === "yes" && !answer.type && item.votes.some(({ vote }) => vote.type);
  return (
    <>
      {tied ? <mark>Types tied</mark> : part(kindOf(answer), "verdict-split", "type-split")}
      {answer.frame !== null && <span>frame {answer.frame}</span>}
      {offset ? part(signedSeconds(offset), "time-spread") : null}
      {point && labelled && differences?.includes("point-spread") && (
        <mark>point {Math.hypot(point.x - labelled.x, point.y - labelled.y).toFixed(2)} off</mark>
      )}
    </>
  );
}

/** What has been done about the video already. */
function Standing({ item: { evidence } }: { item: Case }) {
  const { returned, rulings, status, wanted, eligible, frozen_at } = evidence;
  const ruling = rulings.at(-1);
  if (returned) {
    return (
      <p class="standing">
        Returned to {returned.annotator} until {localTime(returned.until)}: “{returned.comment}”
      </p>
    );
  }
  if (ruling && isRuled(evidence)) {
    return (
      <p class="standing">
        {describeRuling(ruling)} on {localTime(ruling.created_at)}.
      </p>
    );
  }
  if (frozen_at) return <p class="standing">An approval has frozen this label.</p>;
  if (status !== "open") return null;
  return (
    <p class="standing">
      It needs {wanted} more {wanted === 1 ? "vote" : "votes"}
      {eligible ? "" : ", and nobody is eligible"}.
    </p>
  );
}

function Asides({ item }: { item: Case }) {
  const { audit_votes, predictions, skips } = item.evidence;
  return (
    <ul class="asides">
      {audit_votes.map((vote) => (
        <li key={vote.id}>
          <b>{vote.annotator}</b>, in an audit: {kindOf(vote)}
          {vote.frame !== null && `, frame ${vote.frame}`}
          {vote.replaced && " (since amended)"}
        </li>
      ))}
      {predictions.map(({ model, crash, candidates: [best] }) => (
        <li key={model}>
          <b data-tone="model">{model}</b>{" "}
          {crash && best ? `${best.type ? TYPES[best.type].name : "Crash"}, frame ${best.frame}` : "No crash"}
          {crash && best?.confidence != null && `, score ${best.confidence.toFixed(2)}`}
        </li>
      ))}
      {skips.map(({ annotator, reason }) => (
        <li key={annotator}>
          <b>{annotator}</b> skipped it: “{reason}”
        </li>
      ))}
    </ul>
  );
}
