#pragma once

#include "runtime/perl/inplace/step.hpp"

namespace percuda::perl::inplace {

// In a long list of records or rows, each step from a reference to a field would wait for memory, so the
// items ahead are fetched a step at a time.
class Prefetches {
 public:
  struct Walk {
    const SV* record = nullptr;  // That of the present item. It is only compared.
    std::vector<U32> fields;     // The hash codes of the keys that the loop reads in it.
  };

  // For a loop that has reached the item at `index`, of those up to `last`.
  void look_ahead(const Step& step, const Traced<SV**>& items, const Word& index, const Word& last);
  // For a literal key that is being compiled.
  void note_field(const HV* hash, U32 code);

 private:
  std::unordered_map<const OP*, Walk> walks_;
};

}  // namespace percuda::perl::inplace
