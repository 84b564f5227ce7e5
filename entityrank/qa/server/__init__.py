"""Answer over HTTP, from one index and warm models."""

import socket
from collections.abc import Iterable
from ipaddress import ip_address
from pathlib import Path

from entityrank._runtime.progress import log
from entityrank.data.records import OnBad
from entityrank.errors import InputError
from entityrank.qa.ask import check_settings
from entityrank.qa.defaults import HOST, MIN_PROBABILITY, PASSAGES, PORT
from entityrank.qa.index import Index, Sources, flattened, following_index
from entityrank.ranking.scorer import Scorer


def serve(
    *documents: Sources | Index,
    host: str = HOST,
    port: int = PORT,
    allowed_hosts: Iterable[str] = (),
    model: str | Path | Scorer | None = None,
    min_probability: float = MIN_PROBABILITY,
    format: str | None = None,
    on_bad: OnBad = None,
) -> None:
    """Serve a page with a question box, and `POST /ask`, until interrupted. This needs the extra `serve`.

    Parameters
    ----------
    *documents : paths, Documents, or one Index
        Each reply is of the files as they are then.
    host, port : optional
        Where to listen. There is no authentication, so any other than a loopback address gets a warning.
        Port 0 takes a free one, and the log names it.
    allowed_hosts : iterable of str
        Further names that a request's Host header may give, as behind a proxy.
    model, min_probability, format, on_bad : optional
        As for `ask`.
    """
    try:
        import uvicorn

        from entityrank.qa.server.routes import RequestGuard, Service, make_app
    except ImportError as error:
        raise InputError(
            f'serving needs {error.name}; in the project folder, run: pip install ".[serve]"'
        ) from error
    check_settings(min_probability, 1, PASSAGES)
    with _listening(host, port) as listener:  # first, so that a taken port costs no reading
        service = Service(following_index(list(flattened(documents)), format, on_bad), model, min_probability)
        address, port = listener.getsockname()[:2]
        names = {host, *([allowed_hosts] if isinstance(allowed_hosts, str) else allowed_hosts)}
        if is_open := not ip_address(address).is_loopback:
            log.warning(
                "Listening on %s with no authentication: whoever can reach this port can read these documents",
                host,
            )
            names.add(socket.gethostname())
        app = RequestGuard(make_app(service), names, any_address=is_open)
        config = uvicorn.Config(
            app, log_config=None, access_log=False, lifespan="off", ws="none", proxy_headers=False
        )
        log.info(
            "Serving %s document(s) at http://%s:%d/",
            f"{service.index.documents:,}",
            f"[{host}]" if ":" in host else host,
            port,
        )
        uvicorn.Server(config).run([listener])


def _listening(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError, TypeError) as error:
        raise InputError(
            f"cannot listen on {host}, port {port} ({error}); choose another --host or --port"
        ) from error
