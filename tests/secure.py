"""The stand-in hub behind HTTPS, with a certificate from an authority that no system knows."""

import ssl
from contextlib import contextmanager

import trustme

from tests.hub import serving


@contextmanager
def secure_hub(authority_path, name="127.0.0.1"):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(name).configure_cert(context)
    authority.cert_pem.write_to_path(authority_path)
    with serving() as hub:
        accept = hub.get_request

        def accept_securely():
            connection, peer = accept()
            return context.wrap_socket(connection, server_side=True), peer

        hub.get_request, hub.address = accept_securely, hub.address.replace("http:", "https:")
        yield hub
