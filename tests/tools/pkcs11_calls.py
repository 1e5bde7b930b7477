"""Uses the module at PKCS11_MODULE_PATH through python-pkcs11, and checks with openssl."""

import contextlib
import hashlib
import json
import os
import signal
import subprocess
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pkcs11
from pkcs11 import MGF, Attribute, Mechanism, ObjectClass
from pkcs11.util.ec import encode_ecdsa_signature

MESSAGE = b"Pay Ada 10 coins."
library = pkcs11.lib(os.environ["PKCS11_MODULE_PATH"])


def run(line):
    return subprocess.run(line.split(), check=True, capture_output=True).stdout


@contextlib.contextmanager
def own_server(name):
    ports = [f"--{port}-listen=127.0.0.1:0" for port in ("grpc", "http", "metrics")]
    os.environ["CURVET_DATA_DIR"] = name
    server = subprocess.Popen(
        ["curvetd", *ports], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    )
    with server:
        try:
            json.loads(server.stdout.readline())
            yield server
        finally:
            server.kill()


@contextlib.contextmanager
def private_key(name, token="curvet"):
    with library.get_token(token_label=token).open() as session:
        yield session.get_key(ObjectClass.PRIVATE_KEY, label=name)


def setUpModule():
    with own_server("data"):
        for algorithm in ("rsa-2048", "ecdsa-p256-sha256", "ecdsa-p384-sha384", "ed25519"):
            run(f"curvet key create {algorithm} -a {algorithm}")
            run(f"curvet key export {algorithm} -o {algorithm}.pem")
    Path("message").write_bytes(MESSAGE)


def check(name, signature, options):
    Path("signature").write_bytes(signature)
    files = f"-pubin -inkey {name}.pem -sigfile signature -rawin -in message"
    run(f"openssl pkeyutl -verify {files} {options}")


class Calls(unittest.TestCase):
    def setUp(self):
        self.server = self.enterContext(own_server("data"))

    def test_rsa(self):
        with private_key("rsa-2048") as key:
            for bits in (256, 384, 512):
                name = f"SHA{bits}"
                digest = hashlib.new(name, MESSAGE).digest()
                parts = iter([MESSAGE[:5], MESSAGE[5:]])
                signature = key.sign(parts, mechanism=Mechanism[f"{name}_RSA_PKCS"])
                check("rsa-2048", signature, f"-digest {name}")
                info = run(
                    "openssl pkeyutl -verifyrecover -pubin -inkey rsa-2048.pem -in signature"
                )
                self.assertEqual(key.sign(info, mechanism=Mechanism.RSA_PKCS), signature)
                pss = {"mechanism_param": (Mechanism[name], MGF[name], 20)}
                options = (
                    f"-digest {name} -pkeyopt rsa_padding_mode:pss -pkeyopt rsa_pss_saltlen:20"
                )
                for data, mechanism in (
                    (MESSAGE, f"{name}_RSA_PKCS_PSS"),
                    (digest, "RSA_PKCS_PSS"),
                ):
                    check(
                        "rsa-2048", key.sign(data, mechanism=Mechanism[mechanism], **pss), options
                    )
            for data in (digest, info + b"\0", b""):
                with self.assertRaises(pkcs11.DataInvalid):
                    key.sign(data, mechanism=Mechanism.RSA_PKCS)
            with self.assertRaises(pkcs11.MechanismInvalid):
                key.sign(MESSAGE, mechanism=Mechanism.SHA1_RSA_PKCS)
            with self.assertRaises(pkcs11.MechanismParamInvalid):
                mixed = (Mechanism.SHA512, MGF.SHA1, 20)
                key.sign(digest, mechanism=Mechanism.RSA_PKCS_PSS, mechanism_param=mixed)
            with self.assertRaises(pkcs11.AttributeSensitive):
                key[Attribute.PRIVATE_EXPONENT]

    def test_curves(self):
        for name in ("ecdsa-p256-sha256", "ecdsa-p384-sha384"):
            with private_key(name) as key:
                for hash_name in ("SHA256", "SHA384", "SHA512"):
                    digest = hashlib.new(hash_name, MESSAGE).digest()
                    for data, mechanism in ((MESSAGE, f"ECDSA_{hash_name}"), (digest, "ECDSA")):
                        signature = key.sign(data, mechanism=Mechanism[mechanism])
                        check(name, encode_ecdsa_signature(signature), f"-digest {hash_name}")

    def test_threads_and_forks(self):
        with private_key("ed25519", "curvet-ed25519") as key:
            expected = key.sign(MESSAGE)
            check("ed25519", expected, "")
            self.assertEqual(len(os.listdir("/proc/self/task")), 1)
            if (child := os.fork()) == 0:
                os._exit(0 if all(key.sign(MESSAGE) == expected for _ in range(50)) else 1)
            self.assertEqual({key.sign(MESSAGE) for _ in range(50)}, {expected})
            self.assertEqual(os.waitpid(child, 0)[1], 0)

        def sign(_):
            with private_key("ed25519", "curvet-ed25519") as own:
                return own.sign(MESSAGE)

        with ThreadPoolExecutor(8) as pool:
            self.assertEqual(set(pool.map(sign, range(100))), {expected})

    def test_outage_and_rotation(self):
        name = "ecdsa-p256-sha256"
        with private_key(name) as key:

            def sign():
                signature = key.sign(MESSAGE, mechanism=Mechanism.ECDSA_SHA256)
                check(name, encode_ecdsa_signature(signature), "-digest sha256")

            self.server.send_signal(signal.SIGSTOP)
            self.assertRaises(pkcs11.DeviceError, sign)
            self.server.kill()
            self.server.wait()
            self.assertRaises(pkcs11.DeviceError, sign)
            with own_server("data"):
                run(f"curvet key rotate {name}")
                sign()


unittest.main()
