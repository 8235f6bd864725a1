"""`outroll serve`."""

import gc
import sys
from pathlib import Path
from typing import Annotated

import typer

import outroll
from outroll.messages.text import printable, quoted

# Kubernetes kills a process 30 seconds after asking it to end.
_SECONDS_TO_FINISH = 25


def command(
    model_file: Annotated[
        Path, typer.Argument(metavar="MODEL", help="A file from `outroll train --save`.")
    ],
    *,
    host: str,
    port: int,
) -> None:
    """Score rows of JSON or CSV that are posted to /score."""
    from outroll.server.access import token_for
    from outroll.server.listening import listen, run
    from outroll.server.routes import endpoint, warm_up

    token, model = token_for(host), outroll.load(model_file)
    # Never another port than the one asked for: clients would reach whatever holds that one.
    with listen(host, port, is_default=False) as listener:
        warm_up(model)
        gc.freeze()  # Each search for garbage among the libraries would stop all requests.
        address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        about = f"{model.learner}, for the probability of {quoted(model.positive)}"
        print(printable(f"Serving {about}, at {address}/score"))
        print(f"Its schema is at {address}/openapi.json. Ctrl-C stops it.", flush=True)
        # A thread that reads a large body would else keep each step of a small one waiting 5 ms.
        sys.setswitchinterval(0.0005)
        run(endpoint(model, token), listener, _SECONDS_TO_FINISH)
