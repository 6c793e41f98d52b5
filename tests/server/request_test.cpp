#include <gmock/gmock.h>

#include <array>
#include <random>

#include "server/admin/admin_token.h"
#include "server/http/gzip.h"
#include "server/http/request_parser.h"
#include "server/http/request_path.h"

namespace insula {
namespace {

// "head|path|body|trailers|what is left", or the status that refuses it. `next_size` cuts the bytes into reads.
std::string parse_request(std::string_view bytes, const std::function<std::size_t()>& next_size) {
  const HttpSettings limits{.max_head_size = kib(1), .max_headers = 8};
  RequestParser parser{limits};
  std::optional<RequestHead> head;
  std::string body;
  std::string_view input = bytes.substr(0, 0);
  try {
    while (!parser.is_finished()) {
      if (input.end() == bytes.end()) return "incomplete";
      input = bytes.substr(input.begin() - bytes.begin(), input.size() + next_size());
      if (!head) head = parser.parse_head(input);
      std::array<char, 3> piece{};
      while (const std::size_t size = head ? parser.parse_body(input, piece) : 0) body.append(piece.data(), size);
    }
  } catch (const BadRequest& bad) {
    return std::to_string(bad.status());
  }
  return head->text + "|" + head->path + "|" + body + "|" + std::string{parser.trailers()} + "|" +
         std::string{input.begin(), bytes.end()};
}

std::string parse_request(std::string_view bytes) {
  return parse_request(bytes, [&] { return bytes.size(); });
}

const std::string chunked_request =
    "\r\nPOST http://example.org:81/a/./b?q HTTP/1.1\r\nHost: ignored\r\nX:   padded \r\nTransfer-Encoding: "
    "chunked\r\n\r\n"
    "3;x=y\r\nabc\r\nA\r\n0123456789\r\n0\r\nSum: 1\r\n\r\nGET";

TEST(RequestParser, GivesOneSpellingHoweverTheBytesArrive) {
  const std::string expected =
      "POST /a/./b?q HTTP/1.1\r\nX: padded\r\nTransfer-Encoding: chunked\r\nHost: example.org:81\r\n"
      "|/a/b|abc0123456789|Sum: 1\r\n|GET";
  EXPECT_EQ(parse_request(chunked_request), expected);
  std::mt19937 random{1};
  for (unsigned longest = 1; longest < 300; ++longest) {
    EXPECT_EQ(parse_request(chunked_request, [&] { return 1 + random() % longest; }), expected) << longest;
  }
}

TEST(RequestParser, DamageIsNeverReadInTwoWays) {
  std::mt19937 random{1};
  for (int round = 0; round < 5000; ++round) {
    std::string bytes = chunked_request;
    bytes[random() % bytes.size()] = static_cast<char>(round % 2 == 0 ? random() : "\r\n :0"[random() % 5]);
    const std::string whole = parse_request(bytes);
    const std::string dripped = parse_request(bytes, [] { return 1; });
    if (whole.find('|') != std::string::npos || dripped.find('|') != std::string::npos) {
      EXPECT_EQ(whole, dripped) << bytes;
    }
  }
}

TEST(RequestParser, RefusesWhatIsMalformedOrAmbiguous) {
  const std::string post = "POST / HTTP/1.1\r\nHost: a\r\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"\x16\x03\x01\x02", "400"},
      {"GET / HTTP/2.0\r\n\r\n", "400"},
      {"GET / HTTP/1.1\r\n\r\n", "400"},
      {"GET / HTTP/1.1\r\nHost: a b\r\n\r\n", "400"},
      {"GET / HTTP/1.1\r\nHost: a:99999\r\n\r\n", "400"},
      {"GET * HTTP/1.1\r\nHost: a\r\n\r\n", "400"},
      {"CONNECT a:1 HTTP/1.1\r\nHost: a\r\n\r\n", "405"},
      {post + "Host: b\r\n\r\n", "400"},
      {post + "Name : value\r\n\r\n", "400"},
      {post + "Content-Length: 1\r\nContent-Length: 2\r\n\r\n", "400"},
      {post + "Content-Length: -1\r\n\r\n", "400"},
      {post + "Content-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n", "400"},
      {post + "Transfer-Encoding: chunked\r\nContent-Length: 1\r\n\r\n", "400"},
      {post + "Transfer-Encoding: gzip\r\n\r\n", "400"},
      {"POST / HTTP/1.0\r\nTransfer-Encoding: chunked\r\n\r\n", "400"},
      {post + "Transfer-Encoding: chunked\r\n\r\nzz\r\n", "400"},
      {post + "Transfer-Encoding: chunked\r\n\r\n1;" + std::string(2000, 'x'), "400"},
      {post + "Expect: miracles\r\n\r\n", "417"},
      {"GET /" + std::string(2000, 'x'), "414"},
      {post + "X: " + std::string(2000, 'x') + "\r\n\r\n", "431"},
      {post + "A:\r\nB:\r\nC:\r\nD:\r\nE:\r\nF:\r\nG:\r\nH:\r\n\r\n", "431"},
  };
  for (const auto& [bytes, status] : cases) EXPECT_EQ(parse_request(bytes), status) << bytes;
}

TEST(CanonicalPath, FollowsTheServletSpecification) {
  const std::vector<std::pair<const char*, const char*>> cases{
      {"/", "/"},
      {"//", "/"},
      {"/;/?q", nullptr},
      {"/a/;", "/a/"},
      {"/a;x=1/b;y", "/a/b"},
      {"/a//b/", "/a/b/"},
      {"/a/b/.", "/a/b"},
      {"/a/b/../", "/a/"},
      {"/a//../b", "/b"},
      {"/a/..", "/"},
      {"/%2541", "/%41"},
      {"/%C3%A9%20+", "/\u00e9 +"},
      {"/a%3Bb", "/a;b"},
      {"/a?%zz/..", "/a"},
      {"/..", nullptr},
      {"/a/../../b", nullptr},
      {"/a%2Fb", nullptr},
      {"/a;%2F/b", nullptr},
      {"/a/%2e%2e/b", nullptr},
      {"/a/..;/b", nullptr},
      {"/a\\b", nullptr},
      {"/a%5Cb", nullptr},
      {"/a%00", nullptr},
      {"/a%", nullptr},
      {"/a%4", nullptr},
      {"/%-1", nullptr},
      {"/%C0%AE", nullptr},
      {"/%E2%82", nullptr},
      {"/a#b", nullptr},
      {"a", nullptr},
  };
  for (const auto& [target, path] : cases) {
    if (path == nullptr) {
      EXPECT_THROW(canonical_path(target), BadRequest) << target;
    } else {
      EXPECT_EQ(canonical_path(target), path) << target;
    }
  }
}

TEST(AdminToken, ComesAsABearerTokenOrABasicPassword) {
  for (const char* good : {"Bearer s:cret", "bearer  s:cret", "Basic YW55OnM6Y3JldA==", "Basic OnM6Y3JldA=="}) {
    EXPECT_TRUE(carries_token(good, "s:cret")) << good;
  }
  for (const char* bad : {"", "Bearer", "Bearer s:cre", "Bearer s:crets", "s:cret", "Basic s:cret", "Basic czpjcmV0"}) {
    EXPECT_FALSE(carries_token(bad, "s:cret")) << bad;
  }
}

TEST(Gzip, ACacheKeepsTheBodiesThatWereUsedLast) {
  GzipCache cache{kib(25)};
  std::string compressed;
  for (const char letter : std::string{"abacab"}) {
    const auto result =
        cache.get(std::string(10'000, letter), [&] { return std::string(1, (compressed += letter).back()); });
    EXPECT_EQ(*result, std::string(1, letter));
  }
  EXPECT_EQ(compressed, "abcb");
}

TEST(Gzip, OnlyABodyInOnePieceComesFromTheCache) {
  GzipCache cache;
  cache.get("body", [] { return "cached"; });
  EXPECT_EQ(GzipStream(4, &cache).compress("body", false), "cached");
  EXPECT_EQ(GzipStream(std::nullopt, &cache).compress("body", true), "cached");
  EXPECT_NE(GzipStream(5, &cache).compress("body", true), "cached");
  GzipStream in_pieces{std::nullopt, &cache};
  EXPECT_NE(in_pieces.compress("body", false), "cached");
  EXPECT_NE(in_pieces.compress("body", true), "cached");
}

}  // namespace
}  // namespace insula
