"""The user of the apps that are tried."""

from __future__ import annotations

import re
import socket
import urllib.error
import urllib.request
from html import unescape
from http.cookiejar import CookieJar
from urllib.parse import urlencode, urljoin


class Browser:
    """Keeps cookies, follows redirects, and takes addresses relative to the page that it shows."""

    def __init__(self, port: int, path: str) -> None:
        self.port, self.address, self.page, self.cookies = port, f"http://127.0.0.1:{port}{path}", "", CookieJar()
        self.opener = urllib.request.build_opener(urllib.request.ProxyHandler({}),
                                                  urllib.request.HTTPCookieProcessor(self.cookies))

    def visit(self, address: str, *expected: str, body: bytes | None = None, status: int = 200, **headers: str) -> None:
        request = urllib.request.Request(urljoin(self.address, address), body, headers)
        try:
            response = self.opener.open(request, timeout=300)
        except urllib.error.HTTPError as error:
            response = error
        with response:
            self.address, self.page = response.url, response.read().decode()
        if response.status != status or not all(part in self.page for part in expected):
            raise AssertionError(f"{self.address} should be {status} with {expected}, and is {response.status}: "
                                 f"{self.page[:2000]}")

    def submit(self, fields: dict[str, str], *expected: str, form: str = "", status: int = 200) -> None:
        """Posts the first form whose tag contains `form`, with its hidden fields."""
        def attribute(name: str, tag: str) -> str:
            return unescape("".join(text for _, text in re.findall(rf"""\s{name}=(["'])(.*?)\1""", tag)))

        tag, content = next(each for each in re.findall(r"(?s)(<form.*?>)(.*?)</form>", self.page) if form in each[0])
        hidden = {attribute("name", each): attribute("value", each)
                  for each in re.findall(r'<input[^>]*type="hidden"[^>]*>', content)}
        self.visit(attribute("action", tag), *expected, body=urlencode({**hidden, **fields}).encode(), status=status)

    def listen(self, path: str, expected: str) -> None:
        """Opens a WebSocket, which must say `expected`."""
        cookies = "; ".join(f"{cookie.name}={cookie.value}" for cookie in self.cookies)
        with socket.create_connection(("127.0.0.1", self.port), 300) as wire:
            wire.sendall(f"GET {path} HTTP/1.1\r\nHost: test\r\nCookie: {cookies}\r\nConnection: Upgrade\r\n"
                         f"Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: {'A' * 22}==\r\n\r\n".encode())
            heard = b""
            while expected.encode() not in heard:
                if not (more := wire.recv(4096)):
                    raise AssertionError(f"{path} should say {expected}, and says {heard!r}")
                heard += more
