"""Two daemons share their sessions through a real Redis, behind a real nginx."""

import functools
import shutil
import socket
import subprocess
import tempfile
import threading
import unittest
from pathlib import Path
from unittest import mock

from harness import ENVIRONMENT, Daemon, wait_until
from site_app import site_war
from visitor import Visitor

PASSWORD = "open sesame"
NGINX = """
daemon off; master_process off; pid nginx.pid; error_log stderr crit;
events {}
http {
  access_log off;
  client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
  upstream insula { server 127.0.0.1:%d; server 127.0.0.1:%d; }
  server { listen 127.0.0.1:%d; location / { proxy_pass http://insula; } }
}
"""


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class SharedSessions(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(prefix="insula-redis-"))
        self.addCleanup(shutil.rmtree, self.folder)
        self.redis_port = self.reserve_port()
        self.start_redis()
        with mock.patch.dict(ENVIRONMENT, REDIS_PASSWORD=PASSWORD):
            self.a = self.start_daemon("${REDIS_PASSWORD}")

    @functools.cached_property
    def b(self):
        return self.start_daemon()

    def reserve_port(self):
        """A socket that is bound but does not listen keeps the system from giving the port to anybody else."""
        holder = socket.socket()
        self.addCleanup(holder.close)
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        return holder.getsockname()[1]

    def serve(self, port, *command):
        process = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        wait_until(lambda: listens(port), f"{command[0]} listens")
        return process

    def start_redis(self):
        self.redis = self.serve(self.redis_port, "redis-server", "--bind", "127.0.0.1", "--port", str(self.redis_port),
                                "--requirepass", PASSWORD, "--appendonly", "yes", "--save", "")
        wait_until(lambda: self.ask_redis("PING") == "PONG", "Redis has loaded its data")

    def ask_redis(self, *command):
        return subprocess.run(["redis-cli", "-h", "127.0.0.1", "-p", str(self.redis_port), "-a", PASSWORD, "-n", "2",
                               *command], capture_output=True, text=True).stdout.strip()

    def start_daemon(self, password=PASSWORD):
        redis = {"address": f"127.0.0.1:{self.redis_port}", "password": password, "database": 2}
        daemon = Daemon(self, app_defaults={"sessions": {"redis": redis}}).start()
        daemon.deploy("site", site_war())
        return daemon

    def test_no_visitor_loses_a_session_when_a_daemon_is_killed(self):
        port = self.reserve_port()
        (self.folder / "nginx.conf").write_text(NGINX % (self.a.port, self.b.port, port))
        self.serve(port, shutil.which("nginx") or "/usr/sbin/nginx", "-e", "stderr", "-p", ".", "-c", "nginx.conf")
        visitors = [Visitor(port).begin() for _ in range(8)]
        rounds = 30
        halfway = threading.Barrier(len(visitors) + 1)

        def shop(visitor):
            for n in range(rounds):
                if n == rounds // 2:
                    halfway.wait(60)
                visitor.visit(f"add?v={n}")

        shoppers = [threading.Thread(target=shop, args=(visitor,)) for visitor in visitors]
        for shopper in shoppers:
            shopper.start()
        halfway.wait(60)
        self.assertGreater(self.a.metric('insula_http_requests_total{app="site",code="200"}'), 0)
        self.a.kill()
        for shopper in shoppers:
            shopper.join()
        for visitor in visitors:  # nginx may repeat the request that was cut off
            self.assertEqual(set(visitor.visit("show")["items"].split()), {str(n) for n in range(rounds)})

    def test_requests_at_once_on_both_keep_each_others_changes(self):
        visitor = Visitor(self.a.port).begin()
        visitor.visit("set?v=doomed")
        release = visitor.hold(self.b)
        visitor.visit("add?v=tea")
        visitor.visit("remove?v=doomed")
        release("late")
        for daemon in (self.a, self.b):
            seen = visitor.visit("show", daemon.port)
            self.assertEqual((seen["items"], seen["names"]), ("tea", "cart late"))

    def test_an_id_that_is_changed_or_ended_on_one_is_so_on_both(self):
        visitor = Visitor(self.a.port).begin()
        visitor.visit("set?v=visits")
        stale = Visitor(self.a.port)
        stale.cookie = visitor.cookie
        visitor.send("/do/session/change", port=self.b.port)
        self.assertEqual(stale.send("/visit/show").status, 401)
        self.assertIn(int(self.ask_redis("TTL", "insula:session:/site:" + visitor.cookie.split("=")[1])), range(1700, 1900))
        release = visitor.hold(self.a)
        visitor.send("/do/session/end", port=self.b.port)
        release("late")
        self.assertEqual((visitor.send("/visit/show").status, self.ask_redis("DBSIZE")), (401, "0"))

    def test_while_redis_is_away_nothing_is_acknowledged_and_nothing_is_lost(self):
        visitor = Visitor(self.a.port).begin()
        visitor.visit("add?v=tea")
        self.redis.terminate()
        self.redis.wait()
        for reply in (visitor.send("/visit/add?v=lost"), Visitor(self.b.port).send("/visit/begin")):
            self.assertEqual((reply.status, reply.headers["Set-Cookie"]), (503, None))
            self.assertIn("Redis, is not available", reply.text)
        self.assertEqual(visitor.send("/digits.txt").status, 200)
        self.assertEqual(self.a.log().count(f"Redis at 127.0.0.1:{self.redis_port} cannot be used"), 1)
        self.start_redis()
        wait_until(lambda: visitor.send("/visit/show").status == 200, "sessions work again")
        self.assertEqual(visitor.visit("show")["items"], "tea")

    def test_a_redirect_is_taken_back_if_its_change_cannot_be_stored(self):
        visitor = Visitor(self.a.port).begin()
        self.ask_redis("CONFIG", "SET", "maxmemory", "1")
        reply = visitor.send("/visit/redirect?v=lost")
        self.assertEqual((reply.status, reply.headers["Location"]), (503, None))
        self.assertIn("OOM", self.a.log())
        wait_until(lambda: self.ask_redis("CONFIG", "SET", "maxmemory", "0") and visitor.send("/visit/show").status == 200,
                   "sessions work again")
        self.assertEqual(visitor.visit("show")["items"], "")

    def test_a_wrong_or_missing_password_is_named(self):
        for password, cause in (("wrong", "WRONGPASS"), ("${UNSET}", "UNSET, which the environment lacks")):
            daemon = self.start_daemon(password)
            self.assertEqual(Visitor(daemon.port).send("/visit/begin").status, 503)
            self.assertIn(cause, daemon.log())
