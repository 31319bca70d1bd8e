#include "runtime/perl/glue/output.hpp"

#include <perliol.h>

namespace percuda::perl {
namespace {

GV* handle_for(pTHX_ percuda_channel channel) {
  if (channel == PERCUDA_CHANNEL_SELECTED) return PL_defoutgv;
  return gv_fetchpv(channel == PERCUDA_CHANNEL_STDERR ? "STDERR" : "STDOUT", GV_ADD, SVt_PVIO);
}

bool can_write_directly(pTHX_ IO* io, std::string_view text) {
  if (!io || !IoOFP(io) || SvTIED_mg(as_sv(io), PERL_MAGIC_tiedscalar)) return false;
  constexpr auto plain_layers = std::to_array<std::string_view>({"unix", "perlio", "stdio", "crlf"});
  for (PerlIO* layer = IoOFP(io); PerlIOValid(layer); layer = PerlIONext(layer)) {
    if (std::ranges::count(plain_layers, std::string_view(PerlIOBase(layer)->tab->name)) == 0) return false;
  }
  return !PerlIO_isutf8(IoOFP(io)) || is_ascii(text);
}

// A write that a signal breaks into would run the handler in %SIG. That stays pending instead.
void write_directly(pTHX_ IO* io, std::string_view text) {
  const despatch_signals_proc_t hook = std::exchange(PL_signalhook, [](pTHX) {});
  PerlIO_write(IoOFP(io), text.data(), text.size());
  if (IoFLAGS(io) & IOf_FLUSH) PerlIO_flush(IoOFP(io));
  PL_signalhook = hook;
}

}  // namespace

void Output::connect(percuda_call& call) {
  call.print = print;
  call.print_context = this;
}

void Output::print(void* context, percuda_channel channel, percuda_text text) {
  dTHX;
  auto& output = *static_cast<Output*>(context);
  output.has_printed_ = true;
  AV*& waiting = output.waiting_;
  GV* const handle = handle_for(aTHX_ channel);
  const std::string_view bytes(text.bytes, text.size);
  if (!waiting && can_write_directly(aTHX_ GvIO(handle), bytes))
    return write_directly(aTHX_ GvIO(handle), bytes);

  if (!waiting) waiting = newAV();
  const std::span<SV*> pairs = elements_of(waiting);
  if (!pairs.empty() && SvRV(pairs[pairs.size() - 2]) == as_sv(handle)) {
    return sv_catpvn(pairs.back(), text.bytes, text.size);
  }
  av_push(waiting, newRV_inc(as_sv(handle)));
  av_push(waiting, newSVpvn(text.size > 0 ? text.bytes : "", text.size));
}

void Output::finish(pTHX) const {
  if (!waiting_) return;
  sv_2mortal(as_sv(waiting_));
  begin_call(aTHX_ "Support", "print_pairs");
  for (SV* item : elements_of(waiting_)) push(aTHX_ item);
  finish_call(aTHX);
}

}  // namespace percuda::perl
