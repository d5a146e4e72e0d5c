"""Grader installed from a wheel or a git URL, and run from outside the checkout."""

import json
import re
import subprocess
import sys
from urllib.request import urlopen

import pytest

from tests.support.site import ROOT, Site

pytestmark = pytest.mark.own_stack


class InstalledSite(Site):
    def _command(self, arguments):
        return [str(self.folder / "installed/bin/grader"), *map(str, arguments)]


def run_pip(command, *arguments):
    options = ["--quiet", "--no-index", "--no-deps", "--no-build-isolation"]
    subprocess.run([sys.executable, "-m", "pip", command, *options, *arguments], check=True)


def build_wheel(directory):
    run_pip("wheel", "--wheel-dir", directory, ROOT)
    return next(directory.glob("*.whl"))


def create_git_url(directory):
    """A new repository of the working tree, since the checkout may have uncommitted changes or no .git."""
    git = ["git", "--git-dir", directory / "grader.git", "--work-tree", ROOT]
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", "init", "--quiet", "--bare", directory / "grader.git"], check=True)
    subprocess.run([*git, "add", "--all"], check=True)
    subprocess.run([*git, *identity, "commit", "--quiet", "--message", "Release"], check=True)
    return f"git+{(directory / 'grader.git').as_uri()}"


@pytest.fixture(params=[build_wheel, create_git_url])
def site(request, tmp_path, monkeypatch):
    target = tmp_path / "installed"
    run_pip("install", "--no-compile", "--target", target, request.param(tmp_path))
    monkeypatch.chdir(tmp_path)
    with InstalledSite(tmp_path, PYTHONPATH=str(target)) as site:
        yield site


def test_the_installed_program_grades_its_sample_and_serves_its_pages(site, tmp_path):
    sample = tmp_path / "installed/grader/samples/class"
    files = [sample / "items.jsonl", "--rubric", sample / "rubric.toml", "--out", "out.jsonl"]
    site.run("grade", *files, "--judge", "none", "--no-encoder")
    results = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert [result["score"] is not None for result in results] == [True] * 40

    server = site.serve()
    welcome = urlopen(re.search(r"http\S+/welcome/\S+", site.logs())[0]).read().decode()
    assert "Create the first account" in welcome
    assets = re.findall(r'"(/static/[^"]+)"', welcome)
    assert len(assets) >= 4
    assert {urlopen(server.url + path).status for path in assets} == {200}
