// Drives the demo page in Chromium, by keyboard: node check.mjs URL APPLICATION_URL [SCREENSHOT.png]
import assert from "node:assert/strict";
import { chromium } from "playwright-core";
import { checkApplication } from "./check-application.mjs";
import { checkFlows, driver } from "./check-flows.mjs";
import { checkPin } from "./check-pin.mjs";

const [url, application, screenshot] = process.argv.slice(2);
const PASSWORD = "correct horse battery staple";

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium",
});
try {
  const page = await browser.newPage({ viewport: { width: 1120, height: 1130 } });
  let workers = 0; // Counted as they start, since an idle one ends.
  page.on("worker", () => workers++);
  page.setDefaultTimeout(60_000);
  const complaints = [];
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("console", (message) => {
    if (/Content.Security.Policy/i.test(message.text())) complaints.push(message.text());
  });
  page.on("request", (request) => {
    if (request.postData()?.includes(PASSWORD)) complaints.push("the password was sent");
  });
  const type = async (text, key) => {
    await page.keyboard.insertText(text);
    await page.keyboard.press(key);
  };
  const { sees } = driver(page);

  await page.goto(url.replace("127.0.0.1", "localhost")); // as people type it
  await page.click("#call-route");
  await sees("#route-result", "401");

  await sees("button:enabled", "Create account");
  await page.focus("#new-username");
  await type("ada", "Tab");
  await type(PASSWORD, "Tab");
  await type(PASSWORD, "Enter");
  await sees("#status", "Your account is ready");
  console.log("Signed up.");

  await type("a wrong password", "Enter");
  await sees("#status", "INVALID_CREDENTIALS");
  console.log("A wrong password was refused.");

  await page.keyboard.press("ControlOrMeta+a");
  await type(PASSWORD, "Enter");
  await sees("#session-title", "Logged in as ada");
  await sees("#wire", "ke3");
  console.log(await page.textContent("#status"));

  await page.click("#call-route");
  await sees("#route-result", "200");
  const { hello } = JSON.parse((await page.textContent("#route-result")).slice("200 ".length));
  await sees("#claims", hello);
  const forged = await page.request.get(`${url}/api/me`, {
    headers: { authorization: `Bearer ${btoa('{"alg":"none"}')}.${btoa(`{"sub":"${hello}"}`)}.` },
  });
  assert.equal(forged.status(), 401);
  console.log("The protected route accepted the token, and refused a forged one.");
  if (screenshot) await page.screenshot({ path: screenshot });

  const outsider = await page.request.post(`${url}/api/admin/users`, { data: {} });
  assert.equal(outsider.status(), 403);
  const otherPage = await browser.newPage();
  await checkApplication(otherPage, application, "ada", PASSWORD);
  await otherPage.goto(url);
  await driver(otherPage).sees("button:enabled", "Create account");
  // The rest runs at the size of a small phone.
  await page.setViewportSize({ width: 320, height: 640 });
  await checkFlows(page, otherPage, PASSWORD);
  await checkPin(page, otherPage, "grace", "hopper");
  const width = await page.locator("html").evaluate((html) => html.scrollWidth);
  assert.equal(width, 320, "the page must fit a phone");
  assert.ok(workers > 0, "Argon2id must run in a worker");
  assert.ok(page.workers().length <= 1, "calls must share one worker");
  assert.deepEqual(complaints, []);
} finally {
  await browser.close();
}
