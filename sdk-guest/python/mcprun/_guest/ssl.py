"""Stands in for the module ssl, which this CPython lacks, so that libraries which import it load.

HTTPS never comes here: mcprun makes those connections, and always checks the certificate.
A context therefore takes any setting and has no effect, and TLS over a socket is refused.
"""

import enum
from typing import Any, NoReturn

# urllib3 warns of any other library's name.
OPENSSL_VERSION = "OpenSSL is absent: mcprun does the TLS"
OPENSSL_VERSION_INFO = (3, 0, 0, 0, 0)
OPENSSL_VERSION_NUMBER = 0x30000000
HAS_SNI = HAS_ALPN = HAS_TLSv1_2 = HAS_TLSv1_3 = True
HAS_NEVER_CHECK_COMMON_NAME = False

VerifyMode = enum.IntEnum("VerifyMode", ["CERT_NONE", "CERT_OPTIONAL", "CERT_REQUIRED"], start=0)
TLSVersion = enum.IntEnum("TLSVersion", ["MINIMUM_SUPPORTED", "SSLv3", "TLSv1", "TLSv1_1", "TLSv1_2", "TLSv1_3", "MAXIMUM_SUPPORTED"])
Purpose = enum.Enum("Purpose", ["SERVER_AUTH", "CLIENT_AUTH"])
CERT_NONE, CERT_OPTIONAL, CERT_REQUIRED = VerifyMode
PROTOCOL_TLS = PROTOCOL_SSLv23 = 2
PROTOCOL_TLS_CLIENT, PROTOCOL_TLS_SERVER = 16, 17


def __getattr__(name: str) -> int:
    if name.startswith(("OP_", "VERIFY_", "PROTOCOL_", "SSL_ERROR_")):
        return 0
    raise AttributeError(f"ssl has no {name} in a plugin")


class SSLError(OSError): ...


class SSLCertVerificationError(SSLError, ValueError): ...


class SSLEOFError(SSLError): ...


class SSLSyscallError(SSLError): ...


class SSLWantReadError(SSLError): ...


class SSLWantWriteError(SSLError): ...


class SSLZeroReturnError(SSLError): ...


class SSLObject: ...


class SSLSession: ...


class SSLSocket: ...


class MemoryBIO: ...


CertificateError = SSLCertVerificationError


class SSLContext:
    options = verify_flags = 0
    verify_mode, check_hostname, post_handshake_auth = CERT_REQUIRED, True, None
    minimum_version, maximum_version = TLSVersion.TLSv1_2, TLSVersion.MAXIMUM_SUPPORTED

    def __init__(self, protocol: int = PROTOCOL_TLS_CLIENT) -> None:
        self.protocol = protocol

    def _ignore(self, *args: Any, **options: Any) -> None: ...

    load_default_certs = load_verify_locations = set_default_verify_paths = set_alpn_protocols = set_ciphers = _ignore

    def load_cert_chain(self, *args: Any, **options: Any) -> NoReturn:
        raise SSLError("a Python plugin cannot send a client certificate")

    def wrap_socket(self, *args: Any, **options: Any) -> NoReturn:
        raise SSLError("a Python plugin has TLS only for HTTP, through httpx, requests or urllib")

    wrap_bio = wrap_socket


def create_default_context(*args: Any, **options: Any) -> SSLContext:
    return SSLContext()


_create_default_https_context = _create_unverified_context = _create_stdlib_context = create_default_context
