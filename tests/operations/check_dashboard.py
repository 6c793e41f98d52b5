"""The dashboard in headless Chromium. Leaves build/dashboard.png, from which docs/dashboard.png is copied."""

import base64
import threading
import time
import unittest
from urllib.parse import quote

from harness import BUILD, probe_war, wait_until
from mistakes import Host
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

MARKUP = '<img src=x onerror="document.title=1"><b id=injected>'
DROP = """
const [name, base64] = arguments, dataTransfer = new DataTransfer();
dataTransfer.items.add(new File([Uint8Array.from(atob(base64), c => c.charCodeAt(0))], name));
document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
"""


class Dashboard(unittest.TestCase):
    def setUp(self):
        limits = {"heap": "16m", "metaspace": "2m", "cpu": 0.5, "threads": 50}
        self.daemon = Host(self, app_defaults={"limits": limits})
        self.daemon.remove("neighbour")
        options = webdriver.ChromeOptions()
        for flag in ("--headless", "--no-sandbox", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
                     "--disable-background-networking", "--disable-component-update", "--no-proxy-server",
                     "--window-size=1440,1480", f"--user-data-dir={self.daemon.home}/browser"):
            options.add_argument(flag)
        self.browser = webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options)
        self.addCleanup(self.browser.quit)

    def open(self):
        self.browser.get(self.daemon.admin_url.replace("://", f"://me:{self.daemon.token}@"))

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def see(self, selector, text):
        script = "return document.querySelector(arguments[0])?.innerText ?? ''"
        wait_until(lambda: text in self.browser.execute_script(script, selector), f"{selector} shows {text}")

    def drop(self, name, bundle):
        self.browser.execute_script(DROP, name, base64.b64encode(bundle).decode())
        self.find("#deploy [name=confirm]").click()

    def confirm(self, action):
        self.find(f"[data-action={action}]").click()
        self.browser.switch_to.alert.accept()

    def test_the_life_of_an_app(self):
        self.open()
        self.see("#empty", "No apps yet")
        for version, label in enumerate(("one", "two"), 1):
            self.drop("shop.war", probe_war(label))
            self.see("#app-facts", f"version {version} serving")
        self.drop("shop.war", probe_war("bad", {f"../{MARKUP}": b""}))
        self.see("#deploy-failure", "<b id=injected>")
        self.find("#deploy [name=cancel]").click()

        self.daemon.get(f"/shop/say?text={quote(MARKUP)}")
        self.see("#log", MARKUP)
        self.assertEqual(self.browser.find_elements(By.ID, "injected"), [])
        self.find("[data-tab=classes]").click()
        self.see("#loaders", "WEB-INF/classes")
        self.find("#which input").send_keys("jakarta.servlet.Servlet\n")
        self.see("#origin", "through container")
        self.find("[data-tab=threads]").click()
        self.see("#threads", "shop-v2-worker")

        self.confirm("rollback")
        self.see("#app-facts", "version 1 serving")
        self.assertEqual(self.daemon.get("/shop/label").text, "one")
        self.confirm("undeploy")
        self.see("#summary", "0 of 0 apps")

        fetched = self.browser.execute_script("return performance.getEntriesByType('resource').map(each => each.name)")
        self.assertEqual([url for url in fetched if f"127.0.0.1:{self.daemon.admin_port}/" not in url], [])
        self.assertEqual([entry for entry in self.browser.get_log("browser") if entry["source"] != "network"], [])
        self.daemon.kill()
        self.see("#offline", "does not answer")

    def test_a_page_of_an_app_cannot_use_the_password(self):
        undeploy = f"{self.daemon.admin_url}/manager/text/undeploy?path=/shop"
        page = f'<img src="{undeploy}" onerror="document.title=`tried`">'
        self.daemon.deploy("shop", probe_war("one", {"page.html": page.encode()}))
        self.open()
        self.see("#summary", "1 of 1 apps")
        self.browser.get(f"http://127.0.0.1:{self.daemon.port}/shop/page.html")
        wait_until(lambda: self.browser.title == "tried", "the page has made its request")
        self.assertEqual(self.daemon.get("/shop/label").text, "one")

    def test_the_app_in_trouble_comes_first(self):
        for name in ("blog", "catalog", "wiki"):
            self.daemon.deploy(name, (BUILD / "examples/hello.war").read_bytes())
        self.daemon.deploy("shop", probe_war("one"))
        self.daemon.add("reports")
        for step in ("ballast", "sharedSubclasses"):
            self.daemon.call("reports", f"Leaks.{step}")
        self.daemon.remove("reports")
        done = threading.Event()

        def visit():
            while not done.wait(0.03):
                pages = ["/blog/greeting", "/catalog/preview?text=*a*", "/shop/habit/xml"]
                for page in pages + ["/shop/habit"] * (time.time() % 10 < 7):
                    self.daemon.get(page)

        visitor = threading.Thread(target=visit)
        visitor.start()
        self.addCleanup(visitor.join)
        self.addCleanup(done.set)
        self.open()
        self.see("#apps tbody tr", "failing requests")
        self.see("#apps tbody tr", "of 16 MiB")
        self.see("#leaks", "the static field shared.Library.CACHE")
        self.assertIn("shared.Library.CACHE", self.daemon.run("leaks", "--server", self.daemon.admin_url).stdout)
        self.assertEqual(self.daemon.admin("GET", "/manager/text/findleaks").text, "/reports\n")
        self.find("#apps tbody tr a").click()
        self.see("#app-name", "shop")
        points = "return Object.values(Chart.instances).map(c => c.data.datasets[0].data.filter(p => p.y > 0).length)"
        wait_until(lambda: time.sleep(1) or self.daemon.admin("POST", "/gc") and
                   min(self.browser.execute_script(points)) >= 12, "every plot has a line")
        self.browser.save_screenshot(str(BUILD / "dashboard.png"))
