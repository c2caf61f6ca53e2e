import { PAN_DIRECTIONS, PAN_KEYS, playerShortcuts } from "../player/shortcuts";
import type { Shortcut } from "../ui/shortcuts";
import { type Commands, undoRuling } from "./commands";
import type { Docket } from "./docket";

const VOTE_KEYS = [..."123456789"];
/** J and K move through the queue here, so the player has them with Shift. */
const SHIFTED = ["j", "k"];

export function shortcutsOf(docket: Docket, commands: Commands | null): Shortcut[] {
  if (!commands) return queueKeys(docket, () => undoRuling(docket));
  const player = playerShortcuts(commands.item.player, () => commands.open("go-to"))
    .filter(({ keys }) => keys !== PAN_KEYS && !keys.includes("o"))
    .map((shortcut) => ({
      ...shortcut,
      keys: shortcut.keys.map((key) => (SHIFTED.includes(key) ? `Shift+${key}` : key)),
    }));
  return [
    ...ruleKeys(commands),
    ...answerKeys(commands),
    ...otherKeys(commands),
    ...queueKeys(docket, commands.undo),
    ...evidenceKeys(commands),
    ...player,
  ];
}

function inGroup(group: string, shortcuts: Omit<Shortcut, "group">[]): Shortcut[] {
  return shortcuts.map((shortcut) => ({ ...shortcut, group }));
}

function ruleKeys(commands: Commands): Shortcut[] {
  const { item } = commands;
  return inGroup("Rule", [
    { keys: ["Enter"], label: "Rule with what is chosen", run: commands.confirm },
    { keys: VOTE_KEYS, label: "Vote", run: (position) => commands.chooseVote(item.votes[position]) },
    { keys: ["q"], label: "The median", run: commands.chooseMedian },
    { keys: ["t"], label: "Another type", run: commands.openTypes },
    { keys: ["Shift+m"], label: "Note a second crash on this frame", run: commands.markSecondCrash },
    { keys: ["Shift+n"], label: "Add a note", run: () => commands.open("note") },
    { keys: ["Escape"], label: "Discard your changes", run: commands.escape },
  ]);
}

function answerKeys(commands: Commands): Shortcut[] {
  const { item } = commands;
  const nudge = (distance: number) => (position: number) => item.nudgePoint(PAN_DIRECTIONS[position]!, distance);
  return inGroup("Your own answer", [
    { keys: ["m"], label: "Crash on this frame (a click does too)", run: () => commands.markFrame() },
    { keys: PAN_KEYS, label: "Place and move the point", repeats: true, run: nudge(0.02) },
    { keys: PAN_KEYS.map((key) => `Shift+${key}`), label: "Finely", repeats: true, run: nudge(0.002) },
    { keys: ["n"], label: "No crash", run: () => item.sayNoCrash() },
  ]);
}

function otherKeys(commands: Commands): Shortcut[] {
  return inGroup("Instead", [
    { keys: ["v"], label: "Ask for another vote", run: commands.askForVote },
    { keys: ["r"], label: "Return a vote, with a comment", run: () => commands.open("return", commands.cannotReturn) },
    { keys: ["x"], label: "Unusable", run: () => commands.open("unusable") },
    { keys: ["Shift+r"], label: "Reopen the ruling", run: commands.reopen },
    { keys: ["u"], label: "Urgent", run: commands.toggleUrgent },
    { keys: ["Shift+g"], label: "Gold or practice", run: commands.openReference },
  ]);
}

function evidenceKeys({ docket, item }: Commands): Shortcut[] {
  const { comparing, showingPoints } = docket;
  return inGroup("Evidence", [
    { keys: ["o"], label: "Replay the moment, over and over", run: () => item.toggleReplay() },
    { keys: ["e"], label: "Compare the voters' frames, enlarged", run: () => (comparing.value = !comparing.value) },
    { keys: ["p"], label: "Hide or show the points", run: () => (showingPoints.value = !showingPoints.value) },
    {
      keys: ["Shift+c", "c"],
      label: "Previous, next model candidate",
      run: (position) => item.stepCandidate(position ? 1 : -1),
    },
    { keys: ["i"], label: "Go to the recorded time", run: () => item.goToRecordedTime() },
    { keys: ["y"], label: "Play all of the video, not a window", run: () => item.watchWhole() },
    { keys: ["h"], label: "The video's history", run: () => open(docket.historyUrl) },
  ]);
}

function queueKeys(docket: Docket, undo: () => void): Shortcut[] {
  return inGroup("Queue", [
    {
      keys: ["k", "j"],
      label: "Previous, next video",
      run: (position) => void (position ? docket.goOn() : docket.goBack()),
    },
    { keys: ["Ctrl+z"], label: "Take back a change, or the last ruling", run: undo },
    { keys: ["Backspace"], label: "Back to the queue", run: () => location.assign(docket.queueUrl) },
    { keys: ["?"], label: "This list", run: () => (docket.dialog.value = "keys") },
  ]);
}
