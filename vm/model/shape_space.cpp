#include "model/shape_space.h"

#include <algorithm>
#include <utility>

#include "model/address_space.h"

namespace insula::vm {

ShapeSpace::ShapeSpace()
    : memory_(address_space::shapes, address_space::code - address_space::shapes), next_(memory_.begin()) {}

template <class Visit>
void ShapeSpace::for_each_page(std::span<std::byte> shape, Visit visit) {
  const std::size_t offset = shape.data() - memory_.begin();
  for (std::size_t page = offset / page_size; page * page_size < offset + shape.size(); ++page) visit(page);
}

std::byte* ShapeSpace::take(std::size_t size) {
  std::byte* shape = next_;
  if (std::vector<std::byte*>& free = free_[size]; !free.empty()) {
    shape = free.back();
    free.pop_back();
  } else {
    if (size > static_cast<std::size_t>(memory_.end() - next_)) return nullptr;
    next_ += size;
    shapes_on_page_.resize((next_ - memory_.begin()) / page_size + 1);
  }
  for_each_page({shape, size}, [&](std::size_t page) { ++shapes_on_page_[page]; });
  return shape;
}

void ShapeSpace::give_back(std::span<std::byte> shape) {
  std::ranges::fill(shape, std::byte{});
  free_[shape.size()].push_back(shape.data());
  for_each_page(shape, [&](std::size_t page) {
    if (--shapes_on_page_[page] == 0) emptied_pages_.push_back(page);
  });
}

void ShapeSpace::release_empty_pages() {
  std::vector<std::size_t> pages = std::exchange(emptied_pages_, {});
  std::erase_if(pages, [&](std::size_t page) { return shapes_on_page_[page] != 0; });
  std::ranges::sort(pages);
  for (auto first = pages.begin(); first != pages.end();) {
    auto last = std::adjacent_find(first, pages.end(), [](std::size_t a, std::size_t b) { return b > a + 1; });
    if (last == pages.end()) --last;
    Reservation::release(memory_.begin() + *first * page_size, (*last + 1 - *first) * page_size);
    first = last + 1;
  }
}

}  // namespace insula::vm
