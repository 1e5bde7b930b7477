// What all flows share: the links between their forms, the busy state and the status line.
import { CurvetError } from "curvet";
import { byId, show } from "./dom.js";

const formOf = (flow: string) => byId(`${flow}-form`) as HTMLFormElement;

/** Each nav shows the flow that the address names, or else its first. */
function showCurrentFlow(): void {
  for (const group of ["flows", "account"].map(byId)) {
    const forms = [...group.querySelectorAll("form")];
    const current = forms.find(({ id }) => `#${id}` === `${location.hash}-form`) ?? forms[0];
    for (const form of forms) form.hidden = form !== current;
    const flow = current?.dataset.under ?? current?.id.replace(/-form$/, "");
    for (const link of group.querySelectorAll<HTMLAnchorElement>("nav a")) {
      if (link.hash === `#${flow}`) link.setAttribute("aria-current", "true");
      else link.removeAttribute("aria-current");
    }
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

/** Shows the text that `action` returns, or its error. Resolves to whether it succeeded. */
export async function report(action: () => Promise<string>): Promise<boolean> {
  show(byId("status"), "Working…");
  try {
    show(byId("status"), await action());
    return true;
  } catch (error) {
    showError(error);
    return false;
  }
}

/** Reports `action` when the flow's form is submitted. */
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
    const data = new FormData(form);
    if (await report(() => action((name) => String(data.get(name))))) form.reset();
    form.removeAttribute("aria-busy");
  };
  // Until now it was disabled, so that the browser could not submit the password itself.
  form.querySelector("button")?.removeAttribute("disabled");
}
