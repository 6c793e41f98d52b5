import re
import unittest

from mistakes import Host

VERSIONS = 8


class Fading(unittest.TestCase):
    def host(self, optimized):
        return Host(self, vm={"options": ["-Xbatch", "-XX:+PrintCompilation", f"-XX:CompileOnly={optimized}"]})

    def tiers(self, host, method):
        return re.findall(rf"s (baseline|optimized) {method}:", host.log())

    def test_the_starts_of_many_versions_do_not_add_up_to_hot_shared_code(self):
        host = self.host("shared.Chores")
        for _ in range(VERSIONS):
            host.add("app")
            self.assertEqual(host.call("app", "Routine.start"), "done")
        self.assertEqual(self.tiers(host, "shared.Chores::seldom"), [])
        self.assertEqual(self.tiers(host, "shared.Chores::often"), ["baseline"])

    def test_shared_code_that_each_version_keeps_busy_is_optimized(self):
        host = self.host("shared.Chores")
        for _ in range(VERSIONS):
            host.add("app")
            for _ in range(3):
                self.assertEqual(host.call("app", "Routine.serve"), "done")
        self.assertEqual(self.tiers(host, "shared.Chores::always"), ["baseline", "optimized"])

    def test_an_apps_own_counts_outlast_its_neighbours_redeploys(self):
        host = self.host("Routine::own")
        for _ in range(VERSIONS):
            host.add("app")
            self.assertEqual(host.call("neighbour", "Routine.serve"), "done")
        self.assertEqual(self.tiers(host, "mistakes.Routine::own"), ["baseline", "optimized"])
