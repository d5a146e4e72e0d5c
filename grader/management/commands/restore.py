from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from grader.exports.backups.contents import secret_check
from grader.exports.backups.reporting import described, plain_errors
from grader.exports.backups.restoring import restore_backup
from grader.management.base import GraderCommand


class Command(GraderCommand):
    help = "Read a backup into an empty site, on SQLite or PostgreSQL."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="a file that `grader backup` wrote")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        with plain_errors(file, "Nothing was changed."):
            manifest = restore_backup(file)
        self.stdout.write(f"Restored {described(manifest)}, as of {manifest.made_at:%Y-%m-%d %H:%M} UTC.")
        connections = manifest.tables.get("judges_connection")
        if connections and connections.rows and manifest.secret_check != secret_check():
            self.stdout.write(
                "This site has another secret key, so it cannot read the connections' keys. "
                "Set GRADER_SECRET_KEY to the old site's, or enter them again under Model connections."
            )
