#include "jit/code/code_cache.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <list>
#include <random>

namespace insula::vm::jit {
namespace {

TEST(CodeCache, FillsInRelocations) {
  CodeCache cache{1 * MiB};
  MachineCode code{Tier::optimized};
  const Relocation relocations[] = {{CodeOffset{0}, Relocation::Type::stub, 0x3000'0100},
                                    {CodeOffset{4}, Relocation::Type::internal, 6}};
  ASSERT_TRUE(cache.place(code, std::vector<std::uint8_t>(8), relocations));
  std::uint32_t words[2];
  std::memcpy(words, code.begin, sizeof words);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(code.begin) + 4 + words[0], 0x3000'0100U);
  EXPECT_EQ(words[1], reinterpret_cast<std::uintptr_t>(code.begin) + 6);
}

TEST(CodeCache, RefusesWhatDoesNotFitAndLeavesTheOtherTierItsRoom) {
  CodeCache cache{1 * MiB};
  const std::vector<std::uint8_t> most(400 * KiB);
  MachineCode first{Tier::baseline};
  MachineCode second{Tier::baseline};
  MachineCode optimized{Tier::optimized};
  EXPECT_FALSE(cache.is_crowded());
  EXPECT_TRUE(cache.place(first, most, {}));
  EXPECT_TRUE(cache.is_crowded());
  EXPECT_FALSE(cache.place(second, most, {}));
  EXPECT_TRUE(cache.place(optimized, most, {}));
}

TEST(CodeCache, KeepsLiveCodeIntactAndJoinsWhatIsFreed) {
  struct Piece {
    MachineCode code{Tier::baseline};
    std::vector<std::uint8_t> bytes;
  };
  CodeCache cache{1 * MiB};
  std::mt19937 random{1};
  std::list<Piece> pieces;
  const auto check_and_remove = [&](std::list<Piece>::iterator piece) {
    EXPECT_TRUE(std::ranges::equal(piece->bytes, std::span{piece->code.begin, piece->bytes.size()}));
    EXPECT_EQ(&cache.code_at(piece->code.begin + piece->bytes.size()), &piece->code);
    cache.remove(piece->code);
    pieces.erase(piece);
  };

  for (int round = 0; round < 3000; ++round) {
    Piece& piece = pieces.emplace_back();
    piece.bytes.assign(1 + random() % (12 * KiB), 1 + random() % 255);
    while (!cache.place(piece.code, piece.bytes, {})) {
      check_and_remove(std::next(pieces.begin(), random() % (pieces.size() - 1)));
    }
  }
  while (!pieces.empty()) check_and_remove(pieces.begin());

  EXPECT_EQ(cache.usage().usage.used, 0);
  MachineCode whole{Tier::baseline};
  EXPECT_TRUE(cache.place(whole, std::vector<std::uint8_t>(512 * KiB - 1), {}));
}

}  // namespace
}  // namespace insula::vm::jit
