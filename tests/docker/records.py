"""Reads the folder that a container or a pod leaves, as docs/fleet.md says to: from a copy, with another stile."""

import json
import os
import tempfile
from pathlib import Path

from daemons import PRIVATE, run
from engine import SOURCE_NAMES, SOURCE_TEXT

UNPACKED = PRIVATE / "stile"


class Records:
    def __init__(self, folder):
        self.folder = Path(tempfile.mkdtemp(dir=PRIVATE)) / "records"
        run("cp", "-a", "--no-preserve=ownership", folder, self.folder)
        [self.run_folder] = (self.folder / "stile/runs").iterdir()

    @property
    def report(self):
        return json.loads((self.folder / "report.json").read_text())

    def stile(self, *arguments, **options):
        if not UNPACKED.exists():
            run("dpkg-deb", "--extract", os.environ["STILE_TEST_DEB"], UNPACKED)
        return run("env", f"XDG_STATE_HOME={self.folder}", UNPACKED / "usr/bin/stile", *arguments, **options)

    def log(self):
        return [json.loads(line) for line in self.stile("log", self.run_folder.name, "--json").stdout.splitlines()]

    def verify(self, **options):
        return self.stile("log", "verify", self.report["run"], "--hash", self.report["logHash"], **options)

    def assert_ended(self, outcome, status):
        """The report and the log agree on that end, and the log is sealed."""
        last = self.log()[-1]
        assert (self.report["outcome"], self.report["status"]) == (outcome, status)
        assert (last["event"], last["outcome"], last["status"]) == ("exit", outcome, status)
        verified = self.verify()
        assert verified.stdout.startswith("ok:") and "note:" not in verified.stdout + verified.stderr

    def assert_work(self):
        """They hold all that `make work` did and was refused."""
        assert [denial["path"] for denial in self.report["denials"]] == ["/home/agent/outside", "/records/forged"]
        assert [skipped["argv"] for skipped in self.report["skipped"]] == [["rm", "-rf", "notes"]]
        assert sorted(path.name for path in self.folder.iterdir()) == ["report.json", "stile"]
        created = {record["path"] for record in self.log() if record["event"] == "write" and record["op"] == "create"}
        assert created >= {f"/project/out/{name}" for name in SOURCE_NAMES}
        kept = [path.read_text() for path in (self.run_folder / "kept").iterdir()]
        assert kept == [SOURCE_TEXT] * len(SOURCE_NAMES)
