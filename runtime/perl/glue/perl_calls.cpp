#include "runtime/perl/glue/perl_calls.hpp"

#include "runtime/perl/glue/scalars.hpp"
#include "src/support/diagnostic.hpp"
#include "src/support/overloaded.hpp"

namespace percuda::perl {
namespace {

constexpr std::size_t most_logged_calls = 1 << 18;

// The library does not export its `not_supported`.
[[noreturn]] void refuse(const std::string& construct, const std::string& way_round) {
  throw Error({.code = Code::NotSupported, .message = "not supported: " + construct, .help = way_round});
}

std::size_t fingerprint_of(const runtime::Embedder::Request& request) {
  std::size_t whole = std::hash<std::string_view>()(request.function);
  for (const Argument& argument : request.arguments) {
    const auto* number = std::get_if<Scalar>(&argument);
    const auto* text = std::get_if<runtime::Text>(&argument);
    whole *= 31;
    if (text) whole += std::hash<std::string>()(text->bytes);
    if (number && *number)
      whole += (*number)->is_integer() ? static_cast<std::size_t>((*number)->as_integer())
                                       : std::hash<double>()((*number)->as_double());
  }
  return whole;
}

}  // namespace

std::uint32_t PerlCalls::hash_of(std::string_view key) const {
  U32 hash = 0;
  PERL_HASH(hash, key.data(), key.size());
  return hash;
}

std::vector<Argument> PerlCalls::call(const Request& request) {
  dTHX;
  if (request.function.starts_with("PerCUDA::Functions::")) return run(aTHX_ request);
  const std::size_t number = calls_made_++;
  if (number < most_calls_made_) {
    if (number < log_.size() && log_[number].fingerprint == fingerprint_of(request))
      return log_[number].results;
    refuse("starting again with wider numbers after a call of " + std::string(request.function),
           "allow fallback");
  }
  most_calls_made_ = calls_made_;
  std::vector<Argument> results = run(aTHX_ request);
  if (log_.size() < most_logged_calls) log_.push_back({fingerprint_of(request), results});
  return results;
}

// It is read-only, as the kernel would not see a change.
SV* PerlCalls::to_perl(pTHX_ const Argument& value) const {
  SV* const made = match(
      value,
      [&](const Scalar& number) {
        if (!number) return newSV(0);
        if (!number->is_integer()) return newSVnv(number->as_double());
        return number->as_integer() < 0 ? newSViv(static_cast<IV>(number->as_integer()))
                                        : newSVuv(static_cast<UV>(number->as_integer()));
      },
      [&](const runtime::Text& text) {
        return text.is_false || text.is_true ? newSVsv(boolSV(text.is_true))
                                             : newSVpvn(text.bytes.data(), text.bytes.size());
      },
      [&](const runtime::HashPtr& record) { return newRV_inc(data_.opaque_behind(*record)); },
      [&](const auto&) { return newSV(0); });
  SvREADONLY_on(made);
  return sv_2mortal(made);
}

Argument PerlCalls::from_perl(pTHX_ SV* value, std::string_view function) {
  if (SvROK(value) && SvOBJECT(SvRV(value))) return data_.add_opaque(aTHX_ SvRV(value));
  if (SvROK(value))
    refuse("a reference that " + std::string(function) + " returns", "call it outside the kernel");
  try {
    return DataReader::read_scalar(aTHX_ value, {.name = "a result of perl's"});
  } catch (const Failure&) {
    refuse("a wide character or a special value that " + std::string(function) + " returns",
           "call it outside the kernel");
  }
}

std::vector<Argument> PerlCalls::run(pTHX_ const Request& request) {
  HeldSv answer;
  const bool has_returned = perl_code_.run_within_call(aTHX_[&] {
    PUSHMARK(PL_stack_sp);
    for (const std::string_view text : {"Functions", "perform"}) push(aTHX_ mortal_text(aTHX_ text));
    push(aTHX_ mortal_text(aTHX_ request.function));
    push(aTHX_ boolSV(request.wants_list));
    push(aTHX_ boolSV(request.warns));
    for (const Argument& argument : request.arguments) push(aTHX_ to_perl(aTHX_ argument));
    call_pv("PerCUDA::Support::call_in", G_SCALAR | G_EVAL);
    answer = hold(*PL_stack_sp--);
    return SvOK(answer.get()) != 0;
  });
  if (!has_returned)
    throw Error({.code = Code::Interrupted, .message = "interrupted: perl has ended the call"});
  AV* const values = array_behind(answer.get());
  if (!values) throw Error({.code = Code::Died, .message = std::string(text_of(aTHX_ answer.get()))});
  std::vector<Argument> results;
  for (SV* const value : elements_of(values)) results.push_back(from_perl(aTHX_ value, request.function));
  return results;
}

}  // namespace percuda::perl
