import ipaddress
import os
import re
from pathlib import Path

import grpc

File = str | os.PathLike[str]

_ADDRESS = re.compile(r"(?:(grpcs?)://)?((\[[0-9A-Fa-f:.]+\]|[\w.-]+):\d{1,5})")


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


def open_channel(
    server: str,
    ca_file: File | None,
    client_cert_file: File | None,
    client_key_file: File | None,
    server_name: str | None,
    *,
    sends_jwt: bool,
) -> grpc.Channel:
    match = _ADDRESS.fullmatch(server)
    if not match:
        raise ValueError("server, or CURVET_SERVER, must be [grpc://|grpcs://]HOST:PORT")
    scheme, address, host = match.groups()
    if bool(client_cert_file) != bool(client_key_file):
        raise ValueError("give both client_cert_file and client_key_file, or neither")
    wants_tls = bool(ca_file or client_cert_file or server_name)
    if scheme == "grpc" and wants_tls:
        raise ValueError("grpc:// turns TLS off, but a TLS option is given")
    if scheme == "grpc" and sends_jwt and not _is_loopback(host):
        raise ValueError("a JWT is sent to another host only with TLS")

    target = f"dns:///{address}"
    options: list[tuple[str, int | str]] = [
        ("grpc.max_receive_message_length", 64 << 20),
        ("grpc.initial_reconnect_backoff_ms", 100),
        ("grpc.max_reconnect_backoff_ms", 5000),
        # Gives up on a silent connection in time to retry. The server allows a ping every 5 s.
        ("grpc.keepalive_time_ms", 10_000),
        ("grpc.keepalive_timeout_ms", 5000),
        ("grpc.http2.ping_timeout_ms", 5000),
        ("grpc.http2.max_pings_without_data", 0),
        ("grpc.service_config_disable_resolution", 1),  # DNS must not add a retry policy.
        ("grpc.lb_policy_name", "round_robin"),
    ]
    if scheme == "grpc" or (not scheme and not wants_tls and _is_loopback(host)):
        # A proxy named by the environment would see the token.
        return grpc.insecure_channel(target, [*options, ("grpc.enable_http_proxy", 0)])
    if server_name:
        options.append(("grpc.ssl_target_name_override", server_name))
    roots, key, chain = (
        Path(file).read_bytes() if file else None
        for file in (ca_file, client_key_file, client_cert_file)
    )
    return grpc.secure_channel(target, grpc.ssl_channel_credentials(roots, key, chain), options)
