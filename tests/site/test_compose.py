"""docker-compose.yml, checked by Compose and then run as plain processes."""

import os
import re
import shutil
import subprocess
import sys
from urllib.request import urlopen

import pytest
import yaml

from tests.support.services import PostgreSQL, Redis, free_port, missing_programs
from tests.support.site import ROOT, Site
from tests.support.waiting import wait_until

pytestmark = pytest.mark.own_stack

SECRETS = {
    "GRADER_SECRET_KEY": "Zk3vQ9xL7mB2nC5rT8wY1pA4sD6fG0hJ-eRuIoKlMqWzXcVbNtYyHg",
    "POSTGRES_PASSWORD": "p",
}


def compose_config(**secrets):
    if not shutil.which("docker-compose"):
        pytest.skip("needs docker-compose")
    # From another folder, so that the secrets in a real .env are not read.
    command = [
        "docker-compose",
        "--project-directory",
        ROOT / ".ci",
        "--file",
        ROOT / "docker-compose.yml",
        "config",
    ]
    environment = {"PATH": os.environ["PATH"], **secrets}
    return subprocess.run(command, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize("missing", SECRETS)
def test_it_has_no_default_secret(missing):
    refused = compose_config(**{name: value for name, value in SECRETS.items() if name != missing})
    assert refused.returncode != 0
    assert missing in refused.stderr


@pytest.mark.parametrize(
    ("variables", "expected_image"), [({}, "postgres:17"), ({"POSTGRES_VERSION": "18"}, "postgres:18")]
)
def test_an_existing_site_keeps_its_postgresql_version_and_every_version_uses_the_volume(
    variables, expected_image
):
    postgres = yaml.safe_load(compose_config(**SECRETS, **variables).stdout)["services"]["postgres"]

    assert postgres["image"] == expected_image
    assert postgres["volumes"] == [f"database:{postgres['environment']['PGDATA']}:rw"]


def test_its_commands_make_a_healthy_site_that_runs_work(tmp_path):
    services = yaml.safe_load(compose_config(**SECRETS).stdout)["services"]
    if missing := missing_programs():
        pytest.skip(f"needs {' and '.join(missing)}")
    port = str(free_port())

    def here(words):
        return [word.replace("8000", port).replace("0.0.0.0", "127.0.0.1") for word in words]

    variables = {
        n: v for n, v in services["web"]["environment"].items() if n not in ("DATABASE_URL", "REDIS_URL")
    }
    with PostgreSQL() as database, Redis() as broker, Site(tmp_path, database, broker, **variables) as site:
        site.run(*services["migrate"]["command"][1:])
        site._start(here(services["web"]["command"][1:]), ready="Grader is at")
        worker_check = services["worker"]["healthcheck"]["test"][2:]
        assert site.run(*worker_check, check=False).returncode != 0
        site._start(services["worker"]["command"][1:], ready="ready")

        subprocess.run([sys.executable, *here(services["web"]["healthcheck"]["test"][2:])], check=True)
        wait_until(lambda: site.run(*worker_check, check=False).returncode == 0)
        assert urlopen(re.search(r"http\S+/welcome/\S+", site.logs())[0]).status == 200
        site.python(
            "from grader.runs.control import start_run\n"
            "from tests.support.factories import make_project\n"
            "from tests.support.runs import add_essays, choose\n"
            "project = make_project(); add_essays(project, 20, marked=10); choose(project, 'none')\n"
            "start_run(project, None, use_encoder=False)"
        )
        wait_until(lambda: site.value("SELECT state FROM runs_run") == "done")
        assert site.value("SELECT count(DISTINCT item_id) FROM runs_prediction WHERE score IS NOT NULL") == 20


def test_the_production_settings_pass_the_deployment_checks(tmp_path, monkeypatch):
    monkeypatch.delenv("DJANGO_ALLOW_ASYNC_UNSAFE")
    with Site(tmp_path, GRADER_URL="https://grader.example.org", **SECRETS) as site:
        assert "no issues" in site.run("check", "--deploy", "--fail-level", "WARNING").stdout
