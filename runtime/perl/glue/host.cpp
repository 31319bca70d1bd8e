#include "runtime/perl/glue/host.hpp"

#include "runtime/perl/glue/attached.hpp"
#include "runtime/perl/glue/failure.hpp"
#include "runtime/perl/glue/fallback.hpp"

namespace percuda::perl {
namespace {

using SharedKernel = std::shared_ptr<percuda_kernel>;

SV* field(pTHX_ HV* hash, const char* key) {
  SV** value = hv_fetch(hash, key, static_cast<I32>(std::strlen(key)), 0);
  return value ? *value : nullptr;
}

percuda_sub sub_from(pTHX_ HV* hash) {
  const std::string_view text = text_of(aTHX_ field(aTHX_ hash, "text"));
  return {.struct_size = sizeof(percuda_sub),
          .file = text_of(aTHX_ field(aTHX_ hash, "file")).data(),
          .first_line = static_cast<int>(SvIV(field(aTHX_ hash, "line"))),
          .text = text.data(),
          .text_size = text.size(),
          .scope = SvUV(field(aTHX_ hash, "scope")),
          .use_integer = SvTRUE(field(aTHX_ hash, "use_integer")),
          .use_locale = SvTRUE(field(aTHX_ hash, "use_locale")),
          .accepts_undef = SvTRUE(field(aTHX_ hash, "accepts_undef")),
          .accepts_text = SvTRUE(field(aTHX_ hash, "accepts_text")),
          .string_bits = SvTRUE(field(aTHX_ hash, "string_bits"))};
}

// The state of one compilation's look-ups. The answers are mortal, so they outlast it.
struct Inquiry {
  SV* names;
  SV* exception = nullptr;
  percuda_sub sub{};

  void translate(pTHX_ HV* hash, percuda_name& answer) {
    if (field(aTHX_ hash, "text")) {
      sub = sub_from(aTHX_ hash);
      answer.kind = PERCUDA_NAME_SUB;
      answer.sub = &sub;
    } else if (SV* variable = field(aTHX_ hash, "variable")) {
      answer.kind = PERCUDA_NAME_VARIABLE;
      answer.variable = SvUV(variable);
    } else if (SV* axis = field(aTHX_ hash, "axis")) {
      answer.kind = PERCUDA_NAME_GRID_AXIS;
      answer.axis = static_cast<int>(SvIV(axis));
    } else if (SV* function = field(aTHX_ hash, "function")) {
      answer.kind = PERCUDA_NAME_FUNCTION;
      answer.function = text_of(aTHX_ function).data();
    }
  }
};

bool look_up(void* context, std::size_t scope, const char* name, percuda_name* answer) {
  dTHX;
  Inquiry& inquiry = *static_cast<Inquiry*>(context);
  PUSHMARK(PL_stack_sp);
  push(aTHX_ inquiry.names);
  push(aTHX_ sv_2mortal(newSVuv(scope)));
  push(aTHX_ mortal_text(aTHX_ name));
  restore_signal_limit(aTHX);
  call_method("look_up", G_SCALAR | G_EVAL);
  lift_signal_limit(aTHX);
  SV* hash = *PL_stack_sp--;
  if (!SvROK(hash)) {
    inquiry.exception = sv_mortalcopy(ERRSV);
    return false;
  }
  inquiry.translate(aTHX_ reinterpret_cast<HV*>(SvRV(hash)), *answer);
  return true;
}

// Perl has accepted a sub's names already. In a text it would take a misspelt one for a package's variable.
bool is_refusal(percuda_status status, bool sub_is_text) {
  if (status == PERCUDA_ERROR_UNKNOWN_NAME) return !sub_is_text;
  return status != PERCUDA_OK && status != PERCUDA_ERROR_OPTION && status != PERCUDA_ERROR_MEMORY &&
         status != PERCUDA_ERROR_INTERNAL;
}

}  // namespace

SV* compile_kernel(pTHX_ HV* sub, SV* names, bool sub_is_text) {
  Inquiry inquiry{.names = names};
  const percuda_host host{.struct_size = sizeof(percuda_host), .look_up = look_up, .context = &inquiry};
  const percuda_sub kernel_sub = sub_from(aTHX_ sub);
  percuda_kernel* kernel = nullptr;
  percuda_error* error = nullptr;
  const percuda_status status =
      guarded(aTHX_[&] { return percuda_kernel_from_host(&kernel_sub, &host, nullptr, &kernel, &error); });
  if (status == PERCUDA_ERROR_HOST) {
    percuda_error_free(error);
    croak_sv(inquiry.exception);
  }
  if (is_refusal(status, sub_is_text)) {
    SV* const text = mortal_text(aTHX_ percuda_error_text(error));
    percuda_error_free(error);
    croak_sv(new_refusal(aTHX_ text));
  }
  return guarded(aTHX_[&] {
    if (status != PERCUDA_OK) fail_with(error);
    SharedKernel shared(kernel, percuda_kernel_free);
    SV* compiled = sv_2mortal(newRV_noinc(newSV_type(SVt_PVMG)));
    Attached<SharedKernel>::attach(aTHX_ SvRV(compiled), std::make_unique<SharedKernel>(std::move(shared)));
    return compiled;
  });
}

std::shared_ptr<percuda_kernel> compiled_kernel(SV* compiled) {
  const SharedKernel* kernel = SvROK(compiled) ? Attached<SharedKernel>::find(SvRV(compiled)) : nullptr;
  return kernel ? *kernel : nullptr;
}

}  // namespace percuda::perl
