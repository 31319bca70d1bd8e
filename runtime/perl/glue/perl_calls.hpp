#pragma once

#include "runtime/heap/embedder.hpp"
#include "runtime/perl/glue/read_data.hpp"
#include "runtime/perl/glue/signals.hpp"

namespace percuda::perl {

// Runs the functions that a kernel leaves to perl, during one call of it.
class PerlCalls final : public runtime::Embedder {
 public:
  PerlCalls(DataReader& data, SignalHandlers& perl_code) : data_(data), perl_code_(perl_code) {}

  void begin_run() override { calls_made_ = 0; }
  std::vector<Argument> call(const Request& request) override;
  std::uint32_t hash_of(std::string_view key) const override;

 private:
  // A call that may have had an effect, and so is not made again by a second run.
  struct Made {
    std::size_t fingerprint;
    std::vector<Argument> results;
  };

  std::vector<Argument> run(pTHX_ const Request& request);
  SV* to_perl(pTHX_ const Argument& value) const;
  Argument from_perl(pTHX_ SV* value, std::string_view function);

  DataReader& data_;
  SignalHandlers& perl_code_;
  std::vector<Made> log_;
  std::size_t calls_made_ = 0;
  std::size_t most_calls_made_ = 0;
};

}  // namespace percuda::perl
