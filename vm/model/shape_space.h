#pragma once

#include <map>
#include <span>
#include <vector>

#include "support/reservation.h"

namespace insula::vm {

// The addresses that can be class ids. A freed shape waits for the next of its size, and a page that no shape lies on
// goes back to the operating system. Not safe to use from several threads.
class ShapeSpace : Immovable {
 public:
  ShapeSpace();

  // Zeroed. Null if the space is used up.
  std::byte* take(std::size_t size);
  void give_back(std::span<std::byte> shape);
  // Apart from give_back, so that an app's pages go in a few calls.
  void release_empty_pages();

 private:
  template <class Visit>
  void for_each_page(std::span<std::byte> shape, Visit visit);

  Reservation memory_;
  std::byte* next_;
  std::map<std::size_t, std::vector<std::byte*>> free_;  // by size
  std::vector<std::uint8_t> shapes_on_page_;
  std::vector<std::size_t> emptied_pages_;
};

}  // namespace insula::vm
