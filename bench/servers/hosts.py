"""The servers, each on loopback with a folder of its own, behind one interface."""

from __future__ import annotations

import base64
import http.client
import json
import os
import re
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import closing, suppress
from functools import cache
from pathlib import Path

from apps import BUILD, HERE, STATIC_PAGE, App, class_path, compile_java, jars

PATIENCE_SECONDS = 300


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return int(taken.getsockname()[1])


class Host:
    def __init__(self, heap: str = "512m") -> None:
        self.heap, self.token = heap, secrets.token_hex(16)
        self.home = Path(tempfile.mkdtemp(prefix="insula-bench-"))
        self.port, self.admin_port = free_port(), free_port()
        self.process: subprocess.Popen[bytes] | None = None

    def command(self) -> list[str]:
        raise NotImplementedError

    def serve(self, app: App) -> None:
        """Starts the server, with `app` at /app."""
        raise NotImplementedError

    def __enter__(self) -> Host:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        shutil.rmtree(self.home)

    def launch(self, port: int, path: str) -> None:
        """Returns once `path` answers."""
        with (self.home / "log").open("ab") as log:
            self.process = subprocess.Popen(self.command(), cwd=self.home, stdout=log, stderr=log,
                                            env={**os.environ, "INSULA_ADMIN_TOKEN": self.token})
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError):
                self.call(port, "GET", path)
                return
            time.sleep(0.005)
        raise SystemExit((self.home / "log").read_text() + "the server did not start")

    def kill(self) -> None:
        if self.process:
            self.process.kill()
            self.process.wait()

    def call(self, port: int, method: str, path: str, body: bytes | None = None) -> None:
        password = base64.b64encode(f"admin:{self.token}".encode()).decode()
        with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE_SECONDS)) as connection:
            connection.request(method, path, body, {"Authorization": f"Basic {password}"})
            response = connection.getresponse()
            text = response.read()
        if response.status >= 300 or text.startswith(b"FAIL"):
            raise OSError(f"{method} {path}: {response.status} {text!r}")

    def visit(self, name: str, app: App) -> None:
        for page in app.pages:
            self.call(self.port, "GET", f"/{name}{page}")

    def resident_megabytes(self) -> float:
        assert self.process
        return int(re.findall(r"VmRSS:\s+(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())[0]) / 1024


class ManagedHost(Host):
    """One that speaks Tomcat's Manager protocol."""

    def start(self) -> None:
        self.launch(self.admin_port, "/manager/text/serverinfo")

    def deploy(self, name: str, war: bytes) -> None:
        self.call(self.admin_port, "PUT", f"/manager/text/deploy?path=/{name}&update=true", war)

    def collect(self) -> None:
        self.call(self.admin_port, "GET", "/manager/text/findleaks")  # which begins with a full collection

    def serve(self, app: App) -> None:
        self.start()
        self.deploy("app", app.war())


class Insula(ManagedHost):
    def command(self) -> list[str]:
        config = {"listen": f"127.0.0.1:{self.port}", "admin": {"listen": f"127.0.0.1:{self.admin_port}"},
                  "vm": {"heap": self.heap}}
        (self.home / "insula.yaml").write_text(json.dumps(config))
        return [str(BUILD / "bin/insula"), "serve", "--config", "insula.yaml"]


class Tomcat(ManagedHost):
    """Debian's Tomcat 10.1 on HotSpot with G1, without an access log."""

    SHARE = Path("/usr/share/tomcat10")

    def command(self) -> list[str]:
        conf = self.home / "conf"
        shutil.copytree(self.SHARE / "skel/conf", conf, dirs_exist_ok=True)
        for folder in ("temp", "webapps", "conf/Catalina/localhost"):
            (self.home / folder).mkdir(parents=True, exist_ok=True)
        (conf / "Catalina/localhost/manager.xml").write_text(
            '<Context docBase="/usr/share/tomcat10-admin/manager" privileged="true"/>')
        (conf / "users.xml").write_text(
            f'<tomcat-users><user username="admin" password="{self.token}" roles="manager-script"/></tomcat-users>')
        (conf / "server.xml").write_text(f"""<Server port="-1"><Service name="Catalina">
            <Connector address="127.0.0.1" port="{self.port}" maxKeepAliveRequests="-1"/>
            <Connector address="127.0.0.1" port="{self.admin_port}"/>
            <Engine name="Catalina" defaultHost="localhost">
              <Realm className="org.apache.catalina.realm.MemoryRealm" pathname="conf/users.xml"/>
              <Host name="localhost" appBase="webapps" autoDeploy="false"/>
            </Engine></Service></Server>""")
        opened = [f"--add-opens=java.base/java.{package}=ALL-UNNAMED" for package in ("lang", "io", "util.concurrent")]
        return ["java", f"-Xmx{self.heap}", "-XX:+UseG1GC", *opened, f"-Dcatalina.home={self.SHARE}",
                f"-Dcatalina.base={self.home}", f"-Djava.io.tmpdir={self.home}/temp",
                "-cp", class_path((self.SHARE / "bin").glob("*.jar")), "org.apache.catalina.startup.Bootstrap", "start"]


@cache
def peer_class_path(name: str) -> list[Path]:
    libraries = jars(name.lower())
    return [compile_java(name, [HERE / f"peers/{name}Peer.java"], libraries), *libraries]


class EmbeddedHost(Host):
    """One that peers/ starts with the app on its class path, on HotSpot with G1."""

    def command(self) -> list[str]:
        name = type(self).__name__
        return ["java", f"-Xmx{self.heap}", "-XX:+UseG1GC",
                "-cp", class_path([*peer_class_path(name), self.app.classes(), *self.app.libraries()]),
                f"{name}Peer", str(self.port), str(self.home), self.app.servlet, self.app.pattern]

    def serve(self, app: App) -> None:
        self.app = app
        (self.home / "index.html").write_text(STATIC_PAGE)
        self.launch(self.port, "/app" + app.pages[0])


class Jetty(EmbeddedHost):
    pass


class Undertow(EmbeddedHost):
    pass
