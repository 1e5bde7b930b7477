// npm's oidc-provider, in memory, set up to give what curvetd gives: RS256 ID and access tokens, and a
// new refresh token each time. It prints its address, its client and some refresh tokens.
import { once } from "node:events";
import { createServer } from "node:http";
import Provider from "oidc-provider";
import { newKeyPair } from "../../e2e/support/key-pairs.mjs";

const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");
const issuer = `http://127.0.0.1:${server.address().port}`;
const [clientId, clientSecret, resource] = ["bench", "a secret", "urn:bench"];
const key = newKeyPair("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });

const provider = new Provider(issuer, {
  jwks: { keys: [key] },
  clients: [{ client_id: clientId, client_secret: clientSecret, redirect_uris: [issuer], grant_types: ["authorization_code", "refresh_token"] }],
  findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
  rotateRefreshToken: true,
  ttl: { AccessToken: 900, IdToken: 900, Grant: 86_400, RefreshToken: 86_400 },
  features: {
    devInteractions: { enabled: false },
    resourceIndicators: {
      useGrantedResource: () => true,
      getResourceServerInfo: () => ({ scope: "api", audience: clientId, accessTokenFormat: "jwt", jwt: { sign: { alg: "RS256" } } }),
    },
  },
});
server.on("request", provider.callback());

const client = await provider.Client.find(clientId);
const refreshTokens = [];
for (let i = 0; i < Number(process.argv[2]); i++) {
  const accountId = `user-${i}`;
  const grant = new provider.Grant({ accountId, clientId });
  grant.addOIDCScope("openid offline_access");
  grant.addResourceScope(resource, "api");
  const fields = { accountId, client, grantId: await grant.save(), gty: "authorization_code", scope: "openid offline_access api", resource };
  refreshTokens.push(await new provider.RefreshToken(fields).save());
}
console.log(JSON.stringify({ issuer, clientId, clientSecret, refreshTokens }));
