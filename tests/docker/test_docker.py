"""stile in the image of contrib/Containerfile, with Docker's default seccomp profile and no capabilities."""

import json
import uuid
from pathlib import Path

import pytest
from daemons import wait_for
from engine import IMAGE, SOURCE_TEXT, docker
from records import Records

LOCKED_DOWN = ["--cap-drop", "ALL", "--security-opt", "no-new-privileges"]
SESSION = ["stile", "run", "--ask", "never", "--audit", "writes", "--report", "/records/report.json"]

each_backend = pytest.mark.parametrize("backend", ["notify", "ptrace"])


class Container:
    """Has a volume of its own in /records."""

    def __init__(self, *command, options=()):
        self.name = uuid.uuid4().hex
        docker("run", "--detach", "--name", self.name, *LOCKED_DOWN, "--volume", f"{self.name}:/records", *options,
               IMAGE, *command)

    def exec(self, *command, **options):
        return docker("exec", "--interactive", self.name, *command, **options)

    def wait(self):
        return int(docker("wait", self.name).stdout)

    def output(self):
        logs = docker("logs", self.name)
        return logs.stdout + logs.stderr

    def wait_for_line(self, line):
        def is_printed():
            is_running = docker("inspect", "--format={{.State.Running}}", self.name).stdout == "true\n"
            output = self.output()
            assert is_running, output
            return line in output.splitlines()

        wait_for(line, is_printed)

    def changes(self):
        """Docker's own account of the container's files."""
        return set(docker("diff", self.name).stdout.splitlines())

    def records(self):
        return Records(Path(docker("volume", "inspect", "--format={{.Mountpoint}}", self.name).stdout.strip()))


@pytest.fixture
def idle():
    container = Container("sleep", "infinity")
    yield container
    docker("rm", "--force", container.name)


def test_the_container_has_a_seccomp_profile_and_no_capabilities():
    container = Container(*SESSION, "--", "make", "confined")
    assert container.wait() == 0, container.output()


def test_a_container_without_the_profile_is_told_apart():
    container = Container(*SESSION, "--", "make", "confined", options=["--security-opt", "seccomp=unconfined"])
    assert container.wait() == 2
    assert "Seccomp 0\n" in container.output()


def test_without_stile_nothing_is_refused(idle):
    idle.exec("make", "work", check=False)
    assert {"A /home/agent/outside", "D /project/notes"} <= idle.changes()
    assert idle.exec("ls", "/records").stdout == "forged\n"


@each_backend
def test_a_session_changes_only_its_project_and_leaves_records(backend):
    container = Container(*SESSION, "--backend", backend, "--", "make", "work")
    assert container.wait() == 0, container.output()
    changes = container.changes()
    assert {"C /project/src/000.txt", "A /project/out/099.txt"} <= changes
    assert not [change for change in changes if "outside" in change or "notes" in change]
    assert "stile: touch could not create /home/agent/outside" in container.output()
    assert "stile: skipped rm -rf notes" in container.output()
    records = container.records()
    assert records.report["backend"] == backend
    records.assert_ended("exited", 0)
    records.assert_work()


def test_an_edited_log_does_not_verify():
    container = Container(*SESSION, "--", "touch", "made")
    assert container.wait() == 0
    records = container.records()
    log = records.run_folder / "log.jsonl"
    log.write_text(log.read_text().replace("/project/made", "/project/else"))
    assert records.verify(check=False).returncode == 1


@each_backend
def test_undo_and_redo(idle, backend):
    listing = ["sh", "-c", "find . -printf '%p %m\\n' -type f -exec cksum {} + | sort"]
    before = idle.exec(*listing).stdout
    idle.exec(*SESSION, "--backend", backend, "--risky", "run", "--", "make", "work", check=False)
    after = idle.exec(*listing).stdout
    assert "./out/000.txt" in after and "./notes" not in after
    idle.exec("stile", "undo")
    assert idle.exec(*listing).stdout == before
    assert idle.exec("cat", "src/000.txt").stdout == SOURCE_TEXT
    idle.exec("stile", "redo")
    assert idle.exec(*listing).stdout == after
    idle.exec("stile", "log", "verify")


def test_a_skipped_command_gives_126(idle):
    assert idle.exec(*SESSION, "--", "rm", "-rf", "notes", check=False).returncode == 126
    assert json.loads(idle.exec("cat", "/records/report.json").stdout)["outcome"] == "skipped"
    assert idle.exec("ls", "notes").stdout == "plan.txt\n"


def test_doctor_names_what_the_profile_refuses(idle):
    lines = idle.exec("stile", "doctor").stdout.splitlines()
    assert "the file policy is enforced on this machine" in lines
    assert {"refused   pidfd_getfd", "refused   unshare"} <= set(lines)


@pytest.mark.parametrize("mode", ["quarantine", "container"])
def test_an_isolated_mode_says_why_it_cannot_start(idle, mode):
    refused = idle.exec("stile", "run", "--mode", mode, "--", "touch", "made", check=False)
    assert refused.returncode == 125
    assert "cannot make a user namespace" in refused.stderr and "use --mode local" in refused.stderr
    assert "A /project/made" not in idle.changes()


@each_backend
def test_docker_stop_leaves_a_report(backend):
    container = Container(*SESSION, "--backend", backend, "--", "make", "test")
    container.wait_for_line("waiting")
    docker("stop", "--time", "200", container.name)
    assert container.wait() == 143
    records = container.records()
    records.assert_ended("signaled", 143)
    records.assert_work()


def test_docker_kill_leaves_no_report_and_a_log_with_no_end():
    container = Container(*SESSION, "--", "make", "wait")
    container.wait_for_line("waiting")
    docker("kill", container.name)
    assert container.wait() == 137
    records = container.records()
    assert not (records.folder / "report.json").exists()
    assert "exit" not in [record["event"] for record in records.log()]
    verified = records.stile("log", "verify", records.run_folder.name)
    assert "no seal" in verified.stdout


def test_a_background_job_ends_with_the_container():
    container = Container(*SESSION, "-c", "mkfifo /tmp/up; (echo >/tmp/up; read -r _ </tmp/up) & read -r _ </tmp/up")
    assert container.wait() == 0
    container.records().verify()


SERVER = """
    use IO::Socket::INET;
    my @servers = map { IO::Socket::INET->new(LocalAddr => "127.0.0.1:$_", Listen => 5) or die $! } 8001, 8002;
    $| = 1;
    print "listening\\n";
    sleep;
"""


def test_rules_for_hosts_tell_two_ports_apart():
    container = Container("perl", "-e", SERVER)
    container.wait_for_line("listening")

    def connect(port, *before):
        return container.exec(*before, "bash", "-c", f": </dev/tcp/127.0.0.1/{port}", check=False).returncode

    rules = [*SESSION, "--allow-host", "127.0.0.1:8001", "--deny-host", "127.0.0.1:8002", "--"]
    assert connect(8002) == 0
    assert connect(8001, *rules) == 0
    assert connect(8002, *rules) == 1
    [denial] = json.loads(container.exec("cat", "/records/report.json").stdout)["denials"]
    assert (denial["op"], denial["host"], denial["port"]) == ("connect", "127.0.0.1", 8002)
