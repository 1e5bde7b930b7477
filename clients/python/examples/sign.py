"""Signs and verifies on the server that the environment names, with its role or token."""

from curvet import Connection, CurvetError, v1

with Connection() as connection:
    keys, signing = v1.KeyService(connection), v1.SigningService(connection)
    try:
        keys.create_key(v1.CreateKeyRequest(name="orders", algorithm="ed25519"))
    except CurvetError as error:
        if error.reason != "KEY_EXISTS":
            raise

    order = b"Pay Ada 10 coins."
    signature = signing.sign(v1.SignRequest(key="orders", message=order)).signature
    verdict = signing.verify(v1.VerifyRequest(key="orders", message=order, signature=signature))
    print(signature.hex(), "valid" if verdict.valid else verdict.reason)
