// What an application does with its API token. Each action takes the request's JSON and login token.
// A real one would mail the reset ticket, and keep /api/admin to its own staff.
import { randomBytes, scryptSync, timingSafeEqual } from "node:crypto";
import { CurvetError } from "../dist/admin.js";

const FRESH_MS = 5 * 60_000;

// The table of password hashes from before curvet.
const salt = randomBytes(16);
const oldHash = (password) => scryptSync(String(password), salt, 32);
const oldHashes = new Map([["grace", oldHash("hopper")]]);

export function actionsOf(admin) {
  async function freshUsername(token) {
    const login = await admin.introspect({ token });
    if (!login) throw new CurvetError("SESSION_ENDED", "the session has ended; log in again");
    if (Date.now() - login.loginTime < FRESH_MS) return login.username;
    throw new CurvetError("FRESH_LOGIN_REQUIRED", "this needs a recent login; log in again");
  }

  async function migrate({ username, password }) {
    if (await admin.findUser({ username })) oldHashes.delete(username);
    const [stored, given] = [oldHashes.get(username), oldHash(password)];
    if (stored && timingSafeEqual(stored, given)) return admin.createTicket({ username });
    throw new CurvetError("INVALID_CREDENTIALS", "the old table has no such user and password");
  }

  async function listUsers() {
    const users = [];
    for await (const user of admin.listUsers()) users.push(user);
    return users;
  }

  return new Map(
    Object.entries({
      "/api/forgot": ({ username }) => admin.createResetTicket({ username }),
      "/api/migrate": migrate,
      "/api/rename": async ({ newUsername }, token) => {
        await admin.renameUser({ username: await freshUsername(token), newUsername });
        return { username: await freshUsername(token) };
      },
      "/api/delete": async (_, token) => admin.deleteUser({ username: await freshUsername(token) }),
      "/api/admin/users": listUsers,
      "/api/admin/disable": ({ username }) => admin.disableUser({ username }),
      "/api/admin/enable": ({ username }) => admin.enableUser({ username }),
      "/api/admin/unlock": ({ username }) => admin.unlockUser({ username }),
      "/api/admin/rotate-jwt": () => admin.rotateJwtKey(),
      "/api/admin/rotate-opaque": () => admin.rotateOpaqueKey(),
    }),
  );
}
