#pragma once

#include "runtime/perl/glue/perl_api.hpp"

namespace percuda::perl::inplace {

class Loops {
 public:
  IV& countdown_of(OP* end) { return loops_.try_emplace(end, 1 << 14).first->second; }
  void report(pTHX) {}

 private:
  std::unordered_map<const OP*, IV> loops_;
};

OP* review_loop(pTHX);

}  // namespace percuda::perl::inplace
