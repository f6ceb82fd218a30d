"""Servers in runs, for the tests of `stile ps` and `stile stop`."""

import dataclasses
import json
import socket


@dataclasses.dataclass
class Server:
    run: str
    pid: int
    ports: list

    @property
    def port(self):
        return self.ports[0]


def serve(home, words="tcp", *options, before="", **how):
    """Leaves programs/server.py as the background job of a run that has returned."""
    result = home.run(f"{before}\nserver.py {words} &", *options, **how)
    pid, *ports = map(int, result.ok().split())
    return Server(result.report["run"], pid, ports)


def objects_in(text):
    return [json.loads(line) for line in text.splitlines()]


def live_runs(home, *options, **how):
    return objects_in(home.stile("ps", "--json", *options, **how).ok())


def live_names(home, *options, **how):
    return [run["run"] for run in live_runs(home, *options, **how)]


def stops_in_log(home, run):
    records = objects_in(home.stile("log", "--json", run).ok())
    return [(record["run"], record["by"]) for record in records if record["event"] == "stop"]


def answers(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def second_project(home):
    home.prepare("git init -q ~/other")
    return "~/other"
