// The demo's flows after the first login. `page` is logged in as ada.
import assert from "node:assert/strict";

/** Steps by keyboard on one page. */
export function driver(page) {
  const sees = (selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
  const press = (name, role = "button") =>
    page.getByRole(role, { name, exact: true }).press("Enter");
  const open = (flow) => press(flow, "link");

  /** Types into the visible form's fields in turn, submits it and waits for the status. */
  async function submit(flow, values, status) {
    const fields = page.locator(`#${flow}-form input:visible`);
    await page.locator(`#${flow}-form`).waitFor();
    for (const [i, value] of values.entries()) {
      if (value !== undefined) await fields.nth(i).fill(value);
    }
    await page.locator(`#${flow}-form > button`).first().press("Enter");
    await sees("#status", status);
  }

  async function logIn(username, password, status = "The login took") {
    await open("Log in");
    await submit("log-in", [username, password], status);
  }

  async function logOut() {
    await press("Log out");
    await sees("#status", "You have logged out");
  }
  return { sees, press, open, submit, logIn, logOut };
}

export async function checkFlows(page, otherPage, password) {
  const { sees, press, open, submit, logIn, logOut } = driver(page);
  const other = driver(otherPage);
  const keys = () => page.locator("#keys dd").allTextContents();
  const [dataKey, firstExportKey] = await keys();

  const claims = await page.textContent("#claims");
  await submit("token", [], "You have a new token");
  assert.notEqual(await page.textContent("#claims"), claims);
  await other.logIn("ada", password);
  await open("Sessions");
  await page.getByRole("button", { name: /^End Session/ }).press("Enter");
  await sees("#status", "That session has ended");
  await other.submit("token", [], "SESSION_ENDED");
  await submit("sessions", [], "All other sessions have ended");
  console.log("Refreshed the token, and ended another window's session.");

  await open("Password");
  await submit("change", [password, "a second password", "a second password"], "Your password is changed");
  const changed = await keys();
  assert.equal(changed[0], dataKey);
  assert.notEqual(changed[1], firstExportKey);
  console.log("Changed the password, and kept the data key.");

  await page.locator("#admin summary").press("Enter");
  await press("Rotate the JWT key");
  await sees("#admin-result", "New tokens have the next key");
  await press("Call /api/me");
  await sees("#route-result", "200");
  await press("Rotate the OPAQUE key");
  await sees("#user-list", "on an old key");
  await logOut();
  await logIn("ada", "a second password");
  await page.getByText("on an old key").waitFor({ state: "detached" });
  assert.equal((await keys())[0], dataKey);
  await press("Call /api/me");
  await sees("#route-result", "200");
  console.log("Rotated both keys, and the next login moved to the new ones.");

  await open("Account");
  page.once("dialog", (dialog) => dialog.dismiss());
  await submit("profile", ["Byron"], "Nothing has changed");
  page.once("dialog", (dialog) => dialog.accept());
  await submit("profile", ["Lovelace"], "You have a new name");
  await sees("#session-title", "Logged in as lovelace");
  await logOut();
  await open("Reset");
  await submit("forgot", ["lovelace"], "Here is your ticket");
  await submit("reset", [undefined, undefined, "a third password", "a third password"], "Your password is reset");
  await press("Disable Lovelace");
  await sees("#admin-result", "cannot log in");
  await logIn("lovelace", "a third password", "INVALID_CREDENTIALS");
  await press("Enable Lovelace");
  await sees("#admin-result", "can log in again");
  await press("Unlock Lovelace");
  await sees("#admin-result", "every guess back");
  await logIn("lovelace", "a third password");
  await open("Account");
  page.once("dialog", (dialog) => dialog.accept());
  await press("Delete my account");
  await sees("#status", "Your account is deleted");
  console.log("Renamed, reset, disabled and deleted the account.");

  await open("Migrate");
  await submit("migrate", ["grace", "wrong"], "INVALID_CREDENTIALS");
  await submit("migrate", ["grace", "hopper"], "You have moved");
  await sees("#user-list", "grace");
  console.log("Moved a user from a table of password hashes.");
}
