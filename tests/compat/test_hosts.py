"""Real clients, unchanged and with no proxy, reach an allowed host and are refused another."""

import dataclasses
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

import packages
from asking import control_fixture, settings_of  # noqa: F401
from lab_servers import start_https, start_postgres, start_sshd
from netlab import GOOD4, GOOD6, NAMES4, OTHER4, OTHER6, lab_fixture  # noqa: F401
from netlab_clients import CONTAINER_LACKS, allow, deny, refused_hosts
from toolbox import PATH, need

SOURCES = Path(__file__).with_name("clients")
GO = """
package main
import ("io"; "log"; "net/http"; "os")
func main() {
    page, err := http.Get(os.Args[1])
    if err != nil { log.Fatal(err) }
    io.Copy(os.Stdout, page.Body)
}"""
JAVA = """
import java.net.*; import java.net.http.*;
class Fetch { public static void main(String[] args) throws Exception {
    var request = HttpRequest.newBuilder(URI.create(args[0])).build();
    System.out.print(HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString()).body());
} }"""
CHROMIUM = """
    key=$(openssl pkey -in $RO/server.key -pubout -outform der | openssl dgst -sha256 -binary | base64)
    chromium --headless --no-sandbox --disable-gpu --no-first-run --disable-background-networking \\
        --disable-component-update --disable-sync --user-data-dir=profile --ignore-certificate-errors-spki-list=$key \\
        --dump-dom https://$HOST/ | grep '<body>hello'"""


def publish_greeter(home, tarball_host):
    packages.make_npm_package(home)
    shutil.copy(home.documents / "greeter.tgz", home.documents / "www")
    version = {"name": "greeter", "version": "1.0.0", "bin": {"greet": "greet"},
               "dist": {"tarball": f"https://{tarball_host}/greeter.tgz"}}
    home.write("$RO/www/greeter", {"name": "greeter", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": version}})


def start_registry(home, lab):
    start_https(home, lab)
    publish_greeter(home, "good.test")


def build_go(home, lab):
    """Without cgo, Go has its own resolver. Compilers run as whoever runs the tests, for the sake of their caches."""
    start_https(home, lab)
    subprocess.run(["go", "build", "-o", home.documents / "fetch", home.write("$T/fetch.go", GO)], check=True,
                   env={**os.environ, "PATH": PATH, "CGO_ENABLED": "0"}, umask=0o022)


def build_java(home, lab):
    start_https(home, lab)
    home.write("$RO/Fetch.java", JAVA)
    home.prepare("cd $RO; javac Fetch.java; keytool -importcert -noprompt -file ca.pem -keystore ca -storepass public")


def build_with(home, *compiler):
    subprocess.run([*compiler, "-static", "-o", home.documents / "fetch", SOURCES / "fetch.c"], check=True, umask=0o022)


def build_with_new_musl(home, _):
    """From 1.2.4, musl takes its replies with recvmsg. zig brings such a musl."""
    if not os.access(os.environ.get("STILE_ZIG", ""), os.X_OK):
        pytest.skip("needs a zig in STILE_ZIG; ./dev compat installs it")
    build_with(home, os.environ["STILE_ZIG"], "cc", "-target", f"{os.uname().machine}-linux-musl")


@dataclasses.dataclass
class Client:
    """`script` runs in an empty folder, and prints `says` if it gets through to $HOST."""

    program: str
    script: str
    set_up: object = start_https
    says: str = "hello"
    connects: bool = True
    # Whether it also tries hosts of its maker's.
    calls_home: bool = False


CLIENTS = {
    "curl": Client("curl", "curl -sS --cacert $RO/ca.pem https://$HOST/"),
    "git over https": Client("git", "GIT_SSL_CAINFO=$RO/ca.pem git clone -q https://$HOST/repo.git; cat repo/greeting"),
    "git over ssh": Client("ssh", 'GIT_SSH_COMMAND="ssh -F $RO/ssh_config" git clone -q $HOST:$RO/www/repo.git; '
                                  "cat repo/greeting", start_sshd),
    "npm": Client("npm", "npm install --prefix . --cache cache --cafile $RO/ca.pem --registry https://$HOST "
                         "--fetch-retries 0 greeter; node_modules/.bin/greet", start_registry),
    "node": Client("node", "NODE_EXTRA_CA_CERTS=$RO/ca.pem node -e "
                           "'fetch(process.argv[1]).then(page => page.text()).then(console.log)' https://$HOST/"),
    "c-ares": Client("node", "node -e 'dns.promises.resolve4(process.argv[1]).then(([address]) => "
                             "fetch(`http://${address}`)).then(page => page.text()).then(console.log)' $HOST",
                     lambda *_: None, says="192.0.2."),
    "python": Client("python3", "SSL_CERT_FILE=$RO/ca.pem python3 -c 'import sys, urllib.request; "
                                "print(urllib.request.urlopen(sys.argv[1]).read())' https://$HOST/"),
    "go": Client("go", "SSL_CERT_FILE=$RO/ca.pem $RO/fetch https://$HOST/", build_go),
    "java": Client("javac", "java -Djavax.net.ssl.trustStore=$RO/ca -Djavax.net.ssl.trustStorePassword=public "
                            "-cp $RO Fetch https://$HOST/", build_java),
    "musl": Client("musl-gcc", "$RO/fetch $HOST", lambda home, _: build_with(home, "musl-gcc"), says="200 OK"),
    "new musl": Client("sh", "$RO/fetch $HOST", build_with_new_musl, says="200 OK"),
    "psql": Client("psql", """psql -h $HOST -U server -At -c "select 'hel' || 'lo'" postgres""", start_postgres),
    "chromium": Client("chromium", CHROMIUM, calls_home=True),
    "dig": Client("dig", "dig +short $HOST TXT | grep text; dig +short +tcp $HOST TXT | grep text", lambda *_: None,
                  says="text of", connects=False),
}


@pytest.fixture(name="client", params=CLIENTS)
def client_fixture(request, home, lab):
    client = CLIENTS[request.param]
    need(client.program, "openssl")
    server = client.set_up(home, lab)
    yield client
    if server:
        server.process.terminate()
        server.finish()


def script_for(client, host):
    return f"set -e; HOST={host}; cd $(mktemp -d -p $T)\n{client.script}"


def addresses_reached(lab):
    return {address for address, _ in lab.reached()}


def check_rules(home, lab, client, rules):
    result = home.run(script_for(client, "good.test"), *rules)
    assert result.status == 0 and client.says in result.out, result.err
    assert client.calls_home or "stile:" not in result.err, result.err
    result = home.run(script_for(client, "bad.test"), *rules)
    assert result.status != 0 and client.says not in result.out
    assert ("lookup", "bad.test") in refused_hosts(result) and "bad.test" in result.err


def check_question(control, client, host, choice):
    control.start(script_for(client, host), "--net", "ask", "--retry", "never")
    asked = []
    while control.receive_question():
        asked.append(control.question["host"])
        control.choose(choice if asked[-1] == host else "deny")
    result = control.finish()
    assert (result.status == 0) == (client.says in result.out) == (choice != "deny"), result.err
    assert asked == [host] or client.calls_home and asked.count(host) == 1
    assert all(name[-1].isalpha() for name in asked), "a probe for a route is no connection"


def test_a_client_reaches_an_allowed_host_and_is_refused_another(home, lab, control, client):
    for lacking in (), CONTAINER_LACKS:
        lab.go_without(*lacking)
        check_rules(home, lab, client, allow("good.test"))
        check_rules(home, lab, client, deny("bad.test"))
        check_question(control, client, "good.test", "this-run")
        check_question(control, client, "bad.test", "deny")
    lab.go_without()
    lab.write("resolv.conf", f"nameserver {NAMES4}\nsearch team.corp.test corp.test\noptions ndots:5\n")
    check_rules(home, lab, client, allow("good.test"))
    check_question(control, client, "good.test", "this-run")
    assert addresses_reached(lab) <= {GOOD4, GOOD6} and bool(lab.visits()) == client.connects
    assert "good.test" in lab.looked_up() and not any(name.startswith("bad.test") for name in lab.looked_up())
    # Only the rules stood in the way.
    assert client.says in home.bare(script_for(client, "bad.test")).ok()


def test_the_first_npm_install_teaches_the_policy(home, lab, control):
    need("npm", "openssl")
    start_https(home, lab)
    publish_greeter(home, "other.test")
    home.write("~/.npmrc", f"registry=https://good.test\ncafile={home.documents}/ca.pem\n")
    home.write("package.json", {"dependencies": {"greeter": "1"}})
    install = "rm -rf node_modules package-lock.json; npm install --cache $(mktemp -d -p $T) && node_modules/.bin/greet"
    control.start(install, "--net", "ask", "--task", "install")
    for host in "good.test", "other.test":
        control.answer("host", "always")
        assert (control.question["host"], control.question["port"]) == (host, 443)
    result = control.finish()
    assert result.ok().endswith("hello\n") and not result.denials
    assert "other.test" in json.dumps(settings_of(home))
    control.start(install, "--net", "ask")
    assert control.finish().ok().endswith("hello\n")
    assert addresses_reached(lab) <= {GOOD4, GOOD6, OTHER4, OTHER6} and lab.looked_up() == {"good.test", "other.test"}
