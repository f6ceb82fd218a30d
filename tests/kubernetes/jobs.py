"""Starts sessions from the shipped job.yaml, and follows their pods."""

import yaml
from cluster import VOLUME, create, get, kubectl
from daemons import TOP, wait_for
from engine import IMAGE
from records import Records


def manifest(args=None, timeout=None):
    """Sets only what docs/fleet.md tells a user to."""
    job = yaml.safe_load((TOP / "contrib/kubernetes/job.yaml").read_text())
    [container] = job["spec"]["template"]["spec"]["containers"]
    container["image"] = IMAGE
    if args:
        container["args"] = args
    if timeout:
        container["command"][container["command"].index("--timeout") + 1] = str(timeout)
    return job


class Session:
    """A Job and its one pod."""

    def __init__(self, job):
        self.job = job
        [pod] = wait_for(f"the pod of {job}", self.pods)
        self.pod = pod["metadata"]["name"]

    def pods(self):
        return get("pods", f"--selector=job-name={self.job}")["items"]

    def output(self):
        return kubectl("logs", self.pod, check=False).stdout

    def state(self):
        """Of the container: a key `waiting`, `running` or `terminated`, once kubelet has seen the pod."""
        statuses = get("pod", self.pod)["status"].get("containerStatuses")
        return statuses[0]["state"] if statuses else {}

    def wait_at_gate(self):
        """Returns once `make wait` is reached."""
        def is_waiting():
            assert "terminated" not in self.state(), self.output()
            return "waiting" in self.output().splitlines()

        wait_for(f"{self.pod} to reach the gate", is_waiting)

    def open_gate(self):
        # The session may end, and take this process with it, before kubectl has its status.
        kubectl("exec", self.pod, "--", "sh", "-c", "echo >/tmp/gate", check=False)

    def exit_status(self):
        return wait_for(f"{self.pod} to end", lambda: self.state().get("terminated"))["exitCode"]

    def job_outcome(self):
        def outcomes():
            conditions = get("job", self.job)["status"].get("conditions", [])
            return {condition["type"] for condition in conditions} & {"Complete", "Failed"}

        [outcome] = wait_for(f"{self.job} to end", outcomes)
        return outcome

    def records(self):
        return Records(VOLUME / self.pod)


def start_sessions(count, job):
    return [Session(name) for name in create({"apiVersion": "v1", "kind": "List", "items": [job] * count})]


def start_session(job):
    return start_sessions(1, job)[0]
