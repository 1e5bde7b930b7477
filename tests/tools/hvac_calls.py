"""Each of hvac's calls that curvet serves, at VAULT_ADDR. It prints nothing unless one fails."""

import unittest

import hvac

check = unittest.TestCase()
client = hvac.Client()
transit = client.secrets.transit
TEXT = "aGVsbG8="

assert client.is_authenticated() and not client.sys.is_sealed()
assert client.sys.read_health_status(method="GET")["initialized"]
assert client.auth.token.lookup_self()["data"]["policies"] == ["keys.*"]
assert 0 < client.auth.token.renew_self(increment="48h")["auth"]["lease_duration"] <= 24 * 3600
assert not hvac.Client(token="wrong").is_authenticated()

transit.create_key("hvac", exportable=True)
old = transit.encrypt_data("hvac", plaintext=TEXT)["data"]["ciphertext"]
transit.rotate_key("hvac")
assert transit.read_key("hvac")["data"]["latest_version"] == 2
assert "hvac" in transit.list_keys()["data"]["keys"]
new = transit.rewrap_data("hvac", old)["data"]["ciphertext"]
batch = [{"ciphertext": old}, {"ciphertext": new}]
results = transit.decrypt_data("hvac", batch_input=batch)["data"]["batch_results"]
assert [result["plaintext"] for result in results] == [TEXT, TEXT]

made = transit.generate_data_key("hvac", "plaintext")["data"]
assert transit.decrypt_data("hvac", made["ciphertext"])["data"]["plaintext"] == made["plaintext"]
mac = transit.generate_hmac("hvac", TEXT, algorithm="sha2-512")["data"]["hmac"]
verdict = transit.verify_signed_data("hvac", TEXT, hmac=mac, hash_algorithm="sha2-512")
assert verdict["data"]["valid"]
assert list(transit.export_key("hvac", "encryption-key")["data"]["keys"]) == ["1", "2"]

transit.create_key("hvac-rsa", key_type="rsa-2048")
signed = transit.sign_data("hvac-rsa", batch_input=[{"input": TEXT}])["data"]["batch_results"][0]
assert transit.verify_signed_data("hvac-rsa", TEXT, signed["signature"])["data"]["valid"]

transit.update_key_configuration("hvac", min_decryption_version=2, deletion_allowed=True)
check.assertRaises(hvac.exceptions.InvalidRequest, transit.decrypt_data, "hvac", old)
transit.delete_key("hvac")
check.assertRaises(hvac.exceptions.InvalidPath, transit.read_key, "hvac")
