from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from grader.exports.backups.reporting import described, plain_errors
from grader.exports.backups.writing import write_backup
from grader.management.base import GraderCommand


class Command(GraderCommand):
    help = "Write the whole site to one file. The app may be running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="the zip file to write")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        with plain_errors(file, "No backup was written."):
            manifest = write_backup(file)
        self.stdout.write(f"Wrote {described(manifest)} to {file}.")
        self.stdout.write(
            "It holds students' work, unencrypted. Connection keys in it open only with this site's secret "
            "key (GRADER_SECRET_KEY, or secret-key in the data folder), which it does not hold."
        )
