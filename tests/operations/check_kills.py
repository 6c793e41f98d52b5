"""kill -9 at random moments of 200 deploys, rollbacks and undeploys of three apps at once."""

import http.client
import random
import time
import unittest
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from harness import Daemon, probe_war

KILLS = 200
APPS = ("a", "b", "c")
PARTS = 20


def bundle(label):
    return probe_war(label, {f"part{n}.txt": label.encode() * 2000 for n in range(PARTS)})


class Kills(unittest.TestCase):
    def serving(self, daemon, name):
        """The label of the app's version, having checked that all its files are that version's; None if it has none."""
        reply = daemon.get(f"/{name}/label")
        if reply.status == 404:
            return None
        self.assertEqual(reply.status, 200, daemon.log())
        for n in range(PARTS):
            self.assertTrue(daemon.get(f"/{name}/part{n}.txt").body == reply.body * 2000)
        return reply.text

    def test_every_app_runs_its_old_version_or_its_new_one(self):
        daemon = Daemon(self, bundles={"history": KILLS}).start()
        chance, outcomes = random.Random(1), Counter()
        histories = {name: [] for name in APPS}

        def plan(name, label):
            """A call, and the app's history if it takes effect."""
            history, draw = histories[name], chance.random()
            if draw < 0.1 and len(history) > 1:
                return ("POST", f"/apps/{name}/rollback"), history[:-1]
            if draw > 0.95 and history:
                return ("DELETE", f"/apps/{name}"), []
            return ("PUT", f"/apps/{name}", bundle(label)), [*history, label]

        def is_acknowledged(call):
            try:
                self.assertLess(daemon.admin(*call).status, 300)
                return True
            except (OSError, http.client.HTTPException):
                return False

        window = 0.05  # follows the time that the changes take, so that about a third of them finish
        for kill in range(KILLS):
            plans = {name: plan(name, f"{name}{kill}") for name in APPS}
            with ThreadPoolExecutor() as pool:
                calls = {name: pool.submit(is_acknowledged, call) for name, (call, _) in plans.items()}
                time.sleep(chance.uniform(0, window))
                daemon.kill()
            daemon.start()
            for name, (_, changed) in plans.items():
                old, new = (history[-1] if history else None for history in (histories[name], changed))
                acknowledged, found = calls[name].result(), self.serving(daemon, name)
                self.assertIn(found, [new] if acknowledged else [old, new], f"kill {kill}")
                if found == new:
                    histories[name] = changed
                outcomes["acknowledged" if acknowledged else "new, unacknowledged" if found == new else "old"] += 1
                window *= 0.96 if acknowledged else 1.02
        print(dict(outcomes))
        self.assertGreater(min(outcomes["acknowledged"], outcomes["old"]), KILLS / 4)
