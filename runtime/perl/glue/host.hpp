#pragma once

// Compiling a sub of the running program, and finding what it names.

#include "runtime/perl/glue/kernel.hpp"
#include "runtime/perl/reader/reading.hpp"

namespace percuda::perl {

// What to compile.
struct KernelSource {
  CV* code = nullptr;  // Null for a kernel that was given as text.
  PAD* pad = nullptr;  // Where its outer variables are, if not in the sub's first pad.
  std::optional<std::string> options;
  // Gives the text, or the tree of a part of `code`. Without it the whole sub is read.
  std::function<reader::Reading()> read;
  Guests guests;
  bool takes_calls = false;  // As in a HostOffer.
};

// A kernel, with all that its compiler asked about the program. It serves any closure that gives the same
// answers.
class Compilation {
 public:
  // Throws a Failure if the compiler does not take the source.
  Compilation(pTHX_ const KernelSource& source);
  ~Compilation();

  // Nothing if the source needs a compilation of its own. `is_new` says that nothing has run since this one,
  // so constants still have their values. It may throw a Failure.
  std::optional<Binding> bind(pTHX_ const KernelSource& source, bool is_new) const;

  struct Question;

 private:
  std::shared_ptr<percuda_kernel> kernel_;
  std::shared_ptr<const DataFacts> facts_;
  std::string place_;
  bool has_last_default_ = false;
  std::vector<Question> questions_;
  std::vector<std::vector<PADOFFSET>> declared_;  // For each scope.
  U8 dowarn_;
  U32 identity_;
};

// Those of one piece of code, one for each set of guests.
class Compilations {
 public:
  // Compiles the source if need be. It may throw a Failure.
  Binding bind(pTHX_ const KernelSource& source);
  int count() const { return count_; }  // Of all that have been made.

 private:
  // The identities of the subs, the classes, and whether perl takes calls.
  using Key = std::tuple<std::vector<U32>, std::vector<std::string>, bool>;

  std::map<Key, std::unique_ptr<Compilation>> known_;
  int count_ = 0;
};

// Whether perl may run a sub of which this was the failure to compile it. Perl has accepted a sub's names
// already, but in a text it would take a misspelt one for a package's variable.
bool is_refusal(percuda_status status, const KernelSource& source);

}  // namespace percuda::perl
