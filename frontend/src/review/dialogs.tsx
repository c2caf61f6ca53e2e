import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { GoToDialog } from "../player/Transport";
import { TypeDiagram } from "../stages/TypeDiagram";
import { keysOf, TYPES } from "../stages/vocabulary";
import { Dialog } from "../ui/Dialog";
import { Key } from "../ui/Key";
import type { Commands } from "./commands";
import { kindOf } from "./wording";

const REFERENCES = [
  ["gold", "Gold: mixed into people's work, to score them"],
  ["practice", "Practice: for newcomers, with feedback"],
  ["", "Neither"],
] as const;

/** Whichever dialog about the case the docket has open. */
export function CaseDialog({ commands }: { commands: Commands }) {
  const { docket, item } = commands;
  const onClose = docket.closeDialog;
  const saveNote = (note: string) => {
    item.edit({ note });
    onClose();
  };
  switch (docket.dialog.value) {
    case "go-to":
      return <GoToDialog player={item.player} onClose={onClose} />;
    case "type":
    case "type-and-rule":
      return <TypeDialog commands={commands} />;
    case "note":
      return (
        <TextDialog
          title="Note"
          label="Kept with your ruling"
          action="Add"
          text={item.draft.value.note}
          onText={saveNote}
          onClose={onClose}
        />
      );
    case "unusable":
      return (
        <TextDialog
          title="Mark this video unusable"
          label="Why it cannot be labelled (optional)"
          action="Mark unusable"
          text={item.draft.value.note}
          onText={commands.markUnusable}
          onClose={onClose}
        />
      );
    case "return":
      return <ReturnDialog commands={commands} />;
    case "reference":
      return (
        <ChoiceDialog
          title="Test people with this video"
          choices={REFERENCES.map(([purpose, text]) => ({
            content: text,
            current: purpose === item.evidence.reference,
            choose: () => commands.setReference(purpose),
          }))}
          onClose={onClose}
        />
      );
    default:
      return null;
  }
}

interface Choice {
  content: ComponentChildren;
  current: boolean;
  choose: () => void;
}

function ChoiceDialog({ title, choices, onClose }: { title: string; choices: Choice[]; onClose: () => void }) {
  return (
    <Dialog
      title={title}
      onClose={onClose}
      onKeyDown={(event) => event.repeat || choices[Number(event.key) - 1]?.choose()}
    >
      {/* The focus is on no choice, so that a second Enter picks none. */}
      <div class="choices" tabIndex={-1} autofocus>
        {choices.map(({ content, current, choose }, position) => (
          <button key={position} type="button" class="action" aria-pressed={current} onClick={choose}>
            {content} <Key name={String(position + 1)} />
          </button>
        ))}
      </div>
    </Dialog>
  );
}

function TypeDialog({ commands }: { commands: Commands }) {
  const { docket, item } = commands;
  const choices = keysOf(TYPES).map((type) => ({
    content: (
      <>
        <TypeDiagram type={type} />
        <span>{TYPES[type].name}</span>
        {item.votes
          .filter(({ vote }) => vote.type === type)
          .map(({ vote, color }) => (
            <i key={vote.id} title={vote.annotator} style={{ background: color }} />
          ))}
      </>
    ),
    current: type === item.draft.value.answer.type,
    choose: () => commands.chooseType(type),
  }));
  return (
    <ChoiceDialog
      title={docket.dialog.value === "type" ? "Type" : "Choose the type, and rule"}
      choices={choices}
      onClose={docket.closeDialog}
    />
  );
}

interface TextProps {
  title: string;
  label: string;
  action: string;
  text?: string;
  required?: boolean;
  onText: (text: string) => void;
  onClose: () => void;
  onKeyDown?: (event: KeyboardEvent) => void;
  children?: ComponentChildren;
}

function TextDialog({ title, label, action, text, required, onText, children, ...dialog }: TextProps) {
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    onText((new FormData(event.target as HTMLFormElement).get("text") as string).trim());
  };
  return (
    <Dialog title={title} {...dialog}>
      <form onSubmit={submit}>
        {children}
        <label class="entry">
          {label}
          <input name="text" defaultValue={text} maxLength={1000} required={required} autofocus autocomplete="off" />
        </label>
        <div class="sheet-actions">
          <button class="action primary">
            {action} <Key name="Enter" />
          </button>
        </div>
      </form>
    </Dialog>
  );
}

/** Starts on the chosen vote, or else on the one that departs most from the label. */
function ReturnDialog({ commands }: { commands: Commands }) {
  const { docket, item } = commands;
  const [votes] = useState(item.votes.filter(({ returnable }) => returnable));
  const outlier = votes.reduce((worst, next) => (next.differences.length > worst.differences.length ? next : worst));
  const [chosen, setChosen] = useState(item.chosenVote?.returnable ? item.chosenVote : outlier);
  const browse = (event: KeyboardEvent) => {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    setChosen(votes.at((votes.indexOf(chosen) + step) % votes.length)!);
  };
  return (
    <TextDialog
      title={`Return to ${chosen.vote.annotator}`}
      label="What to look at again (↑ ↓ change the voter)"
      action="Return"
      required
      onText={(comment) => commands.returnVote(chosen, comment)}
      onClose={docket.closeDialog}
      onKeyDown={browse}
    >
      <div class="choices">
        {votes.map((numbered) => (
          <button
            key={numbered.vote.id}
            type="button"
            tabIndex={-1}
            class="action"
            aria-pressed={numbered === chosen}
            style={{ "--voter": numbered.color }}
            onMouseDown={(event) => event.preventDefault()}
            onClick={() => setChosen(numbered)}
          >
            <b class="voter">{numbered.number}</b>
            <span>{numbered.vote.annotator}</span>
            <small class="hint">
              {kindOf(numbered.vote)}
              {numbered.vote.frame !== null && `, frame ${numbered.vote.frame}`}
            </small>
          </button>
        ))}
      </div>
    </TextDialog>
  );
}
