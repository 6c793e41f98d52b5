"""Which copy of a class or a resource an app gets."""

from pathlib import Path
from urllib.parse import quote

from harness import wait_until
from site_app import SharedDaemon, built_entries, pack, site_war

NOTE = "lib/a note+1%.txt"


def mark(text, name="lib/Mark"):
    """The entry of a copy of lib.Mark that is called `name` and says `text`."""
    data = built_entries()["WEB-INF/classes/lib/Mark.class"]
    for old, new in ((b"original", text.encode()), (b"lib/Mark", name.encode())):
        data = data.replace(len(old).to_bytes(2, "big") + old, len(new).to_bytes(2, "big") + new)
    return {name + ".class": data}


def library(text, more=()):
    manifest = f"Manifest-Version: 1.0\nMulti-Release: true\nImplementation-Version: {text}\n"
    return pack({"META-INF/MANIFEST.MF": manifest.encode(), NOTE: text.encode(), **mark(text),
                 **mark(text, "other/Mark"), **dict(more)})


class ClassLoading(SharedDaemon):
    @classmethod
    def setUpClass(cls):
        daemon = cls.make_daemon(apps={"parent": {"delegation": "parent-first"},
                                       "mixed": {"parent_first_packages": ["lib"]}})
        (daemon.home / "lib").mkdir()
        (daemon.home / "lib/shared.jar").write_bytes(library("shared"))
        daemon.start()
        extras = {**mark("impostor", "javax/xml/XMLConstants"), **mark("impostor", "jakarta/servlet/http/Cookie"),
                  **mark("impostor", "java/own/Mark"), **mark("own", "jakarta/annotation/Extra"), "bad/Mark.class": b"x",
                  **mark("base", "mr/Mark"), "META-INF/versions/17/mr/Mark.class": mark("17", "mr/Mark")["mr/Mark.class"]}
        cls.war = site_war({"WEB-INF/lib/own.jar": library("own", extras), "WEB-INF/classes/" + NOTE: b"classes"})
        for name in ("child", "parent", "mixed"):
            daemon.deploy(name, cls.war)

    def ask(self, app, question, name=""):
        return self.daemon.get(f"/{app}/loader/{question}?name={quote(name)}").text

    def test_delegation_decides_for_classes_and_resources(self):
        for app, expected in {"child": ["own", "own", "classes", "classes own shared"],
                              "parent": ["shared", "shared", "shared", "shared classes own"],
                              "mixed": ["shared", "own", "shared", "shared classes own"]}.items():
            self.assertEqual([self.ask(app, "new", "lib.Mark"), self.ask(app, "new", "other.Mark"),
                              self.ask(app, "stream", NOTE), self.ask(app, "all", NOTE)], expected)

    def test_the_jdk_and_the_apis_cannot_be_replaced(self):
        self.assertEqual(self.ask("child", "is-own", "javax.xml.XMLConstants"), "false")
        self.assertEqual(self.ask("child", "is-own", "jakarta.servlet.http.Cookie"), "false")
        self.assertEqual(self.ask("child", "is-own", "java.own.Mark"), "SecurityException")
        self.assertEqual(self.ask("child", "new", "jakarta.annotation.Extra"), "own")

    def test_the_engine_is_hidden(self):
        self.assertEqual(self.ask("child", "is-own", "insula.servlet.WebApp"), "ClassNotFoundException")

    def test_manifests_and_bad_classes(self):
        self.assertEqual(self.ask("child", "version", "lib.Mark"), "own")
        self.assertEqual(self.ask("child", "new", "mr.Mark"), "17")
        self.assertEqual(self.ask("child", "new", "bad.Mark"), "ClassFormatError")
        self.assertEqual(self.ask("child", "parallel"), "true")

    def test_other_bytes_under_the_same_names_are_other_classes(self):
        # The jars agree in name, size and entries, and the third is the first again.
        for app, text in (("left", "AAAA"), ("right", "BBBB"), ("third", "AAAA"), ("left", "BBBB"), ("right", "CCCC")):
            self.daemon.deploy(app, site_war({"WEB-INF/lib/same.jar": library(text)}))
            self.assertEqual([self.ask(app, "new", "lib.Mark"), self.ask(app, "version", "lib.Mark"),
                              self.ask(app, "stream", NOTE), self.ask(app, "is-own", "lib.Mark")], [text] * 3 + ["true"])
        self.assertEqual([self.ask(app, "new", "other.Mark") for app in ("left", "right", "third")],
                         ["BBBB", "CCCC", "AAAA"])

    def test_a_class_that_is_written_after_the_start_is_found(self):
        (name, data), = mark("late", "late/Mark").items()
        self.assertEqual(self.ask("mixed", "new", "late.Mark"), "ClassNotFoundException")
        file = Path(self.ask("mixed", "folder"), "WEB-INF/classes", name)
        file.parent.mkdir()
        file.write_bytes(data)
        self.assertEqual(self.ask("mixed", "new", "late.Mark"), "late")

    def test_the_resources_of_jars_lie_under_the_apps_own_files(self):
        def jar(text, *names):
            return pack({"META-INF/resources/web/" + name: text for name in names})

        war = site_war({"web/a.txt": b"own", "WEB-INF/lib/1.jar": jar(b"first", "a.txt", "b.txt"),
                        "WEB-INF/lib/2.jar": jar(b"second", "a.txt", "b.txt", "more/index.html")})
        for app in ("one", "two"):
            self.daemon.deploy(app, war)
        self.ask("one", "append", "/web/b.txt")
        for app, b in (("one", "first+"), ("two", "first")):
            self.assertEqual([self.daemon.get(f"/{app}/web/{name}").text for name in ("a.txt", "b.txt", "more/index.html")],
                             ["own", b, "second"])
            self.assertEqual(self.ask(app, "paths", "/web"), "[/web/a.txt, /web/b.txt, /web/more/]")
        for app, unpacked in (("one", 2), ("two", 0)):
            self.daemon.admin("DELETE", f"/apps/{app}")
            self.assertEqual(len(list(self.daemon.home.glob("data/work/shared-*"))), unpacked)

    def test_an_undeployed_app_holds_no_file(self):
        def open_jars():
            return sum(link.resolve().name.startswith("library-")
                       for link in Path(f"/proc/{self.daemon.process.pid}/fd").iterdir())

        def held():
            return open_jars(), self.daemon.metric("insula_shared_jar_bytes")

        before = held()
        self.daemon.deploy("twin", self.war)
        self.assertEqual(held(), before)
        self.daemon.deploy("brief", site_war({"WEB-INF/lib/own.jar": library("brief")}))
        self.ask("brief", "all", NOTE)
        self.assertEqual(held(), (before[0] + 1, before[1] + len(library("brief"))))
        self.daemon.admin("DELETE", "/apps/brief")
        wait_until(lambda: held() == before, "its jar is closed")
