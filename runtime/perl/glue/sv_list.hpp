#pragma once

#include "runtime/perl/glue/arguments.hpp"

namespace percuda::perl {

// Pointers to SVs that stay put when Perl's stack moves, and that need no destructor.
class SvList {
 public:
  SvList(pTHX_ std::span<SV*> first_items) {
    for (SV* item : first_items) append(aTHX_ item);
  }
  SvList(const SvList&) = delete;
  SvList& operator=(const SvList&) = delete;

  void append(pTHX_ SV* sv) {
    if (size_ == capacity_) grow(aTHX);
    first_[size_++] = sv;
  }
  std::span<SV*> view() { return {first_, size_}; }

 private:
  void grow(pTHX) {
    capacity_ *= 2;
    auto* larger = reinterpret_cast<SV**>(SvPVX(sv_2mortal(newSV(capacity_ * sizeof(SV*)))));
    std::copy_n(first_, size_, larger);
    first_ = larger;
  }

  std::array<SV*, usual_value_count> few_;
  SV** first_ = few_.data();
  std::size_t size_ = 0;
  std::size_t capacity_ = usual_value_count;
};

}  // namespace percuda::perl
