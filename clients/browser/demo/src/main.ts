import { Curvet } from "curvet";
import { setUpPasswordFlows } from "./flows/password.js";
import { setUpForms, showError } from "./forms.js";
import { setUpSession } from "./session.js";
import { observedFetch, setUpWire } from "./wire.js";

setUpForms();
setUpSession();
setUpWire();

try {
  const { url } = (await (await fetch("/api/config")).json()) as { url: string };
  setUpPasswordFlows(await Curvet.connect({ url, fetch: observedFetch }));
} catch (error) {
  showError(error);
}
