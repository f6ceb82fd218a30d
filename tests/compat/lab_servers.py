"""Real servers on the lab's hosts good.test and bad.test: HTTPS with a test CA, sshd and PostgreSQL."""

import functools
import http.server
import select
import shutil
import socket
import ssl

import pytest

from harness import as_argv
from netlab import BAD4, BAD6, GOOD4, GOOD6, HAS_IPV6, OTHER4, OTHER6
from processes import happens
from toolbox import PATH, TOOLS

ADDRESSES = (GOOD4, BAD4, OTHER4, *((GOOD6, BAD6, OTHER6) if HAS_IPV6 else ()))
SERVER_PATH = f"{TOOLS}/servers/bin:{PATH}:/usr/sbin" if TOOLS else f"{PATH}:/usr/sbin"

MAKE_CERTIFICATES = """
    cd $RO; new="openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
    $new -subj /CN=authority -keyout ca.key -out ca.pem -addext keyUsage=keyCertSign
    $new -subj /CN=server -keyout server.key -out server.pem -CA ca.pem -CAkey ca.key \\
        -addext basicConstraints=CA:FALSE -addext subjectAltName=DNS:good.test,DNS:bad.test,DNS:other.test
"""
MAKE_REPOSITORY = """
    cd $RO; git init -q work; echo hello > work/greeting; git -C work add .; git -C work commit -qm first
    git clone -q --bare work www/repo.git; git -C www/repo.git update-server-info
"""
# sshd wants an account with a shell, and PostgreSQL one that is not root's. Here the user is `server` to both.
AS_SERVER = """
    echo "server:*:1000:1000::$HOME:/bin/sh" > $T/passwd-$$; mount --bind $T/passwd-$$ /etc/passwd
    exec unshare --map-user=1000 --map-group=1000 "$@"
"""


def find_server(program):
    return shutil.which(program, path=SERVER_PATH) or pytest.skip(f"needs {program}; ./dev compat installs it")


def as_server(home, *argv):
    if home.bare("unshare -rm true").status:
        pytest.skip("needs user namespaces")
    return as_argv(["unshare", "-rm", "sh", "-ec", AS_SERVER, "sh", *argv])


def serve_everywhere(lab, port, serve):
    for address in ADDRESSES:
        lab.serve_tcp(address, port, serve)


class QuietFiles(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


def start_https(home, lab):
    """Serves $RO/www, with a page and repo.git. Clients trust $RO/ca.pem."""
    def serve(connection, visit):
        with context.wrap_socket(connection, server_side=True) as secured:
            handler(secured, visit.client, None)

    home.write("$RO/www/index.html", "hello\n")
    home.prepare(MAKE_CERTIFICATES + MAKE_REPOSITORY)
    handler = functools.partial(QuietFiles, directory=home.documents / "www")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(home.documents / "server.pem", home.documents / "server.key")
    serve_everywhere(lab, 443, serve)


def start_sshd(home, lab):
    """Serves $RO/www/repo.git to `ssh -F $RO/ssh_config`."""
    def serve(connection, _):
        home.spawn(argv, remote=True, stdin=connection, stdout=connection).finish()

    folder = home.documents
    argv = as_server(home, find_server("sshd"), "-i", "-e", "-f", folder / "sshd_config")
    home.write("$RO/sshd_config", f"HostKey {folder}/host\nAuthorizedKeysFile {folder}/user.pub\nStrictModes no\n")
    home.write("$RO/ssh_config", f"User server\nIdentityFile {folder}/user\nUserKnownHostsFile {folder}/known\n"
                                 "BatchMode yes\n")
    home.prepare(MAKE_REPOSITORY + """
        for key in host user; do ssh-keygen -q -t ed25519 -N '' -f $key; done
        echo "*.test $(cat host.pub)" > known""")
    serve_everywhere(lab, 22, serve)


def start_postgres(home, lab):
    """The lab takes each connection, so that it is on record, and passes it on to the server's local socket."""
    def serve(connection, _):
        with socket.socket(socket.AF_UNIX) as server:
            server.connect(str(home.tmp / ".s.PGSQL.5432"))
            other = {connection: server, server: connection}
            while data := (ready := select.select(other, [], [])[0][0]).recv(65536):
                other[ready].sendall(data)

    home.bare(as_server(home, find_server("initdb"), "--no-sync", "--auth=trust", home.tmp / "data")).ok()
    job = home.spawn(as_server(home, find_server("postgres"), "-D", home.tmp / "data", "-k", home.tmp, "-h", ""))
    assert happens(lambda: home.bare([find_server("pg_isready"), "-h", home.tmp]).status == 0)
    serve_everywhere(lab, 5432, serve)
    return job
