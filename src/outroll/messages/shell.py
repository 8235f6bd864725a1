"""Words as the user's shell must be given them: PowerShell on Windows, and sh elsewhere."""

import platform
import re
import shlex
from collections.abc import Iterable


def shell_word(text: str) -> str:
    """Double quotes where they will do, since the Command Prompt knows no others.

    They also keep a last full stop or comma apart from that of a sentence.
    """
    if platform.system() == "Windows":
        return _for_powershell(text)
    if re.fullmatch(r"[\w.,=+:/@%-]+", text) and not text.endswith((".", ",")):
        return text
    return shlex.quote(text) if re.search(r'["$`\\!]', text) else f'"{text}"'


def shell_line(words: Iterable[str]) -> str:
    return " ".join(map(shell_word, words))


def _for_powershell(text: str) -> str:
    # Bare, a comma would make a list, and a point would cut a word that starts with a dash.
    if re.fullmatch(r"-[\w-]+|(?!-)[\w.=+:/\\%-]+", text) and not text.endswith("."):
        return text
    # PowerShell takes curly quotes for straight ones.
    if re.search('["“”„$`]', text):
        return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", text) + "'"
    return f'"{text}"'
