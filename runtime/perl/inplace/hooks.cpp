#include "runtime/perl/inplace/hooks.hpp"

#include "runtime/perl/glue/call.hpp"
#include "runtime/perl/inplace/compiler.hpp"

namespace percuda::perl::inplace {
namespace {

// Perl's macros for data of each interpreter want these names.
struct my_cxt_t {  // NOLINT(readability-identifier-naming)
  Compiler* compiler;
  SV*** owner;  // A new thread runs Perl code before it has data of its own.
};
START_MY_CXT

constexpr std::size_t most_helpers = 64;

// Perl's optimiser is the same in all interpreters.
peep_t next_optimiser = nullptr;

OP* visit(pTHX) {
  dMY_CXT;
  const bool is_ours = MY_CXT.compiler && MY_CXT.owner == &PL_stack_sp;
  Compiler* const compiler = is_ours ? MY_CXT.compiler : compiler_of(aTHX);
  return compiler ? compiler->go_on(aTHX) : PL_ppaddr[PL_op->op_type](aTHX);
}

// As the first op of a sub that has no mark, but may be long. A compiled caller goes past it.
OP* visit_sub(pTHX) {
  const PERL_CONTEXT* const cx = cxstack_ix >= 0 ? CX_CUR() : nullptr;
  const bool is_entry = cx && CxTYPE(cx) == CXt_SUB && CxHASARGS(cx) && !CxMULTICALL(cx) &&
                        cx->blk_oldsaveix == PL_savestack_ix;
  if (!is_entry || is_holder(as_sv(cx->blk_sub.cv))) return visit(aTHX);
  CV* const code = cx->blk_sub.cv;
  OP* const op = PL_op;
  PL_stack_sp = PL_stack_base + cx->blk_oldsp;
  if (call_unmarked_sub(aTHX_ code, elements_of(GvAVn(PL_defgv)), cx->blk_gimme & G_WANT))
    return CvROOT(code);
  PL_op = op;
  return visit(aTHX);
}

void finish(pTHX_ void* /*unused*/) {
  dMY_CXT;
  if (MY_CXT.owner != &PL_stack_sp) return;
  MY_CXT.owner = nullptr;
  delete std::exchange(MY_CXT.compiler, nullptr);
}

OP* first_to_run(OP* op) {
  while (op && (op->op_type == OP_NULL || op->op_type == OP_LINESEQ || op->op_type == OP_SCOPE))
    op = op->op_next;
  return op;
}

void optimise_and_hook(pTHX_ OP* first) {
  next_optimiser(aTHX_ first);
  OP* const root = first ? root_of(first) : nullptr;
  if (!root || !(root->op_private & OPpREFCOUNTED)) return;
  if (root->op_type == OP_LEAVESUB) {
    hook_op(aTHX_ first);
    OP* const start = first_to_run(first);
    if (start && start->op_ppaddr == visit && has_op(root, may_take_long) &&
        !has_part_kept_in_perl(aTHX_ root))
      start->op_ppaddr = visit_sub;
  }
  hook_loops(aTHX_ root);
}

}  // namespace

void start(pTHX) {
  MY_CXT_INIT;
  MY_CXT = {nullptr, &PL_stack_sp};
  call_atexit(finish, nullptr);
}

void start_in_thread(pTHX) {
  MY_CXT_CLONE;
  MY_CXT = {nullptr, &PL_stack_sp};
}

Compiler* compiler_of(pTHX) {
  dMY_CXT;
#ifdef PERL_RC_STACK
  constexpr bool knows_this_perl = false;
#else
  constexpr bool knows_this_perl = sizeof(IV) == 8 && sizeof(NV) == 8 && sizeof(SV*) == 8;
#endif
  if (!knows_this_perl || MY_CXT.owner != &PL_stack_sp || TAINTING_get) return nullptr;
  if (!MY_CXT.compiler) MY_CXT.compiler = new (std::nothrow) Compiler;
  return MY_CXT.compiler;
}

bool is_available(pTHX) {
  Compiler* const compiler = compiler_of(aTHX);
  return compiler && compiler->has_space();
}

void hook_op(pTHX_ OP* op) {
  op = first_to_run(op);
  if (op && op->op_type != OP_CUSTOM && op->op_ppaddr == PL_ppaddr[op->op_type]) op->op_ppaddr = visit;
}

void hook_loops(pTHX_ OP* root) {
  const bool is_profiled = compiler_of(aTHX) && compiler_of(aTHX)->profile();
  COP* statement = nullptr;
  for (OP* op = root; op; op = next_in_tree(op, root)) {
    if (op->op_type == OP_NEXTSTATE) statement = cCOPx(op);
    const bool has_block =
        op->op_type == OP_SORT && (op->op_flags & OPf_STACKED) && (op->op_flags & OPf_SPECIAL);
    if (!(has_block || ends_iteration(op) || (is_profiled && begins_loop(op))) ||
        (statement && is_kept_in_perl(aTHX_ statement)))
      continue;
    hook_op(aTHX_ has_block ? OpSIBLING(cLISTOPx(op)->op_first)->op_next : op);
  }
}

void hook_with_helpers(pTHX_ CV* code) {
  std::vector<CV*> subs{code};
  for (std::size_t done = 0; done < std::min(subs.size(), most_helpers); ++done) {
    OP* const root = CvROOT(subs[done]);
    hook_op(aTHX_ CvSTART(subs[done]));
    hook_loops(aTHX_ root);
    for (OP* op = root; op; op = next_in_tree(op, root)) {
      CV* const helper = op->op_type == OP_ENTERSUB ? callee_of(aTHX_ op, subs[done]) : nullptr;
      if (helper && !CvISXSUB(helper) && CvROOT(helper) && std::ranges::count(subs, helper) == 0)
        subs.push_back(helper);
    }
  }
}

void hook_everything(pTHX) {
  Compiler* const compiler = compiler_of(aTHX);
  if (!compiler || PL_peepp == optimise_and_hook) return;
  compiler->admit_all();
  next_optimiser = std::exchange(PL_peepp, optimise_and_hook);
}

Perl_ppaddr_t function_of(const OP* op) {
  return op->op_ppaddr == visit || op->op_ppaddr == visit_sub ? PL_ppaddr[op->op_type] : op->op_ppaddr;
}

}  // namespace percuda::perl::inplace
