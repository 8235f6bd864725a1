"""What the endpoint says when it gives no scores."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from outroll.messages.errors import InputError
from outroll.messages.voices import Remedy, Voice

PARAMETERS = ("reasons", "decimal", "delimiter")
# Every other refusal has 422.
STATUSES = {
    "wrong-token": 401,
    "forwarded-request": 403,
    "foreign-host": 403,
    "body-stalled": 408,
    "request-too-large": 413,
    "wrong-content-type": 415,
    "server-fault": 500,
    "server-busy": 503,
    "server-stopping": 503,
}


class ServerVoice(Voice):
    """An option is a parameter of the address, but for the encoding, which a header names."""

    front = "server"

    def offers(self, remedy: Remedy) -> bool:
        return remedy.option in (*PARAMETERS, "encoding") and remedy.value is not None

    def setting(self, remedy: Remedy) -> str:
        if remedy.option == "encoding":
            return self.phrase("say-charset")
        value = "" if remedy.value is ... else f"={quote(str(remedy.value), safe=',')}"
        return f"?{remedy.option}{value}"

    def action(self, ways: Sequence[Sequence[Remedy]]) -> str:
        if ways[0][0].option == "encoding":
            return self.phrase("say-set-charset")
        return self.phrase("say-parameter", self.settings(ways))


SERVER = ServerVoice()


def refusal(error: InputError) -> dict[str, Any]:
    """`row` counts from 1, and leaves out a CSV's header."""
    said = error.reason.spoken(SERVER)  # It may begin with "the request" or "the charset".
    return {
        "error": said[:1].upper() + said[1:],
        "code": error.code,
        "column": error.fields.get("column"),
        "row": error.fields.get("row"),
        "remedies": [
            {"option": option, "value": None if value is ... else value}
            for option, value in filter(SERVER.offers, error.remedies)
        ],
    }
