"""A real MIT Kerberos KDC on loopback, with a realm and a krb5.conf of its own."""

import os
import shutil
import subprocess

import pytest

from tests.servers.processes import Process, free_port, listening, missing

REALM = "METAGATE.TEST"


def _program(name):
    return shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin") or missing(f"MIT Kerberos ({name})")


class Kdc:
    """A client needs `environment`, which keeps it from the developer's own settings and tickets."""

    def __init__(self, folder):
        self.folder = folder
        self.port = free_port()
        self.environment = {
            "KRB5_CONFIG": str(self.write_client_settings(folder, self.port)),
            "KRB5_KDC_PROFILE": str(folder / "kdc.conf"),
            "KRB5CCNAME": f"FILE:{folder}/no-tickets",
            "KRB5_CLIENT_KTNAME": f"FILE:{folder}/no-keytab",
        }
        (folder / "kdc.conf").write_text(f"""
[kdcdefaults]
kdc_listen = 127.0.0.1:{self.port}
kdc_tcp_listen = 127.0.0.1:{self.port}
[realms]
{REALM} = {{
  database_name = {folder}/principals
  key_stash_file = {folder}/stash
}}
[logging]
kdc = STDERR
""")
        self._run("kdb5_util", "create", "-s", "-P", "testing")
        self.process = Process(
            [_program("krb5kdc"), "-n"], folder / "kdc.log", env={**os.environ, **self.environment}
        )
        self.process.wait_until(lambda: listening(self.port))

    @staticmethod
    def write_client_settings(folder, port):
        (folder / "krb5.conf").write_text(f"""
[libdefaults]
default_realm = {REALM}
dns_lookup_kdc = false
dns_lookup_realm = false
dns_uri_lookup = false
dns_canonicalize_hostname = false
rdns = false
udp_preference_limit = 1
[realms]
{REALM} = {{
  kdc = 127.0.0.1:{port}
}}
""")
        return folder / "krb5.conf"

    def add_principal(self, name, ticket_seconds=3600):
        """Gives its keytab."""
        keytab = self.folder / f"{name.replace('/', '-')}.keytab"
        self._run("kadmin.local", "add_principal", "-randkey", "-maxlife", f"{ticket_seconds}s", name)
        self._run("kadmin.local", "ktadd", "-k", keytab, name)
        return keytab

    def kinit(self, name, keytab):
        """Gives the name of a new ticket cache."""
        cache = f"FILE:{keytab}.tickets"
        self._run("kinit", "-k", "-t", keytab, "-c", cache, name)
        return cache

    def logins(self, name):
        """How many ticket-granting tickets this principal has been given."""
        issued = f"{name}@{REALM} for krbtgt/"
        return sum("ISSUE" in line and issued in line for line in self.process.output().splitlines())

    def _run(self, program, *arguments):
        command = [_program(program), *arguments]
        result = subprocess.run(
            command, env={**os.environ, **self.environment}, capture_output=True, text=True, timeout=60
        )
        assert result.returncode == 0, result.stderr


@pytest.fixture(scope="session")
def kdc(tmp_path_factory):
    try:
        import gssapi  # noqa: F401
    except ImportError:
        missing("gssapi")
    server = Kdc(tmp_path_factory.mktemp("kdc"))
    yield server
    server.process.kill()
