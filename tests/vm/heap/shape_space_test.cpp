#include "model/shape_space.h"

#include <gtest/gtest.h>
#include <sys/mman.h>

#include <algorithm>
#include <random>

#include "model/address_space.h"

namespace insula::vm {
namespace {

std::size_t resident_shape_pages() {
  std::vector<unsigned char> pages(64 * MiB / page_size);
  EXPECT_EQ(mincore(reinterpret_cast<void*>(address_space::shapes), pages.size() * page_size, pages.data()), 0);
  return std::ranges::count_if(pages, [](unsigned char state) { return (state & 1) != 0; });
}

TEST(ShapeSpace, GivesBackEveryPageThatNoShapeLiesOnAndNoOther) {
  ShapeSpace space;
  std::mt19937 random{1};
  std::vector<std::span<std::byte>> shapes;
  const auto holds = [](std::span<std::byte> shape, int value) {
    return std::ranges::all_of(shape, [&](std::byte one) { return one == static_cast<std::byte>(value); });
  };
  for (const std::size_t kept : {300, 700, 10, 0}) {
    while (shapes.size() < 1000) {
      const std::size_t size = 32 * (1 + random() % (random() % 8 == 0 ? 400 : 12));
      const std::span<std::byte> shape = shapes.emplace_back(space.take(size), size);
      ASSERT_TRUE(holds(shape, 0));
      std::ranges::fill(shape, std::byte{7});
    }
    std::ranges::shuffle(shapes, random);
    for (; shapes.size() > kept; shapes.pop_back()) space.give_back(shapes.back());
    space.release_empty_pages();
    for (const std::span<std::byte> shape : shapes) ASSERT_TRUE(holds(shape, 7));
  }
  EXPECT_EQ(resident_shape_pages(), 0U);
}

}  // namespace
}  // namespace insula::vm
