// Lets a password be shown, and has a new one be long enough and typed twice.
import { element } from "./dom.js";

// Under OPAQUE the server never sees a password, so only the page can judge one.
const SHORTEST = 8;

function addRepeat(input: HTMLInputElement): HTMLInputElement {
  const id = `${input.id}-again`;
  const again = Object.assign(element("input"), { id, type: "password", required: true });
  again.autocomplete = "new-password";
  input.after(Object.assign(element("label", "Type it again"), { htmlFor: id }), again);
  const check = () => {
    const isShort = [...input.value.normalize("NFC")].length < SHORTEST;
    input.setCustomValidity(isShort ? `Use at least ${SHORTEST} characters.` : "");
    again.setCustomValidity(again.value === input.value ? "" : "The two passwords differ.");
  };
  input.oninput = again.oninput = check;
  return again;
}

export function setUpPasswordFields(): void {
  for (const form of document.forms) {
    const inputs = [...form.querySelectorAll<HTMLInputElement>("input[autocomplete$=-password]")];
    inputs.push(...inputs.filter((input) => input.autocomplete === "new-password").map(addRepeat));
    const box = Object.assign(element("input"), { type: "checkbox" });
    const reveal = (shown: boolean) => {
      for (const input of inputs) input.type = shown ? "text" : "password";
    };
    box.onchange = () => reveal(box.checked);
    form.addEventListener("reset", () => reveal(false));
    // A browser may send text that it spell-checks elsewhere.
    for (const input of inputs) Object.assign(input, { spellcheck: false, autocapitalize: "none" });
    inputs.at(-1)?.after(Object.assign(element("label", box, "Show password"), { className: "tick" }));
  }
}
