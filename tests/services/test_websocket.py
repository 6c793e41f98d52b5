"""Jakarta WebSocket, as a client sees it."""

import http.client
import random
import zlib

from extras_app import ExtrasTest, built_entries, extras_war, for_javax, pack

CONTINUATION, TEXT, BINARY, CLOSE, PING, PONG = 0, 1, 2, 8, 9, 10
COMPRESSED = 0x40
KEY = "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n"
# A client of the app "chat", whose handler of streams fails at one message.
TALK = b"""<%@ page import="jakarta.websocket.*, java.io.*, java.util.concurrent.*" %><%
  BlockingQueue<String> heard = new LinkedBlockingQueue<>();
  Session socket = ContainerProvider.getWebSocketContainer().connectToServer(new Endpoint() {
    public void onOpen(Session opened, EndpointConfig config) {
      opened.addMessageHandler(Reader.class, message -> {
        String text = new java.util.Scanner(message).next();
        if (text.equals("7-7")) throw new IllegalStateException();
        heard.add(text);
      });
    }
  }, ClientEndpointConfig.Builder.create().build(), java.net.URI.create("ws://127.0.0.1:" + request.getLocalPort() + "/chat/halves"));
  for (int count = 0; count < 299; count++) out.println(heard.poll(30, TimeUnit.SECONDS).toString());
  for (int count = 0; count < 2; count++) socket.close(new CloseReason(CloseReason.CloseCodes.GOING_AWAY, "bye"));
%>closed twice <%= application.getAttribute("jakarta.websocket.server.ServerContainer") != null %>"""


def deflated(data):
    packer = zlib.compressobj(wbits=-15)
    return (packer.compress(data) + packer.flush(zlib.Z_SYNC_FLUSH))[:-4]


class Client:
    def __init__(self, test, path, fields=KEY):
        self.wire = test.daemon.connect(test.daemon.port)
        self.wire.sendall(f"GET {path} HTTP/1.1\r\nHost: test\r\nConnection: keep-alive, Upgrade\r\nUpgrade: websocket\r\n"
                          f"Sec-WebSocket-Version: 13\r\n{fields}\r\n".encode())
        self.incoming = self.wire.makefile("rb")
        test.addCleanup(self.incoming.close)
        self.status = int(self.incoming.readline().split()[1])
        self.headers = http.client.parse_headers(self.incoming)

    def send(self, kind, data, final=True):
        size = len(data)
        length = bytes([0x80 | size]) if size < 126 else b"\xff" + size.to_bytes(8, "big")
        self.wire.sendall(bytes([final << 7 | kind]) + length + bytes(4) + data)

    def receive(self):
        first, size = self.incoming.read(2)
        if size >= 126:
            size = int.from_bytes(self.incoming.read(2 if size == 126 else 8), "big")
        return first & 0x7F, self.incoming.read(size)

    def close_code(self):
        kind, data = self.receive()
        return (kind, int.from_bytes(data[:2], "big"), self.incoming.read())


class WebSocket(ExtrasTest):
    @classmethod
    def setUpClass(cls):
        cls.start_daemon(app_defaults={"redeploy": {"drain_time": "100ms"}}).deploy("chat", extras_war())

    def join(self, room, app="chat"):
        client = Client(self, f"/{app}/room/{room}")
        self.assertEqual(client.receive(), (TEXT, b"hello " + room.encode()))
        return client

    def test_the_handshake(self):
        client = Client(self, "/chat/room/caf%C3%A9?q={|}", KEY + "Sec-WebSocket-Protocol: other, chat\r\n")
        self.assertEqual((client.status, client.headers["Sec-WebSocket-Protocol"]), (101, "chat"))
        self.assertEqual(client.receive(), (TEXT, "hello café".encode()))
        self.assertEqual(Client(self, "/chat/room/a", "").status, 400)
        self.assertEqual(Client(self, "/chat/nowhere").status, 404)

    def test_the_app_may_configure_what_the_scan_has_found(self):
        client = Client(self, "/chat/badge?a=b%26c", KEY + "X-Badge: 7\r\n")
        self.assertEqual(client.receive(), (TEXT, b"[7] ws://test:80/chat/badge?a=b%26c"))

    def test_a_frame_that_cannot_be_is_refused_by_its_header(self):
        for header, code in ((b"\x82\xff" + (1 << 40).to_bytes(8, "big"), 1009), (b"\x82\xff" + b"\xff" * 8, 1009),
                             (b"\x81\x01a", 1002)):
            client = self.join("header")
            client.wire.sendall(header)
            self.assertEqual(client.close_code(), (CLOSE, code, b""))

    def test_messages_in_pieces_and_a_close(self):
        client = self.join("pieces")
        client.send(TEXT, b"in ", final=False)
        client.send(PING, b"?")
        client.send(CONTINUATION, b"two")
        self.assertEqual([client.receive(), client.receive()], [(PONG, b"?"), (TEXT, b"IN TWO")])
        data = random.Random(1).randbytes(1 << 20)
        client.send(BINARY, data)
        self.assertEqual(client.receive(), (BINARY, data))
        client.send(CLOSE, (1000).to_bytes(2, "big"))
        self.assertEqual(client.close_code(), (CLOSE, 1000, b""))
        self.await_log("pieces closed with 1000")

    def test_the_path_parameters_are_the_templates_alone(self):
        self.assertEqual(Client(self, "/chat/streamed/x?a=1&b=2").receive(), (TEXT, b"{a=x} {a=[x], b=[2]}"))

    def test_a_converted_app_may_upgrade_as_on_tomcat(self):
        self.daemon.deploy("old", pack({name: for_javax(data) for name, data in built_entries().items()
                                        if "/Upgrader" in name or "/Streamed" in name}))
        self.assertEqual(Client(self, "/old/upgrade?b=1").receive(), (TEXT, b"{a=given} {a=[given], b=[1]}"))

    def test_a_stream_handler_gets_each_message_once_and_whole(self):
        client, chance = Client(self, "/chat/streamed/x"), random.Random(1)
        client.receive()
        messages = [(chance.choice([TEXT, BINARY]), [b"%d" % at * chance.randrange(3) for _ in range(chance.randint(1, 3))])
                    for at in range(300)]
        for kind, pieces in messages:
            for at, piece in enumerate(pieces):
                client.send(CONTINUATION if at else kind, piece, final=at == len(pieces) - 1)
        for kind, pieces in messages:
            self.assertEqual(client.receive(), (kind, b"".join(pieces)))

    def test_a_message_that_fails_leaves_nothing_for_the_next(self):
        client = Client(self, "/chat/picky")
        for start in (b"!", b"a"):
            client.send(TEXT, start, final=False)
            client.send(CONTINUATION, b"b")
        client.send(TEXT, b"end")
        self.assertEqual(client.receive(), (TEXT, b"ab"))

    def test_bad_messages_end_the_connection_with_their_code(self):
        for kind, data, code in ((TEXT, b"\xff", 1007), (3, b"", 1002), (BINARY, bytes((1 << 20) + 1), 1009)):
            client = self.join("bad")
            client.send(kind, data)
            self.assertEqual(client.close_code(), (CLOSE, code, b""))

    def test_an_endpoint_that_throws_as_it_opens_hears_no_message(self):
        self.assertEqual(Client(self, "/chat/room/locked").close_code(), (CLOSE, 1011, b""))
        self.await_log("locked closed with 1011")

    def test_an_endpoint_may_lower_or_raise_its_limit(self):
        for path, kind, limit in (("room/narrow", TEXT, 5), ("room/wide", TEXT, 5 << 20), ("badge", BINARY, 5 << 20)):
            for flag, pack in ((0, bytes), (COMPRESSED, deflated)):
                client = self.compressing(path="/chat/" + path)
                client.send(kind | flag, pack(b"a" * limit))
                self.assertEqual(client.receive()[0] & ~COMPRESSED, TEXT)
                if flag or limit == 5:
                    client.send(kind | flag, pack(b"a" * (limit + 1)))
                else:
                    client.wire.sendall(bytes([0x80 | kind, 0xFF]) + (limit + 1).to_bytes(8, "big"))
                self.assertEqual(client.close_code(), (CLOSE, 1009, b""))

    def test_text_is_measured_in_characters(self):
        client = self.compressing(path="/chat/room/narrow")
        client.wire.sendall(b"\x81\x8aMASK" + bytes(a ^ b for a, b in zip("ééééé".encode(), b"MASK" * 3)))
        self.assertEqual(client.receive(), (TEXT, "ÉÉÉÉÉ".encode()))

    def compressing(self, offers="permessage-deflate; client_max_window_bits", path="/chat/room/zip"):
        client = Client(self, path, f"{KEY}Sec-WebSocket-Extensions: {offers}\r\n")
        client.receive()
        return client

    def test_compression_is_agreed_only_on_terms_that_can_be_kept(self):
        terms = "permessage-deflate; server_no_context_takeover; client_no_context_takeover"
        small = "permessage-deflate; server_max_window_bits=9"
        for offers, agreed in ((small, None), (f"{small}, permessage-deflate", terms), ("other", None)):
            for path in ("/chat/room/zip", "/chat/badge"):
                self.assertEqual(self.compressing(offers, path).headers["Sec-WebSocket-Extensions"], agreed)

    def test_compressed_messages_in_random_pieces(self):
        client, chance = self.compressing(), random.Random(1)
        for _ in range(50):
            data = chance.randbytes(chance.randrange(300)) * chance.choice([0, 1, 1, 500])
            packed = deflated(data)
            cut = chance.randrange(len(packed) + 1)
            client.send(BINARY | COMPRESSED, packed[:cut], final=False)
            client.send(PING, b"")
            client.send(CONTINUATION, packed[cut:])
            self.assertEqual(client.receive(), (PONG, b""))
            kind, echo = client.receive()
            self.assertEqual(zlib.decompressobj(-15).decompress(echo + b"\0\0\xff\xff") if kind & COMPRESSED else echo, data)
            self.assertLessEqual(len(echo), min(len(data), 3000))
        client.send(TEXT, b"plain")
        self.assertEqual(client.receive(), (TEXT, b"PLAIN"))

    def test_bad_compressed_messages_end_the_connection(self):
        for client, data, code in ((self.compressing(), deflated(bytes(64 << 20)), 1009), (self.compressing(), b"\xff", 1007),
                                   (self.join("unagreed"), deflated(b"a"), 1002)):
            client.send(TEXT | COMPRESSED, data)
            self.assertEqual(client.close_code(), (CLOSE, code, b""))

    def test_a_client_that_vanishes_is_reported(self):
        client = self.join("vanishing")
        client.incoming.close()
        client.wire.close()
        self.await_log("vanishing closed with 1006")

    def test_an_app_can_be_a_client(self):
        self.daemon.deploy("first", extras_war())
        self.assertEqual(self.daemon.get("/first/call").text, "hello caller true")
        self.assert_unloads("first")
        self.assertNotIn("tyrus", self.daemon.app_log("first"))  # none of its threads had to be stopped
        self.assertEqual(self.daemon.get("/chat/call").text, "hello caller true")

    def test_an_app_may_name_the_api_in_pages_alone(self):
        for name, entries in (("paged", {"talk.jsp": TALK}), ("older", {"talk.jsp": TALK.replace(b"jakarta", b"javax")}),
                              ("jarred", {"WEB-INF/lib/a.jar": pack({"META-INF/resources/talk.jsp": TALK})})):
            self.daemon.deploy(name, pack({"index.html": b"", **entries}))
            self.assertEqual(self.daemon.get(f"/{name}/talk.jsp").text.split(),
                             [*(f"{at}-{at}" for at in range(300) if at != 7), "closed", "twice", "true"])

    def test_the_end_of_the_drain_time_says_going_away(self):
        self.daemon.deploy("brief", extras_war())
        client = self.join("last", "brief")
        self.assert_unloads("brief")
        self.assertEqual(client.close_code(), (CLOSE, 1001, b""))
        self.await_log("last closed with 1001")
