"""Apps on real frameworks. Each is deployed, used, redeployed five times and unloaded, and Metaspace must stay flat."""

from __future__ import annotations

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import unittest
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import published_apps
from browser import Browser

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "tests/e2e"))
from harness import BUILD, Daemon, wait_until  # noqa: E402

WORK = BUILD / "compat/apps"
REDEPLOYS = 5
MB = 1 << 20
# The reference maps of the moment vary by a megabyte, and the JDK generates an accessor at a method's 16th reflective call.
METASPACE_NOISE = 2 * MB


# --- The apps ---------------------------------------------------------------------------------------------------------

def use_boot(user: Browser) -> None:
    user.visit("actuator/health", '"UP"')
    user.visit("/app/notes", "Please sign in", Accept="text/html")
    user.submit({"username": "ann", "password": "secret"}, "Notes of ann")
    user.submit({"text": "<Zoë>"}, "<p>&lt;Zoë&gt;</p>")
    user.submit({"text": " "}, "Bad Request", status=400)
    user.visit("/app/search?part=Zo", '[{"text":"<Zoë>"}]')
    user.visit("/app/actuator/metrics/jvm.classes.loaded", '"measurements"')
    user.listen("/app/socket", "welcome ann")


def use_jersey(user: Browser) -> None:
    user.visit("/app/api/sums", '{"terms":2,"total":5}', body=b"[2, 3]", **{"Content-Type": "application/json"})
    user.visit("/app/api/sums/100", '"total":5050')
    user.visit("/app/api/sums/many", status=404)


def use_wicket(user: Browser) -> None:
    user.visit("", "Welcome, stranger")
    user.submit({"guest": "<Zoë>"}, "Welcome, &lt;Zoë&gt;")


def use_faces(user: Browser) -> None:
    user.visit("home.xhtml", "Welcome, stranger")
    user.submit({"form:name": "<Zoë>", "form:send": ""}, "Welcome, &lt;Zo")
    user.visit("/app/badge", "<Zoë>")


def use_spring_5(user: Browser) -> None:
    user.visit("home", "Welcome, stranger", "by FORWARD from /app/home")
    user.submit({"name": "<Zoë>"}, "Welcome, &lt;Zoë&gt;")


def use_h2_console(user: Browser) -> None:
    user.visit("", "H2 Console")
    session = re.findall(r"jsessionid=\w+", user.page)[0]
    login = {"driver": "org.h2.Driver", "url": "jdbc:h2:mem:trial", "user": "sa", "password": ""}
    user.visit(f"login.do?{session}", "tables.do", body=urlencode(login).encode())
    user.visit(f"query.do?{session}", "<td>5050</td>", body=urlencode({"sql": "select sum(x) from system_range(1, 100)"}).encode())
    user.visit(f"logout.do?{session}")


def use_database(user: Browser) -> None:
    for pool in ("bundled", "configured"):
        user.visit(f"/app/?pool={pool}&guest=Zo%C3%AB", f"Zoë through {pool}")


@contextmanager
def postgresql() -> Iterator[dict[str, Any]]:
    """A server of its own on loopback. When the app has gone, so must its connections."""
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"))
    owner = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        def run(program: str, *arguments: str) -> str:
            return subprocess.run([programs / program, *arguments], cwd=folder, user=owner, check=True, text=True,
                                  stdout=subprocess.PIPE).stdout

        shutil.chown(folder, owner or os.geteuid())
        run("initdb", "-D", "data", "-U", "insula", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        run("pg_ctl", "-D", "data", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k {folder}", "start")
        try:
            url = f"jdbc:postgresql://127.0.0.1:{port}/postgres"
            pool = {"url": url, "username": "insula", "dataSource.ApplicationName": "configured"}
            yield {"vm": {"heap": "1g", "options": [f"-Dvisits.url={url}"]}, "apps": {"app": {"jndi": {"jdbc/configured": pool}}}}
            count = "select count(*) from pg_stat_activity where application_name in ('bundled', 'configured')"
            wait_until(lambda: run("psql", "-h", folder, "-p", str(port), "-U", "insula", "-tAc", count, "postgres") == "0\n",
                       "the pools' connections are closed")
        finally:
            run("pg_ctl", "-D", "data", "-m", "immediate", "stop")


def built(project: str, *options: str) -> Callable[[Path], Path]:
    def build(folder: Path) -> Path:
        shutil.copytree(HERE / "apps", folder, dirs_exist_ok=True)
        subprocess.run(["mvn", "--quiet", "--batch-mode", *options, "package"], cwd=folder / project, check=True)
        return folder / project / "target/app.war"

    return build


@dataclass
class App:
    make_war: Callable[[Path], Path]
    use: Callable[[Browser], None]
    surroundings: Callable[[], AbstractContextManager[dict[str, Any]]] = lambda: nullcontext({"vm": {"heap": "1g"}})
    name: str = "app"


APPS = {
    "jersey": App(built("jersey"), use_jersey),
    "wicket": App(built("wicket"), use_wicket),
    "faces": App(built("faces"), use_faces),
    "spring-5": App(built("spring-5"), use_spring_5),
    "h2-console": App(built("h2-console"), use_h2_console),
    "postgresql": App(built("postgresql"), use_database, postgresql),
    "spring-boot-3": App(built("boot", "-Dboot.version=3.5.7", "-Dserver.scope=provided"), use_boot),
    # This one leaves its embedded Tomcat in WEB-INF/lib, as many do.
    "spring-boot-4": App(built("boot", "-Dboot.version=4.0.0", "-Dserver.scope=compile"), use_boot),
    "openrefine": App(published_apps.openrefine, published_apps.use_openrefine, published_apps.workspace, "ROOT"),
    "hawtio": App(published_apps.hawtio, published_apps.use_hawtio, published_apps.hawtio_properties),
    "gatekeeper": App(published_apps.gatekeeper, published_apps.use_gatekeeper, published_apps.gatekeeper_libraries),
    "tomcat-examples": App(published_apps.examples, published_apps.use_examples, published_apps.examples_user),
}


# --- The trial --------------------------------------------------------------------------------------------------------

def settled_metaspace(daemon: Daemon) -> float:
    wait_until(lambda: daemon.metric("insula_unloads_pending") == 0
               and sum(len(app["versions"]) for app in daemon.admin("GET", "/apps").json()["apps"]) <= 1, "old versions are unloaded")
    daemon.admin("POST", "/gc")
    return daemon.metric('jvm_memory_pool_used_bytes{pool="Metaspace"}')


def cycle(daemon: Daemon, app: App, war: bytes) -> str:
    seconds, levels = [], []
    for _ in range(1 + REDEPLOYS):
        began = time.monotonic()
        daemon.deploy(app.name, war)
        seconds.append(time.monotonic() - began)
        app.use(Browser(daemon.port, "/" if app.name == "ROOT" else f"/{app.name}/"))
        levels.append(settled_metaspace(daemon))
    daemon.admin("DELETE", f"/apps/{app.name}")
    rest = settled_metaspace(daemon)
    report = (f"deployed in {seconds[0]:.1f} s, again in {min(seconds[1:]):.1f} s; Metaspace "
              f"{' '.join(f'{level / MB:.1f}' for level in levels)} MB, then {rest / MB:.1f}")
    if levels[-1] > levels[1] + METASPACE_NOISE:
        raise AssertionError(f"Metaspace grows: {report}")
    if pinned := re.findall(r".*did not unload by itself.*(?:\n  .*)*", daemon.log()):
        raise AssertionError(f"{pinned[0]}\n  {report}")
    if complaint := re.findall(r"(?m)^SEVERE.*", daemon.app_log(app.name)):
        raise AssertionError(f"{complaint[0]}\n  {report}")
    return report


def keep_logs(daemon: Daemon, folder: Path) -> None:
    for log in filter(Path.is_file, daemon.home.rglob("*log")):
        shutil.copy(log, folder)


def try_app(name: str) -> tuple[int, int]:
    """Prints the outcome, and returns how many cases passed and failed. The logs are kept beside the app."""
    app, folder, owner = APPS[name], WORK / name, unittest.TestCase()
    folder.mkdir(parents=True, exist_ok=True)
    war = app.make_war(folder).read_bytes()
    try:
        with app.surroundings() as config:
            daemon = Daemon(owner, **config)
            owner.addCleanup(keep_logs, daemon, folder)
            print(f"{name}: {cycle(daemon.start(), app, war)}", flush=True)
        return 1, 0
    except (AssertionError, OSError) as failure:
        print(f"{name} failed: {failure}\n  see {folder / 'log'}", flush=True)
        return 0, 1
    finally:
        owner.doCleanups()
