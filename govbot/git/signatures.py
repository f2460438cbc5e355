"""Signing with an SSH key, as git does."""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from govbot.errors import BadInput, GovbotError
from govbot.text import one_line

_NAMESPACE = "govbot"


def sign(text: bytes, key: Path) -> str:
    done = _ssh_keygen("sign", "-f", str(key), stdin=text)
    if done.returncode:
        raise BadInput(f"ssh-keygen cannot sign with {key}: {one_line(done.stderr.decode(errors='replace'))}")
    return done.stdout.decode()


def is_signed_by(text: bytes, signature: str, person: str, signers: bytes) -> bool:
    with TemporaryDirectory(prefix="govbot-") as folder:
        allowed, signed = Path(folder, "signers"), Path(folder, "signature")
        allowed.write_bytes(signers)
        signed.write_bytes(signature.encode())
        arguments = ("-f", str(allowed), "-I", person, "-s", str(signed))
        return person.isprintable() and _ssh_keygen("verify", *arguments, stdin=text).returncode == 0


def _ssh_keygen(action: str, *arguments: str, stdin: bytes) -> subprocess.CompletedProcess[bytes]:
    try:
        command = ["ssh-keygen", "-Y", action, "-n", _NAMESPACE, *arguments]
        return subprocess.run(command, input=stdin, capture_output=True)
    except FileNotFoundError:
        raise GovbotError("Signatures need ssh-keygen, from OpenSSH 8.2 or later, on PATH.") from None
