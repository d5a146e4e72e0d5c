from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError
from django.db import connection

from grader.accounts.links import password_reset_path
from grader.accounts.models import User
from grader.management.base import GraderCommand


class Command(GraderCommand):
    help = "Print a one-time link that sets a person's password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")

    def handle(self, *args: Any, username: str, **options: Any) -> None:
        if User._meta.db_table not in connection.introspection.table_names():
            raise CommandError("There is no site here. Check GRADER_HOME and DATABASE_URL.", returncode=2)
        try:
            user = User.objects.get_by_natural_key(username)
        except User.DoesNotExist:
            known = ", ".join(User.objects.filter(is_admin=True).values_list("username", flat=True))
            raise CommandError(
                f"No one is called {username}. Administrators: {known}.", returncode=2
            ) from None
        self.stdout.write((settings.GRADER_URL or "http://127.0.0.1:8000") + password_reset_path(user))
