#pragma once

#include "runtime/perl/glue/perl_api.hpp"

namespace percuda::perl {

// What a call's data may bring that a kernel must be compiled for.
struct Guests {
  std::vector<CV*> subs;  // The data keeps them alive.
  std::vector<std::string> classes;

  bool operator==(const Guests&) const = default;

  // Gives its number, or nothing if there are too many.
  std::optional<std::size_t> add(CV* code) { return place_in(subs, code); }
  bool add(std::string_view class_name) { return place_in(classes, class_name).has_value(); }

 private:
  template <class Item, class Given>
  static std::optional<std::size_t> place_in(std::vector<Item>& items, Given item) {
    constexpr std::size_t most = 32;
    const auto place = static_cast<std::size_t>(std::find(items.begin(), items.end(), item) - items.begin());
    if (place == most) return std::nullopt;
    if (place == items.size()) items.emplace_back(item);
    return place;
  }
};

}  // namespace percuda::perl
