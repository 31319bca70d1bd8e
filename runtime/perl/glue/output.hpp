#pragma once

#include "runtime/perl/glue/perl_api.hpp"

namespace percuda::perl {

// What a kernel prints. A handle's own Perl code could die through C++ frames or
// change the arguments. So text for a tied handle, or for a layer such as :encoding, waits for the call's
// end, and so does all text after it. It needs no destructor.
class Output {
 public:
  void connect(percuda_call& call);
  bool has_printed() const { return has_printed_; }
  // Prints what has waited, which may die.
  void finish(pTHX) const;

 private:
  static void print(void* context, percuda_channel channel, percuda_text text);

  AV* waiting_ = nullptr;  // Pairs of a handle and its text.
  bool has_printed_ = false;
};

}  // namespace percuda::perl
