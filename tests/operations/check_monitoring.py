"""Debian's Prometheus scrapes a redeploy with the configuration of packaging/, and every query there finds data."""

import json
import re
import shutil
import subprocess
import unittest
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlencode

import yaml
from harness import Daemon, free_port, probe_war, request, wait_until

PACKAGING = Path(__file__).resolve().parents[2] / "packaging"
LIMITS = {"heap": "64m", "metaspace": "32m", "threads": 50, "cpu": 1}


def alert_measures():
    """What each rule compares with its threshold."""
    groups = yaml.safe_load((PACKAGING / "prometheus/alerts.yml").read_text())["groups"]
    return [re.fullmatch(r"(?s)(.*) [<>] [\d.]+\s*", rule["expr"])[1] for group in groups for rule in group["rules"]]


def panel_queries():
    panels = json.loads((PACKAGING / "grafana/insula.json").read_text())["panels"]
    return [re.sub(r"\$(instance|app)", ".+", target["expr"]).replace("$__rate_interval", "1m")
            for panel in panels for target in panel.get("targets", [])]


class Monitoring(unittest.TestCase):
    def start_prometheus(self, daemon):
        config = (PACKAGING / "prometheus/prometheus.yml").read_text()
        (daemon.home / "prometheus.yml").write_text(config.replace("15s", "1s").replace("8081", str(daemon.admin_port)))
        shutil.copy(PACKAGING / "prometheus/alerts.yml", daemon.home)
        subprocess.run(["promtool", "check", "config", "prometheus.yml"], cwd=daemon.home, check=True)
        self.port = free_port()
        server = subprocess.Popen(["prometheus", "--config.file=prometheus.yml", "--storage.tsdb.path=tsdb",
                                   f"--web.listen-address=127.0.0.1:{self.port}", "--log.level=warn"], cwd=daemon.home)
        self.addCleanup(server.wait)
        self.addCleanup(server.terminate)
        wait_until(lambda: self.values("up") == [1], "Prometheus scrapes")

    def values(self, query):
        with suppress(ConnectionError):
            reply = request(self.port, "GET", "/api/v1/query?" + urlencode({"query": query}))
            self.assertIn(reply.status, (200, 503), reply.text)
            if reply.status == 200:
                return [float(each["value"][1]) for each in reply.json()["data"]["result"] if each["value"][1] != "NaN"]
        return []

    def test_the_rules_and_the_dashboard_find_their_data(self):
        daemon = Daemon(self, apps={"shop": {"limits": LIMITS}}).start()
        self.start_prometheus(daemon)
        for label in ("one", "two", "three"):
            daemon.deploy("shop", probe_war(label))
            daemon.admin("PUT", "/apps/shop", b"no zip")
            self.assertEqual([daemon.get(f"/shop/{page}").status for page in ("label", "habit")], [200, 500])
            daemon.admin("POST", "/gc")
            pauses = daemon.metric("insula_gc_pause_seconds_count")
            wait_until(lambda: sum(self.values("insula_gc_pause_seconds_count")) >= pauses, "that is scraped")

        queries = alert_measures() + panel_queries()
        self.assertGreater(len(queries), 30)
        self.assertEqual([query for query in queries if not self.values(query)], [])
        wait_until(lambda: self.values('ALERTS{alertname="InsulaDeployFailed", alertstate="firing"}'), "an alert fires")
        lint = subprocess.run(["promtool", "check", "metrics"], input=daemon.admin("GET", "/metrics").body)
        self.assertEqual(lint.returncode, 0)

    def test_the_packaged_configurations_are_valid(self):
        daemon = Daemon(self)
        manifests = [each for file in (PACKAGING / "kubernetes").iterdir() for each in yaml.safe_load_all(file.read_text())]
        (config_map,) = (each for each in manifests if each["kind"] == "ConfigMap")
        (daemon.home / "pod.yaml").write_text(config_map["data"]["insula.yaml"])
        for file in ("pod.yaml", PACKAGING / "deb/insula.yaml"):
            result = daemon.run("check-config", file)
            self.assertEqual(result.returncode, 0, result.stderr)
