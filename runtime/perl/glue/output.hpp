#pragma once

#include "runtime/perl/glue/perl_api.hpp"

namespace percuda::perl {

// What a kernel prints. No Perl code may run while the kernel does, since it could die through C++ frames or
// change the arguments. So text for a tied handle, or for a layer such as :encoding, waits for the call's
// end, and so does all text after it. It needs no destructor.
class Output {
 public:
  void connect(percuda_call& call);
  // Prints what has waited, which may die.
  void finish(pTHX) const;

 private:
  static void print(void* context, percuda_channel channel, percuda_text text);

  AV* waiting_ = nullptr;  // Mortal pairs of a handle and its text.
};

}  // namespace percuda::perl
