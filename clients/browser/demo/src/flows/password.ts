import type { Curvet } from "curvet";
import { byId } from "../dom.js";
import { goTo, onSubmit } from "../forms.js";
import { openSession } from "../session.js";

export function setUpPasswordFlows(client: Curvet): void {
  onSubmit("sign-up", async (field) => {
    await client.password.register({ username: field("username"), password: field("password") });
    goTo("log-in");
    (byId("username") as HTMLInputElement).value = field("username");
    byId("password").focus();
    return "Your account is ready. Now log in.";
  });

  onSubmit("log-in", async (field) => {
    const username = field("username");
    const started = performance.now();
    openSession(username, await client.password.login({ username, password: field("password") }));
    return `The login took ${Math.round(performance.now() - started)} ms.`;
  });
}
