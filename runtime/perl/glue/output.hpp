#pragma once

#include "runtime/perl/glue/perl_api.hpp"

namespace percuda::perl {

// What a kernel prints. A handle's own Perl code could die through C++ frames or change the arguments. So
// text for a tied handle, or for a layer such as :encoding, waits for the call's end, and so does all text
// after it. In a transaction all text waits. It needs no destructor.
class Output {
 public:
  // `warns` is whether what goes to STDERR may be from `warn`.
  void connect(percuda_call& call, bool is_transaction, bool warns);
  // Whether some text has gone out, or will whatever happens.
  bool has_printed() const { return has_printed_ && !is_transaction_; }
  // Why only perl can print what a transaction has printed, or null.
  const char* fault() const { return objection_; }
  // The same, or why the text should wait no longer for the call's end.
  const char* objection() const;
  // Prints what has waited, which may die. A transaction that has failed prints nothing.
  void finish(pTHX_ bool has_succeeded) const;

 private:
  static void print(void* context, percuda_channel channel, percuda_text text);
  void hold_back(pTHX_ GV* handle, std::string_view text);
  void look_at(pTHX_ GV* handle, percuda_channel channel);

  AV* waiting_ = nullptr;  // Pairs of a handle and its text.
  std::size_t waiting_bytes_ = 0;
  // Since when text has waited that perl would have shown at once.
  std::optional<std::chrono::steady_clock::time_point> awaited_since_;
  const char* objection_ = nullptr;
  bool is_transaction_ = false;
  bool warns_ = false;
  bool has_printed_ = false;
};

}  // namespace percuda::perl
