"""Other people's applications, as Debian or Maven Central has them. None of their files is changed."""

from __future__ import annotations

import json
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from browser import Browser

SHARE = Path("/usr/share")
Config = dict[str, Any]


def zipped(web_app: Path, folder: Path) -> Path:
    """The WAR of an app that is installed unpacked. A link becomes the file that it leads to."""
    with tempfile.TemporaryDirectory() as copy:
        shutil.copytree(web_app, copy, dirs_exist_ok=True)
        return Path(shutil.make_archive(str(folder / "app"), "zip", copy))


# --- OpenRefine -------------------------------------------------------------------------------------------------------

def openrefine(folder: Path) -> Path:
    return zipped(SHARE / "openrefine/webapp", folder)


@contextmanager
def workspace() -> Iterator[Config]:
    """The parameters are those that its own launcher supplies. A workspace takes one process at a time."""
    with tempfile.TemporaryDirectory() as folder:
        yield {"vm": {"heap": "1g"},
               "apps": {"ROOT": {"servlet_parameters": {"refine": {"refine.data": folder, "refine.autosave": 5}},
                                "redeploy": {"strategy": "restart"}}}}


def use_openrefine(user: Browser) -> None:
    def command(name: str, *expected: str, **fields: str) -> None:
        user.visit(f"/command/core/{name}{'&' if '?' in name else '?'}csrf_token={token}", *expected,
                   body=urlencode(fields).encode())

    user.visit("", "<title>OpenRefine")
    user.visit("/index-bundle.js", "Refine.")
    user.visit("/command/core/get-csrf-token")
    token = json.loads(user.page)["token"]
    upload = ('--e\r\nContent-Disposition: form-data; name="project-file"; filename="guests.csv"\r\n\r\n'
              "name,visits\nZoë,2\nann,3\n\r\n--e--\r\n")
    user.visit(f"/command/core/create-project-from-upload?csrf_token={token}", body=upload.encode(),
               **{"Content-Type": "multipart/form-data; boundary=e"})
    project = re.findall(r"project=\d+", user.address)[0]
    command(f"text-transform?{project}", '"code":"ok"', columnName="name", expression="grel:value.toUppercase()",
            onError="keep-original", repeat="false", repeatCount="0", engine='{"facets":[]}')
    command(f"export-rows/guests.tsv?{project}", "ZOË\t2\nANN\t3", format="tsv", engine='{"facets":[]}')


# --- Hawtio -----------------------------------------------------------------------------------------------------------

def hawtio(folder: Path) -> Path:
    subprocess.run(["mvn", "--quiet", "--batch-mode", "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy",
                    "-Dartifact=io.hawt:hawtio-war:4.2.0:war", "-Dmdep.stripVersion", f"-DoutputDirectory={folder}"],
                   cwd=folder, check=True)
    return folder / "hawtio-war.war"


@contextmanager
def hawtio_properties() -> Iterator[Config]:
    """Its login is JAAS's, which has no users here."""
    yield {"apps": {"app": {"properties": {"hawtio.authenticationEnabled": "false", "hawtio.disableProxy": "true"}}}}


def use_hawtio(user: Browser) -> None:
    user.visit("", "<title>Hawtio")
    user.visit("/app/jmx/tree", "<title>Hawtio")  # a route of the page's script
    user.visit("/app/jolokia/list", '"type=Threading"')
    user.visit("/app/jolokia/read/java.lang:type=*", '"HeapMemoryUsage"', '"ThreadCount"')
    wish = {"type": "exec", "mbean": "java.lang:type=Threading", "operation": "dumpAllThreads(boolean,boolean)",
            "arguments": [False, False]}
    user.visit("/app/jolokia/", '"stackTrace"', body=json.dumps(wish).encode(), **{"Content-Type": "application/json"})


# --- JetS3t's Gatekeeper ----------------------------------------------------------------------------------------------

def gatekeeper(_: Path) -> Path:
    return max(SHARE.glob("jets3t/servlets/gatekeeper/*.war"))


@contextmanager
def gatekeeper_libraries() -> Iterator[Config]:
    """Debian leaves them out of the WAR, for the server's own folder of jars."""
    with tempfile.TemporaryDirectory() as folder:
        for name in ("commons-codec", "commons-httpclient", "commons-logging", "log4j-1.2"):
            shutil.copy(SHARE / f"java/{name}.jar", folder)
        yield {"shared_lib": folder}


def use_gatekeeper(user: Browser) -> None:
    """Signing an address involves no other server."""
    user.visit("GatekeeperServlet", "is running")
    wish = {"request|0|signatureType": "put", "request|0|objectKey": "notes.txt"}
    user.visit("GatekeeperServlet", "signedUrl", "notes.txt?AWSAccessKeyId", "Signature", body=urlencode(wish).encode())


# --- Tomcat's examples ------------------------------------------------------------------------------------------------

def examples(folder: Path) -> Path:
    return zipped(SHARE / "tomcat10-examples/examples", folder)


@contextmanager
def examples_user() -> Iterator[Config]:
    hashed = subprocess.run(["openssl", "passwd", "-6", "secret"], check=True, text=True, stdout=subprocess.PIPE).stdout
    yield {"apps": {"app": {"users": {"ann": {"password_hash": hashed.strip(), "roles": ["tomcat"]}},
                            "redeploy": {"drain_time": "1s"}}}}


def use_examples(user: Browser) -> None:
    user.visit("/app/servlets/servlet/RequestParamExample", "Zoë", body=urlencode({"firstname": "Zoë"}).encode())
    user.visit("/app/servlets/nonblocking/bytecounter", "Total bytes written = [100000]", body=bytes(100_000))
    user.visit("/app/async/async1", "Completed async request")
    user.visit("/app/jsp/jsp2/el/functions.jsp?foo=abc", "cba")
    user.visit("/app/jsp/jsp2/tagfiles/products.jsp", "Hand-held Color PDA")
    user.visit("/app/jsp/tagplugin/foreach.jsp", "One")
    user.visit("/app/jsp/security/protected/absent.html", "Login Page")  # index.jsp there imports a class of Catalina's
    user.submit({"j_username": "ann", "j_password": "secret"}, status=404)
    user.listen("/app/websocket/chat", "has joined")
