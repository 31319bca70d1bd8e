#include "runtime/perl/glue/hook.hpp"

#include "runtime/perl/glue/call.hpp"
#include "runtime/perl/inplace/compiler.hpp"
#include "runtime/perl/inplace/hooks.hpp"

namespace percuda::perl {
namespace {

OP* enter_kernel(pTHX) {
  OP* const body = PL_op->op_next;
  const std::span<SV*> arguments = elements_of(GvAVn(PL_defgv));
  inplace::Compiler* const compiler = inplace::compiler_of(aTHX);
  if (compiler && compiler->is_bypassed(PL_op) && !has_object(arguments)) return body;

  const PERL_CONTEXT* frame = CX_CUR();
  CV* code = frame->blk_sub.cv;

  // The body's first statement would have done these two.
  TAINT_NOT;
  PL_stack_sp = PL_stack_base + frame->blk_oldsp;
  const Frame call{static_cast<U8>(frame->blk_gimme & G_WANT), !CxHASARGS(frame)};
  return call_sub(aTHX_ code, arguments, call) ? CvROOT(code) : body;
}

// Perl sets it once for the process.
Perl_keyword_plugin_t next_keyword_plugin = nullptr;

int forget_signature_at_my(pTHX_ char* word, STRLEN length, OP** result) {
  if (std::string_view(word, length) == "my") PL_parser->sig_seen = false;
  return next_keyword_plugin(aTHX_ word, length, result);
}

}  // namespace

void hook_sub(pTHX_ CV* code) {
  if (CvISXSUB(code) || !CvROOT(code)) croak("a :Kernel sub needs a body");
  if (CvSTART(code)->op_ppaddr == enter_kernel) return;

  // The sub's own slab of operations is closed by now. As a child of the root, this one is freed with it.
  auto* hook = static_cast<OP*>(PerlMemShared_calloc(1, sizeof(OP)));
  hook->op_type = OP_CUSTOM;
  hook->op_ppaddr = enter_kernel;
  hook->op_next = CvSTART(code);
  op_sibling_splice(CvROOT(code), cUNOPx(CvROOT(code))->op_first, 0, hook);
  CvSTART(code) = hook;
}

void with_own_bodies(pTHX_ SV* holder, CV* code, SV* work) {
  const auto unhook = [&](SV* sub) {
    if (!is_holder(sub)) return;
    KernelState& state = state_of(aTHX_ sub);
    SAVEBOOL(state.runs_own_body);
    state.runs_own_body = true;
  };
  ENTER;
  unhook(as_sv(code));
  for (const Binding::Helper& helper : state_of(aTHX_ holder).binding.helpers) unhook(helper.code.get());
  PUSHMARK(PL_stack_sp);
  call_sv(work, G_VOID | G_DISCARD);
  LEAVE;
}

void allow_variable_attributes(pTHX) { wrap_keyword_plugin(forget_signature_at_my, &next_keyword_plugin); }

}  // namespace percuda::perl
