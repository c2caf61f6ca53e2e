/** The behaviour that any page can ask for with a data attribute; static/css/components.css lists them. */
import { copyField } from "../pages/copying";
import { find, on, warnBeforeLeaving } from "../pages/dom";
import { confirmBeforeSubmitting, ignoreDoubleSubmits } from "../pages/submitting";
import { showLocalTimes } from "../pages/times";

confirmBeforeSubmitting();
ignoreDoubleSubmits();
on("click", "[data-copies]", copyField);
on("click", "[data-opens]", (button) => {
  find<HTMLDialogElement>(`#${button.dataset.opens ?? ""}`).showModal();
});
on("click", "[data-closes]", (button) => button.closest("dialog")?.close());
on("change", "[data-submit-on-change] :is(select, [type=checkbox], [type=radio])", (field) =>
  field.closest("form")?.requestSubmit(),
);
on("change", "[data-shows-password]", (box) => {
  for (const field of box.closest("form")?.querySelectorAll<HTMLInputElement>("[autocomplete$=-password]") ?? []) {
    field.type = (box as HTMLInputElement).checked ? "text" : "password";
  }
});

let unsaved = false;
on("input", "[data-warn-unsaved]", () => (unsaved = true));
// A submit that is held back for a confirmation may yet be cancelled.
on("submit", "[data-warn-unsaved]", (_, event) => (unsaved &&= event.defaultPrevented));
warnBeforeLeaving(() => unsaved);

document.querySelector<HTMLElement>("[aria-invalid=true]")?.focus();
showLocalTimes(document);
