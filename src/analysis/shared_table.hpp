#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

namespace percuda::ir {

// An array whose copies share the pages that neither has changed. A kernel has about as many variables as
// branches, so a plain copy for each branch would take quadratic time.
template <class Item>
class SharedTable {
 public:
  explicit SharedTable(std::size_t size) : pages_(size / page_size + 1, std::make_shared<Page>()) {}

  const Item& operator[](std::size_t index) const { return (*pages_[index / page_size])[index % page_size]; }

  void set(std::size_t index, Item item) {
    std::shared_ptr<Page>& page = pages_[index / page_size];
    if (page.use_count() > 1) page = std::make_shared<Page>(*page);
    (*page)[index % page_size] = std::move(item);
  }

  // Gives each item that differs from the other table's the value `join(own, other)`.
  template <class Join>
  void merge(const SharedTable& other, const Join& join) {
    for (std::size_t page = 0; page < pages_.size(); ++page) {
      if (pages_[page] == other.pages_[page]) continue;
      for (std::size_t index = page * page_size; index < (page + 1) * page_size; ++index) {
        if ((*this)[index] != other[index]) set(index, join((*this)[index], other[index]));
      }
    }
  }

 private:
  static constexpr std::size_t page_size = 32;
  using Page = std::array<Item, page_size>;

  std::vector<std::shared_ptr<Page>> pages_;
};

}  // namespace percuda::ir
