"""Each section starts its own processes on its own copy of a site, so any can be run alone."""

from benchmarks.size.bench import Bench
from benchmarks.size.sections import busy, changes, commands, files, pages

SECTIONS = {
    "grade": Bench.grade,
    "start": commands.start,
    "pages": pages.pages,
    "refit": busy.refit,
    "run": busy.run,
    "import": files.imports,
    "export": files.exports,
    "backup": commands.backup,
    "changes": changes.changes,
    "compare": commands.compare,
}
