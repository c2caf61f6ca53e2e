"""Runs the web server and the workers until asked to stop."""

import asyncio
import gc
import os
import signal
import socket
import sys
from collections.abc import Callable

import uvicorn
from django.conf import settings
from django.urls import get_resolver

from annotator.celery import declare_queues
from annotator.errors import CrashmarkError
from annotator.projects.jobs.kinds import Queue
from annotator.server.workers import running_workers

EVERY_INTERFACE = ("0.0.0.0", "::")
GRACE_SECONDS = 3


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, stop_workers: Callable[[], None]) -> None:
        super().__init__(config)
        self.stop_workers = stop_workers

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self.stop_workers()
        asyncio.get_running_loop().call_later(GRACE_SECONDS, self._hang_up)
        await super().shutdown(sockets)

    def _hang_up(self) -> None:
        """Transfers then end as on any lost connection. Cancelling them would strand their threads."""
        for connection in list(self.server_state.connections):
            connection.transport.abort()


def run_server(host: str, port: int, announce: Callable[[str], None], *, workers: bool = True) -> None:
    """Calls `announce` with the server's address once that takes connections. Port 0 picks a free one."""
    listener = _listen(host, port)
    name = socket.gethostname() if host in EVERY_INTERFACE else f"[{host}]" if ":" in host else host
    settings.ALLOWED_HOSTS.append("*" if host in EVERY_INTERFACE and not settings.PUBLIC_URL else name)
    # uvicorn raises the stopping signal again when it is done; unhandled, that would end us before the workers.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: sys.exit(0))
    config = uvicorn.Config(
        "annotator.asgi:application",
        log_config=None,
        access_log=False,
        server_header=False,
        # Messages are a few hundred bytes.
        ws_per_message_deflate=False,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=2 * GRACE_SECONDS,
    )
    config.load()
    # Or the first request would wait for every view to be imported.
    get_resolver().url_patterns  # noqa: B018
    # A full collection would walk all that is loaded, and hold up every request for a tenth of a second.
    gc.freeze()
    if workers and not settings.REDIS_URL:
        # The embedded broker never deletes a message, and holds nothing that the next sweep does not find again.
        (settings.DATA / "broker.sqlite3").unlink(missing_ok=True)
        declare_queues(Queue)
    with running_workers(list(Queue) if workers else []) as stop_workers:
        announce(settings.PUBLIC_URL or f"http://{name}:{listener.getsockname()[1]}")
        _Server(config, stop_workers).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error
        raise CrashmarkError(f"Cannot listen on {host}, port {port}: {cause}. Try another --host or --port.") from error
