import { backend } from "../backend.js";
import { byId } from "../dom.js";
import { onSubmit, report } from "../forms.js";
import { closeSession, currentSession, updateSession } from "../session.js";

export function setUpAccountFlows(): void {
  onSubmit("profile", async (field) => {
    const request = { newUsername: field("newUsername") };
    updateSession(await backend<{ username: string }>("rename", request, currentSession().token));
    return "You have a new name. Your password, sessions and keys are the same.";
  });

  byId("delete-account").onclick = async () => {
    if (!confirm(`Delete ${currentSession().username} for good?`)) return;
    await report(async () => {
      await backend("delete", {}, currentSession().token);
      closeSession();
      return "Your account is deleted.";
    });
  };
}
