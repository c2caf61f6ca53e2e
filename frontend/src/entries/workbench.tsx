import { render } from "preact";
import { api } from "../client/api";
import { messageOf, persist } from "../client/retry";
import { Desk } from "../stages/desk";
import { Workbench } from "../stages/Workbench";
import "../stages/workbench.css";

const root = document.getElementById("workbench")!;
const { project = "", user = "", optIn } = root.dataset;

persist(() => api.project(project)).then(
  (settings) => {
    const desk = new Desk(settings, user);
    desk.start();
    root.replaceChildren();
    render(<Workbench desk={desk} optIn={optIn} />, root);
    // For the browser's console and the benchmark.
    Object.assign(root, { desk });
  },
  (error: unknown) => (root.textContent = messageOf(error)),
);
