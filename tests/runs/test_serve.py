import re
import socket

import httpx2
import pytest
from django.core.management import CommandError, call_command

import grader
from tests.support.services import PostgreSQL, Redis, missing_programs
from tests.support.site import Site
from tests.support.waiting import wait_until

pytestmark = pytest.mark.own_stack


def test_a_first_start_prints_a_link_that_works_and_a_second_server_is_told_why_not(tmp_path):
    with Site(tmp_path) as site:
        server = site.serve()
        link = wait_until(lambda: re.search(r"http://127\.0\.0\.1:\d+/welcome/\S+", server.log.read_text()))[
            0
        ]

        assert httpx2.get(link, trust_env=False, timeout=120).status_code == 200
        assert "already serving the data folder" in site.run("serve", "--port", 0, check=False).stderr
        server.terminate()
        assert server.wait() == 0
        assert "Traceback" not in site.logs()


def test_a_port_in_use_is_named(tmp_path):
    with Site(tmp_path) as site, socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]

        refused = site.run("serve", "--port", port, check=False)

    assert refused.returncode == 1
    assert f"Port {port} on 127.0.0.1 is in use" in refused.stderr


def test_the_version_is_graders_and_a_hyphen_does_for_an_underscore(tmp_path):
    with Site(tmp_path) as site:
        assert site.run("--version").stdout == f"grader {grader.__version__}\n"
        assert "one-time link" in site.run("reset-password", "--help").stdout


def test_a_password_reset_in_the_wrong_folder_says_so(tmp_path):
    with Site(tmp_path) as site:
        assert "There is no site here" in site.run("reset_password", "ana", check=False).stderr


@pytest.mark.skipif(missing_programs(), reason=f"needs {' and '.join(missing_programs())}")
def test_a_worker_refuses_a_database_that_is_not_migrated(tmp_path):
    with PostgreSQL() as database, Redis() as broker, Site(tmp_path, database, broker) as site:
        assert "Run `grader migrate` first" in site.run("worker", check=False).stderr


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("options", "words"), [([], "needs DATABASE_URL and REDIS_URL"), (["--check"], "No worker")]
)
def test_the_worker_command_says_what_is_missing(options, words):
    with pytest.raises(CommandError, match=words):
        call_command("worker", *options)
