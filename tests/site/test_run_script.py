"""`./run` in a copy of the checkout, with recording scripts in place of the interpreters and installers."""

import shutil
import subprocess

import pytest

from tests.support.site import ROOT

# `python -m venv` copies the script into .venv, with a pip and a uv beside it.
PYTHON = """#!/bin/sh
[ "$1" = --version ] && { echo "Python VERSION"; exit; }
echo "python $*" >>"$LOG"
if [ "$2" = venv ]; then
    rm -rf "$4"; mkdir -p "$4/bin"; cp "$0" "$4/bin/python"; cp "$0" "$4/bin/pip"; cp "$VENV_UV" "$4/bin/uv"
fi
"""
VENV_UV = """#!/bin/sh
echo "uv backend=${UV_TORCH_BACKEND:-} index=${UV_DEFAULT_INDEX:-} $*" >>"$LOG"
case "$*" in *--dry-run*) exit "${CPU_INDEX_STATUS:-0}" ;; *) exit "${INSTALL_STATUS:-0}" ;; esac
"""
REQUIRED_VERSION = (ROOT / ".python-version").read_text().strip()


class Machine:
    def __init__(self, directory):
        self.checkout, self.bin, self.log = directory / "a checkout", directory / "bin", directory / "log"
        self.checkout.mkdir()
        self.bin.mkdir()
        for name in ("run", ".python-version", "requirements.txt"):
            shutil.copy(ROOT / name, self.checkout)
        for name in ("dirname", "cat", "cmp", "cp", "grep", "rm", "mkdir"):
            (self.bin / name).symlink_to(shutil.which(name))
        self.add_program("uname", "#!/bin/sh\necho Linux")
        self.add_program("venv-uv", VENV_UV)

    def add_program(self, name, script):
        (self.bin / name).write_text(script)
        (self.bin / name).chmod(0o755)

    def add_python(self, version):
        self.add_program("python3", PYTHON.replace("VERSION", f"{version}.1"))

    def add_old_venv(self):
        self.add_python("3.11")
        (self.checkout / ".venv/bin").mkdir(parents=True)
        for name in ("python", "pip"):
            shutil.copy(self.bin / "python3", self.checkout / ".venv/bin" / name)
        shutil.copy(ROOT / "requirements.txt", self.checkout / ".venv")

    def run_script(self, **variables):
        """The finished process, with the commands that it ran in `commands`."""
        self.log.write_text("")
        environment = {"PATH": str(self.bin), "LOG": str(self.log), "VENV_UV": str(self.bin / "venv-uv")}
        process = subprocess.run(
            [self.checkout / "run"], env=environment | variables, capture_output=True, text=True
        )
        process.commands = self.log.read_text().splitlines()
        process.installs = [command for command in process.commands if "--requirements" in command]
        return process


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


def test_a_venv_of_an_older_python_is_rebuilt_once_from_wheels(machine):
    machine.add_old_venv()
    machine.add_python(REQUIRED_VERSION)

    first, second = machine.run_script(), machine.run_script()

    assert first.commands[0] == f"python -m venv --clear {machine.checkout}/.venv"
    assert ["--only-binary :all:" in command for command in first.installs] == [True]
    assert second.commands == [f"python {machine.checkout}/manage.py serve"]


def test_a_missing_python_gets_one_line_and_leaves_the_old_venv(machine):
    machine.add_old_venv()

    process = machine.run_script()

    assert (process.returncode, process.commands, process.stderr.count("\n")) == (2, [], 1)
    assert f"needs Python {REQUIRED_VERSION}: install" in process.stderr
    assert (machine.checkout / ".venv/requirements.txt").exists()


def test_uv_supplies_a_missing_python(machine):
    machine.add_program("downloaded-python", PYTHON.replace("VERSION", f"{REQUIRED_VERSION}.1"))
    machine.add_program(
        "uv", f'#!/bin/sh\n[ "$4" = {REQUIRED_VERSION} ] && shift 5 && downloaded-python "$@"'
    )

    assert machine.run_script().commands[-1].endswith("manage.py serve")


@pytest.mark.parametrize(
    ("programs", "variables", "expected_backend"),
    [
        ({}, {}, "cpu"),
        ({"nvidia-smi": "#!/bin/sh\nexit 9"}, {}, "cpu"),
        ({}, {"CPU_INDEX_STATUS": "2"}, ""),
        ({"nvidia-smi": "#!/bin/sh\necho GPU 0"}, {}, ""),
        ({"uname": "#!/bin/sh\necho Darwin"}, {}, ""),
        ({}, {"UV_TORCH_BACKEND": "cu130"}, "cu130"),
    ],
)
def test_the_cpu_build_is_taken_on_linux_without_a_gpu(machine, programs, variables, expected_backend):
    machine.add_python(REQUIRED_VERSION)
    for name, script in programs.items():
        machine.add_program(name, script)

    process = machine.run_script(**variables)

    assert process.returncode == 0
    assert process.installs[0].startswith(f"uv backend={expected_backend} ")


def test_pips_mirror_is_used_and_a_failed_install_is_tried_again(machine):
    machine.add_python(REQUIRED_VERSION)

    assert machine.run_script(INSTALL_STATUS="1").returncode == 2
    [install] = machine.run_script(PIP_INDEX_URL="https://mirror.example.org/simple").installs
    assert "index=https://mirror.example.org/simple " in install
