#pragma once

// A kernel hangs on a holder: a `:Kernel` sub, or the hash of a runner that PerCUDA->new made. The holder has
// a definition, which is a Perl hash that all closures of one sub share, and from its first call a binding.

#include "runtime/perl/glue/data_facts.hpp"
#include "runtime/perl/glue/fallback.hpp"
#include "runtime/perl/glue/guests.hpp"
#include "runtime/perl/glue/tiering.hpp"

namespace percuda::perl {

// A compiled kernel, joined to the variables and subs around one holder.
struct Binding {
  struct Parameter {
    std::string name;  // With its sigil.
    percuda_type type;
    std::size_t rank;
    bool written;
  };

  struct Variable {
    std::string name;  // With its sigil.
    HeldSv home;       // A lexical itself; for a package variable its glob, whose contents `local` replaces.

    SV* current(pTHX) const;
    // Perl marks the flag of a `state` initialiser as stale until that has run. A kernel sets its value.
    bool is_once_flag() const { return name == "$"; }
  };

  // A sub that was compiled in. The binding is stale once its name means another.
  struct Helper {
    HeldSv symbol;  // A glob, or the reference that a stash has in place of one.
    HeldSv code;
    U32 identity;

    bool is_current() const;
    // Null unless it has ops.
    OP* root() const {
      const auto* const sub = reinterpret_cast<const CV*>(code.get());
      return sub && !CvISXSUB(sub) ? CvROOT(sub) : nullptr;
    }
  };

  std::shared_ptr<percuda_kernel> kernel;
  bool is_plain = false;
  bool uses_rand = false;
  bool reads_strings = false;
  bool has_last_default = false;           // In the signature.
  std::shared_ptr<const DataFacts> facts;  // Of a plain kernel.
  std::string place;                       // "FILE:LINE"
  std::vector<Parameter> parameters;
  std::vector<Variable> variables;
  std::vector<Helper> helpers;
  std::span<const std::size_t> retval;
  U8 dowarn = 0;  // `$^W`, as it was compiled in.
  Guests guests;
  bool takes_calls = false;  // As in a HostOffer.

  bool is_current(pTHX) const;
};

// What the last call through `perform` did, and what that cost. One that was refused has costs too.
struct CallCosts {
  static constexpr std::chrono::microseconds negligible{10};

  std::size_t scalars_packed = 0;                 // Read from Perl's data.
  std::size_t scalars_unpacked = 0;               // Written to it, or made for the results.
  std::chrono::steady_clock::duration packing{};  // Both ways.
  std::chrono::steady_clock::duration running{};  // With any compiling.
  bool ran_in_parallel = false;                   // Some loop did, on the host's threads or on a device.
};

struct KernelState {
  Binding binding;
  // Gives a binding for other guests, or throws a Failure.
  std::function<Binding(const Guests&)> bind;
  std::optional<Guests> wanted_guests;  // Set by a call that was refused for want of them.
  std::optional<Binding> own_binding;   // While `binding` is one for the subs of a single call.
  percuda_engine last_engine = PERCUDA_ENGINE_DEFAULT;
  CallCosts last_costs;
  Fallback fallback;
  Tiering* tiering = nullptr;     // Its definition has it, or else the sub itself.
  bool runs_own_body = false;     // While the perl engine is at work on a grid.
  bool skips_next_call = false;   // A runner is about to call the sub for its body.
  bool is_starting_over = false;  // Perl has run a part of the call.
  bool is_suspended = false;      // Perl code is running in the middle of a call.
};

void define_kernel(pTHX_ SV* holder, SV* definition);
// A reference to the hash, or undef for what is no holder.
SV* definition_of(pTHX_ SV* holder);
bool is_holder(SV* sv);
// The holder behind a runner or a code reference. Dies if there is none.
SV* holder_behind(pTHX_ SV* reference);

KernelState& state_of(pTHX_ SV* holder);
// Makes the binding if it is missing or stale, which may die. Gives the text of a refusal, or null. The
// holder may also be any sub that has ops, with no definition.
SV* try_to_bind(pTHX_ SV* holder, KernelState& state);
// The same, but it dies of a refusal too.
void ensure_bound(pTHX_ SV* holder, KernelState& state);

// For the module's Perl code: a hash of `place`, `is_plain`, `has_last_default`, `takes_opaque`,
// `parameters`, with their facts, and `variables`, by reference.
SV* describe_binding(pTHX_ const Binding& binding);

}  // namespace percuda::perl
