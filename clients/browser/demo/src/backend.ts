import { CurvetError } from "curvet";

/** Calls an action of this page's own backend: see actions.mjs. */
export async function backend<Result>(path: string, request = {}, token = ""): Promise<Result> {
  let response, body;
  try {
    response = await fetch(`/api/${path}`, {
      method: "POST",
      headers: { "content-type": "application/json", authorization: `Bearer ${token}` },
      body: JSON.stringify(request),
      signal: AbortSignal.timeout(30_000),
    });
    body = (await response.json()) as Result & { reason?: string; message: string };
  } catch (cause) {
    throw new CurvetError("NETWORK_ERROR", "The backend did not answer.", { cause });
  }
  if (!response.ok) throw new CurvetError(body.reason ?? "INTERNAL", body.message);
  return body;
}

/** Stands in for the user's opening of the mail that the backend has just sent. */
export async function readMail() {
  const { mail } = await backend<{ mail?: { to: string; text: string; secret: string } }>("inbox");
  if (!mail) throw new CurvetError("USER_NOT_FOUND", "no mail came, since nobody has that name");
  return mail;
}
