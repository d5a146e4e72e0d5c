"""API keys at rest. A sealed key opens only with this site's secret and the address it was given for."""

import base64

from django.conf import settings
from django.utils.crypto import salted_hmac

from grader.judges.interface import Action, JudgeError


def seal(key: str, base_url: str) -> str:
    from cryptography.fernet import Fernet

    return Fernet(_secret(base_url)).encrypt(key.encode()).decode() if key else ""


def unseal(sealed: str, base_url: str) -> str:
    from cryptography.fernet import Fernet, InvalidToken

    try:
        return Fernet(_secret(base_url)).decrypt(sealed).decode() if sealed else ""
    except InvalidToken:
        raise JudgeError(
            "The stored API key cannot be read, because this site's secret key has changed. "
            "An administrator must enter the API key again.",
            Action.PAUSE,
        ) from None


def _secret(base_url: str) -> bytes:
    digest = salted_hmac("grader.judges.keys", base_url, settings.SECRET_KEY, algorithm="sha256").digest()
    return base64.urlsafe_b64encode(digest)
