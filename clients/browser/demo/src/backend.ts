import { CurvetError } from "curvet";

/** Calls an action of this page's own backend: see actions.mjs. */
export async function backend<Result>(path: string, request = {}, token = ""): Promise<Result> {
  const response = await fetch(`/api/${path}`, {
    method: "POST",
    headers: { "content-type": "application/json", authorization: `Bearer ${token}` },
    body: JSON.stringify(request),
  });
  const body = (await response.json()) as Result & { reason?: string; message: string };
  if (!response.ok) throw new CurvetError(body.reason ?? "INTERNAL", body.message);
  return body;
}
