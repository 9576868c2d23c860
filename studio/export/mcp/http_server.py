"""Streamable HTTP on a thread of its own: the window's Share switch, and `serve --http`."""

import errno
import hmac
import ipaddress
import re
import socket
import threading
from contextlib import AbstractContextManager

import uvicorn
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from studio.errors import StudioError, cause_of
from studio.export.mcp.catalogue import Catalogue
from studio.export.mcp.server import server_for

LOOPBACK = "127.0.0.1"
DEFAULT_PORT = 8765
SHORTEST_TOKEN = 16
_PATH = "/mcp"


class HttpServer(AbstractContextManager["HttpServer"]):
    """An MCP server that listens from the moment that it is made until `stop`. Port 0 takes any free port."""

    def __init__(self, catalogue: Catalogue, port: int = DEFAULT_PORT, host: str = LOOPBACK, token: str = "") -> None:
        if not token and not is_loopback(host):
            raise StudioError(f"Other computers can reach {host}, so sharing there needs a token.")
        if token and not re.fullmatch(rf"[!-~]{{{SHORTEST_TOKEN},}}", token):
            raise StudioError(f"A token needs at least {SHORTEST_TOKEN} characters, with no spaces or accents.")
        app: ASGIApp = server_for(catalogue).streamable_http_app(
            streamable_http_path=_PATH,
            json_response=True,  # The SDK's client refuses an event over 1 MiB, and a long listing is larger.
            stateless_http=True,
            transport_security=_header_checks(host),
        )
        app = _requiring(token, app) if token else app
        self._listener = listener = _listen(host, port)
        self.address = address_of(host, listener.getsockname()[1])
        config = uvicorn.Config(app, log_config=None, access_log=False, ws="none", timeout_graceful_shutdown=1)
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=([listener],), name="share", daemon=True)
        self._thread.start()

    def wait(self) -> None:
        while self._thread.is_alive():
            self._thread.join(0.5)  # In steps, or Windows would not notice Ctrl+C.

    def stop(self) -> None:
        self._server.should_exit = True
        self._thread.join()
        self._listener.close()

    def __exit__(self, *exception: object) -> None:
        self.stop()


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def address_of(host: str, port: int) -> str:
    return f"http://{_name_for_clients(host)}:{port}{_PATH}"


def _name_for_clients(host: str) -> str:
    if host in ("", "0.0.0.0", "::"):
        return socket.gethostname()
    return f"[{host}]" if ":" in host else host


def _header_checks(host: str) -> TransportSecuritySettings:
    """The checks that keep web pages out. On a network, where names are not known, the token does the Host's job."""
    names = {LOOPBACK, "localhost", "[::1]", _name_for_clients(host)}
    hosts = [name + port for name in names for port in ("", ":*")]
    origins = [f"http://{name}" for name in hosts]
    return TransportSecuritySettings(allowed_hosts=hosts, allowed_origins=origins, validate_host=is_loopback(host))


def _requiring(token: str, app: ASGIApp) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan":
            scheme, _, given = Headers(scope=scope).get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not hmac.compare_digest(given.encode(), token.encode()):
                refusal = PlainTextResponse("This server needs its token.", 401, {"WWW-Authenticate": "Bearer"})
                return await refusal(scope, receive, send)
        return await app(scope, receive, send)

    return guarded


def _listen(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise StudioError(f"{port} is not a port. Choose a number from 1024 to 65535.")
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        causes = {
            errno.EADDRINUSE: "another program is using that port. Choose another",
            errno.EACCES: "that port is reserved. Choose another, above 1023",
            errno.EADDRNOTAVAIL: "that is not an address of this computer",
        }
        cause = causes.get(error.errno or 0) or cause_of(error)
        raise StudioError(f"Could not share on {host}, port {port}: {cause}.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Or each answer waits 40 ms for an acknowledgement.
    return listener
