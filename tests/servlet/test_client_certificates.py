"""Client certificates: what the TLS port asks for, what apps see of them, and CLIENT-CERT login."""

import socket
import ssl
import subprocess
import unittest

from harness import PATIENCE, Daemon, request
from test_login import with_login

TLS = {"certificate": "server.pem", "client_authorities": "authority.pem"}
ANN = "CN=Ann, O=Shop, C=US"
USERS = {ANN: {"roles": "staff"}, "cn=bob,o=shop,c=us": {"roles": "other"},
         r"emailAddress=zoe@shop.example,CN=Zo\C3\AB": {"roles": "staff"}, "=nobody": {"roles": "staff"}}


class ClientCertificates(unittest.TestCase):
    def setUp(self):
        self.daemon = Daemon(self)
        self.issue("server", "/CN=server", None, "-addext", "subjectAltName=IP:127.0.0.1")
        self.issue("root", "/CN=Root", None)
        self.issue("authority", "/CN=Authority", "root")
        self.issue("ann", "/C=US/O=Shop/CN=Ann", "authority")

    def issue(self, name, subject, issuer, *more):
        """NAME.pem gets the certificate and its key."""
        signing = ["-CA", f"{issuer}.pem"] if issuer else []
        made = subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                               "-utf8", "-subj", subject, "-keyout", "-", *signing, *more],
                              cwd=self.daemon.home, check=True, capture_output=True)
        (self.daemon.home / f"{name}.pem").write_bytes(made.stdout)
        return name

    def start(self, **config):
        self.daemon.configure(**{"tls": TLS, "app_defaults": {"users": USERS}, **config})
        self.daemon.start().deploy("site", with_login("CLIENT-CERT"))

    def client(self, name, version=ssl.TLSVersion.TLSv1_3):
        context = ssl.create_default_context(cafile=self.daemon.home / "server.pem")
        context.maximum_version = version
        context.set_ciphers("ECDHE-ECDSA-AES128-GCM-SHA256")
        if name:
            context.load_cert_chain(self.daemon.home / f"{name}.pem")
        return context

    def get(self, path, *client):
        return request(self.daemon.port, "GET", "/site" + path, tls=self.client(*client))

    def echo(self, path, *client):
        reply = self.get(path, *client)
        self.assertEqual(reply.status, 200, reply.text)
        return dict(line.split("=", 1) for line in reply.text.splitlines())

    def test_the_subject_names_the_user_however_it_is_spelled(self):
        self.start()
        self.assertEqual(self.echo("/echo/staff", "ann")["user"], ANN + " CLIENT_CERT true")
        for subject, status in (("/CN=Zoë/emailAddress=zoe@shop.example", 200), ("/C=US/O=Shop/CN=Bob", 403),
                                ("/C=US/O=Other/CN=Ann", 401), ("/CN=Ann, O=Shop, C=US", 401), ("/CN=<b>", 401)):
            reply = self.get("/echo/staff", self.issue("someone", subject, "authority"))
            self.assertEqual((reply.status, "<b>" in reply.text), (status, False), subject)
        self.assertEqual(self.get("/echo/staff", None).status, 401)
        self.assertIn("the user =nobody cannot log in", self.daemon.log())

    def test_a_user_without_a_hash_has_no_password(self):
        self.start()
        self.assertEqual(self.get("/do/login/cn=bob,o=shop,c=us?v=", None).status, 500)

    def test_apps_see_the_handshake(self):
        self.start()
        seen = self.echo("/echo", "ann", ssl.TLSVersion.TLSv1_2)
        self.assertEqual([seen[name] for name in ("chain", "request.secure_protocol", "request.cipher_suite", "request.key_size")],
                         [f"[{ANN}, CN=Authority]", "TLSv1.2", "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256", "128"])
        seen = self.echo("/echo", None)
        self.assertEqual((seen["request.secure_protocol"], seen.get("chain")), ("TLSv1.3", None))

    def test_a_client_that_offers_to_resume_still_has_its_chain(self):
        self.start()
        for version in (ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3):
            context, session = self.client("ann", version), None
            for _ in range(2):
                wire = socket.create_connection(("127.0.0.1", self.daemon.port), PATIENCE)
                with context.wrap_socket(wire, server_hostname="127.0.0.1", session=session) as secured:
                    secured.sendall(b"GET /site/echo/staff HTTP/1.0\r\n\r\n")
                    with secured.makefile("rb") as answer:
                        self.assertIn(f"chain=[{ANN}, CN=Authority]".encode(), answer.read())
                    session = secured.session

    def test_a_certificate_from_another_issuer_or_for_another_use_ends_the_handshake(self):
        self.start()
        for issuer, *more in ((None,), ("root",), ("authority", "-addext", "extendedKeyUsage=serverAuth")):
            self.assertRaises(OSError, self.get, "/echo", self.issue("other", "/C=US/O=Shop/CN=Ann", issuer, *more))

    def test_a_certificate_can_be_required(self):
        self.start(tls={**TLS, "client_certificates": "required"})
        self.assertRaises(OSError, self.get, "/echo", None)
        self.assertEqual(self.get("/echo", "ann").status, 200)

    def test_none_is_asked_for_by_default(self):
        self.start(tls={"certificate": "server.pem"})
        self.assertEqual(self.get("/echo/staff", "ann").status, 401)
        self.assertRegex(self.echo("/echo", "ann")["request.ssl_session_id"], "^[0-9a-f]{64}$")

    def test_a_proxys_certificate_is_not_its_clients(self):
        self.start(http={"trusted_proxies": ["127.0.0.1"]})
        self.assertEqual(self.get("/echo/staff", "ann").status, 401)
        self.assertNotIn("chain", self.echo("/echo", "ann"))

    def test_mistakes_in_the_configuration_are_named(self):
        for config, complaint in (({"tls": {**TLS, "client_authorities": "gone.pem"}}, "gone.pem: No such file"),
                                  ({"tls": {**TLS, "client_authorities": "insula.yaml"}}, "a PEM file of certificates"),
                                  ({"tls": {"certificate": "server.pem", "client_certificates": "required"}},
                                   '"client_authorities" is missing'),
                                  ({"admin": {"tls": TLS}}, "only the apps' port"),
                                  ({"app_defaults": {"users": {"ann": {"roles": "staff"}}}}, '"password_hash" is missing')):
            self.daemon.configure(**config)
            self.assertIn(complaint, self.daemon.run("check-config", "insula.yaml").stderr)
