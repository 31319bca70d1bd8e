#include "runtime/perl/glue/failure.hpp"

namespace percuda::perl {
namespace {

bool is_in_module(pTHX_ const COP* statement) {
  const char* name = CopSTASHPV(statement);
  const std::string_view package = name ? name : "";
  return package == "PerCUDA" || package.starts_with("PerCUDA::");
}

const COP* calling_statement(pTHX) {
  const COP* statement = PL_curcop;
  for (I32 level = 0; is_in_module(aTHX_ statement); ++level) {
    const PERL_CONTEXT* frame = caller_cx(level, nullptr);
    if (!frame) break;
    statement = frame->blk_oldcop;
  }
  return statement;
}

}  // namespace

void fail(const std::string& message, const std::string& help) {
  throw Failure{"error: " + message + "\n" + (help.empty() ? "" : "help: " + help + "\n")};
}

void fail_with(percuda_error* error) {
  const std::unique_ptr<percuda_error, Releaser<percuda_error_free>> owned(error);
  throw Failure{percuda_error_text(error), percuda_error_file(error) != nullptr, percuda_error_status(error)};
}

SV* describe_current_exception(pTHX) {
  try {
    throw;
  } catch (const Failure& failure) {
    return mortal_text(aTHX_ failure.text);
  } catch (const std::exception&) {
    // The standard library throws here only for memory that it cannot get or address.
    return mortal_text(aTHX_ "error: out of memory\n");
  }
}

void die_with(pTHX_ SV* text) {
  const COP* statement = calling_statement(aTHX);
  Perl_sv_catpvf(aTHX_ text, "called at %s line %" UVuf ".\n", CopFILE(statement),
                 static_cast<UV>(CopLINE(statement)));
  croak_sv(text);
}

}  // namespace percuda::perl
