"""The README's two commands, the Dockerfile's steps and the .deb, each in a bare Debian root made by debootstrap.

Needs root, and the ports 8080 and 8081. No Docker engine is used: the Dockerfile's instructions are run with chroot.
The roots are left under build/roots, and share the machine's ccache and Maven repository.
"""

import configparser
import json
import re
import shlex
import shutil
import subprocess
import unittest
from contextlib import contextmanager, suppress
from pathlib import Path

from harness import BUILD, request, wait_until

PROJECT = Path(__file__).resolve().parents[2]
ROOTS = BUILD / "roots"
CACHES = (".cache/ccache", ".m2/repository")
ENVIRONMENT = ["PATH=/usr/sbin:/usr/bin", "HOME=/root", "DEBIAN_FRONTEND=noninteractive"]


class Root:
    def __init__(self, name):
        self.folder, self.user = "/", "0"
        bare, self.path = ROOTS / "bare", ROOTS / name
        if not (bare / "etc/os-release").exists():
            ROOTS.mkdir(exist_ok=True)
            subprocess.run(["debootstrap", "--variant=minbase", "bookworm", bare], check=True, stdout=subprocess.DEVNULL)
        shutil.rmtree(self.path, ignore_errors=True)
        subprocess.run(["cp", "-a", bare, self.path], check=True)
        # What it takes to reach the package mirrors from this network.
        shutil.copy("/etc/hosts", self / "/etc")
        shutil.copytree("/usr/local/share/ca-certificates", self / "/usr/local/share/ca-certificates")

    def __truediv__(self, inside):
        return self.path / str(Path(self.folder, inside)).lstrip("/")

    def command(self, script):
        """Its mounts and processes are in namespaces of their own, and go with it."""
        mounts = [f"mount -t proc proc {self / '/proc'}", f"mount -t devpts -o ptmxmode=666 devpts {self / '/dev/pts'}"]
        for cache in CACHES:
            if (Path.home() / cache).exists():
                mounts.append(f"mount --bind --mkdir {Path.home() / cache} {self / '/root' / cache}")
        enter = ["chroot", f"--userspec={self.user}", str(self.path), "env", "-i", "-C", self.folder, *ENVIRONMENT,
                 "sh", "-c", script]
        return ["unshare", "--mount", "--pid", "--fork", "--kill-child",
                "sh", "-ec", "\n".join([*mounts, shlex.join(enter), "exit"])]  # no exec: changing user would undo --kill-child

    def run(self, script):
        done = subprocess.run(self.command(script), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        if done.returncode != 0:
            raise AssertionError(f"{script}\n{done.stdout[-5000:]}")
        return done.stdout

    @contextmanager
    def running(self, script):
        with subprocess.Popen(self.command(script), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
            try:
                yield process
            finally:
                process.kill()


def status_of(port, path):
    with suppress(ConnectionError):
        return request(port, "GET", path).status
    return None


def build_image(first_root, context):
    """Returns the last stage's root, and the command that it starts with."""
    stages, start = {}, []
    for line in (context / "Dockerfile").read_text().replace("\\\n", "").splitlines():
        instruction, _, argument = line.partition(" ")
        words = argument.split()
        if instruction == "FROM":
            root = stages[words[-1]] = Root("image") if stages else first_root
        elif instruction == "WORKDIR":
            root.folder = argument
            (root / ".").mkdir(parents=True, exist_ok=True)
        elif instruction == "COPY":
            source = stages[words[0].removeprefix("--from=")] / words[1] if len(words) == 3 else f"{context}/{words[0]}"
            subprocess.run(["cp", "-a", source, root / words[-1]], check=True)
        elif instruction == "RUN":
            root.run(argument)
        elif instruction == "USER":
            root.user = argument
        elif instruction in ("ENTRYPOINT", "CMD"):
            start += json.loads(argument)
        elif instruction not in ("", "#", "VOLUME", "EXPOSE"):
            raise AssertionError(f"{instruction} is not run here")
    return root, shlex.join(start)


class Packages(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.clone = ROOTS / "clone"
        shutil.rmtree(cls.clone, ignore_errors=True)
        subprocess.run(["git", "clone", "--quiet", PROJECT, cls.clone], check=True)
        cls.builder = Root("builder")
        cls.builder.folder = "/src"
        subprocess.run(["cp", "-a", cls.clone, cls.builder / "."], check=True)

    def setUp(self):
        wait_until(lambda: status_of(8080, "/") is status_of(8081, "/") is None, "the ports are free")

    def assert_serves_the_example(self, root, start):
        with root.running(start) as daemon:
            wait_until(lambda: daemon.poll() is not None or status_of(8081, "/readyz") == 200, "it is ready")
            self.assertIsNone(daemon.poll(), daemon.poll() and daemon.stdout.read())
            self.assertIn("is serving", root.run("insula deploy /usr/share/insula/hello.war"))
            self.assertIn("Hello, ", request(8080, "GET", "/hello/greeting").text)
            self.assertNotEqual((root / "/var/lib/insula/apps/hello").stat().st_uid, 0)
            return request(8081, "GET", "/metrics").text

    def test_1_dev_run(self):
        with self.builder.running("./dev run") as run:
            output = ""
            while "Ctrl-C stops" not in output:
                line = run.stdout.readline()
                self.assertTrue(line, output[-5000:])
                output += line
            self.assertIn("Hello from Insula", request(8080, "GET", "/hello/").text)

    def test_2_the_dockerfile(self):
        image, start = build_image(self.builder, self.clone)
        for limit_file, mebibytes in (("memory.max", 600), ("memory/memory.limit_in_bytes", 400)):
            file = image / "/sys/fs/cgroup" / limit_file  # an ordinary file here, standing in for the kernel's
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(f"{mebibytes << 20}\n")
            if limit_file == "memory.max" or ":memory:" in Path("/proc/self/cgroup").read_text():
                metrics = self.assert_serves_the_example(image, start)
                heap = float(re.search(r'jvm_memory_max_bytes\{area="heap"\} (\S+)', metrics)[1])
                self.assertAlmostEqual(heap / (1 << 20), mebibytes / 2, delta=mebibytes / 20)
                wait_until(lambda: status_of(8081, "/") is None, "it has gone")

    def test_3_the_deb(self):
        self.builder.run("./dev deb")
        root = Root("deb")
        shutil.copy(self.builder / "build/insula.deb", root / "/tmp")
        root.run("apt-get update && apt-get install --yes --no-install-recommends /tmp/insula.deb")
        unit = configparser.ConfigParser(strict=False, interpolation=None)
        unit.read(root / "/lib/systemd/system/insula.service")
        root.user, root.folder = unit["Service"]["User"], unit["Service"]["WorkingDirectory"]
        self.assert_serves_the_example(root, unit["Service"]["ExecStart"])
        root.user, root.folder = "0", "/"
        root.run("dpkg --purge insula")
        self.assertEqual(((root / "/usr/bin/insula").exists(), (root / "/var/lib/insula/apps").exists()), (False, True))

    def test_4_dev_test(self):
        self.builder.run("./dev test")
