#pragma once

#include <vector>

#include "runtime/api/handles.hpp"

namespace percuda::api {

// The lists of one call, each in the form that the kernel takes: nested for a plain kernel, and for a grid
// kernel a rectangle, if it is one of numbers.
class ListArguments {
 public:
  ListArguments() = default;  // For a hand-written kernel, which takes lists as a grid kernel does.
  explicit ListArguments(const runtime::Runner& runner)
      : for_plain_kernel_(runner.is_plain()), keeps_text_(runner.reads_strings()) {}

  runtime::Argument add(percuda_list& list, bool written);
  // Throws Code::Alias if a row that a grid kernel writes is in two places, since each place gets a copy.
  void check_unshared() const;
  // After a run: gives the lists that were converted what the kernel wrote.
  void deliver();

 private:
  struct Conversion {
    percuda_list* handle;
    runtime::ListPtr items;
    runtime::UntypedArrayPtr rectangle;  // Null for a list that is no rectangle.
    bool written = false;
  };

  Conversion& conversion_of(percuda_list& list);

  bool for_plain_kernel_ = false;
  bool keeps_text_ = false;
  std::vector<Conversion> conversions_;
};

}  // namespace percuda::api
