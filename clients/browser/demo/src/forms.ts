// What all flows share: the links between their forms, the busy state and the status line.
import { CurvetError } from "curvet";
import { byId, show } from "./dom.js";

const formOf = (flow: string) => byId(`${flow}-form`) as HTMLFormElement;

function showCurrentFlow(): void {
  const links = [...byId("flows").querySelectorAll("a")];
  const current = links.find((link) => link.hash === location.hash) ?? links[0];
  for (const link of links) {
    formOf(link.hash.slice(1)).hidden = link !== current;
    if (link === current) link.setAttribute("aria-current", "true");
    else link.removeAttribute("aria-current");
  }
}

export function setUpForms(): void {
  addEventListener("hashchange", showCurrentFlow);
  showCurrentFlow();
}

export function goTo(flow: string): void {
  location.hash = flow;
  showCurrentFlow();
}

export function showError(error: unknown): void {
  let text = String(error);
  if (error instanceof CurvetError) {
    const wait = error.retryAfter ? ` Try again in ${Math.ceil(error.retryAfter / 60)} min.` : "";
    const sentence = error.message.replace(/^./, (first) => first.toUpperCase());
    text = `${sentence.replace(/\.$/, "")}.${wait} (${error.reason})`;
  }
  show(byId("status"), text, { failed: true });
}

/** Runs `action` when the flow's form is submitted, and shows the text that it returns. */
export function onSubmit(
  flow: string,
  action: (field: (name: string) => string) => Promise<string>,
): void {
  const form = formOf(flow);
  form.onsubmit = async (event) => {
    event.preventDefault();
    // Disabling the button instead would drop the keyboard's focus.
    if (form.getAttribute("aria-busy") === "true") return;
    form.setAttribute("aria-busy", "true");
    show(byId("status"), "Hashing your password…");
    const data = new FormData(form);
    try {
      show(byId("status"), await action((name) => String(data.get(name))));
      form.reset();
    } catch (error) {
      showError(error);
    } finally {
      form.removeAttribute("aria-busy");
    }
  };
  // Until now it was disabled, so that the browser could not submit the password itself.
  form.querySelector("button")?.removeAttribute("disabled");
}
