"""What Grader's own commands have in common."""

from django.core.management.base import BaseCommand

from grader import __version__


class GraderCommand(BaseCommand):
    # The checks load every page's code, which would slow each start.
    requires_system_checks = ()
    suppressed_base_arguments = {
        "--version",
        "--verbosity",
        "--settings",
        "--pythonpath",
        "--traceback",
        "--no-color",
        "--force-color",
    }

    def get_version(self) -> str:
        return f"grader {__version__}"
