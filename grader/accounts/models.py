import hashlib
import secrets
from datetime import timedelta
from typing import Any, Self

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.db import models
from django.utils import timezone

LINK_LIFETIME = timedelta(days=7)


class UserManager(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> User:
        return self.get(username=User.normalize_username(username or ""))


class User(AbstractBaseUser):
    username = models.CharField(
        "user name", max_length=150, unique=True, validators=[UnicodeUsernameValidator()]
    )
    is_admin = models.BooleanField(default=False)
    is_active = models.BooleanField(default=True)
    joined_at = models.DateTimeField(default=timezone.now)

    objects = UserManager()
    USERNAME_FIELD = "username"

    @classmethod
    def normalize_username(cls, username: Any) -> Any:
        return super().normalize_username(username).strip().casefold()


class Secret(models.Model):
    """A row that a random string unlocks. Only the string's hash is stored."""

    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True

    @classmethod
    def issue(cls, **fields: Any) -> str:
        secret = secrets.token_urlsafe(32)
        cls._default_manager.create(digest=_digest(secret), **fields)
        return secret

    @classmethod
    def unexpired(cls) -> models.QuerySet[Self]:
        return cls._default_manager.all()

    @classmethod
    def unlocked_by(cls, secret: str) -> models.QuerySet[Self]:
        return cls.unexpired().filter(digest=_digest(secret))


class OneTimeLink(Secret):
    class Meta:
        abstract = True

    @classmethod
    def unexpired(cls) -> models.QuerySet[Self]:
        return cls._default_manager.filter(created_at__gt=timezone.now() - LINK_LIFETIME)

    def spend(self) -> bool:
        """False when someone else used the link first."""
        return bool(type(self)._default_manager.filter(pk=self.pk).delete()[0])


class AccountLink(OneTimeLink):
    """Sets the password of `user`, or creates an account when there is no user."""

    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="links")
    makes_admin = models.BooleanField(default=False)


class ApiToken(Secret):
    user = models.ForeignKey(User, models.CASCADE, related_name="api_tokens")
    name = models.CharField(max_length=100)

    @classmethod
    def holder(cls, secret: str) -> User | None:
        token = cls.unlocked_by(secret).filter(user__is_active=True).select_related("user").first()
        return token.user if token else None


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
