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

void Output::connect(percuda_call& call, bool is_transaction, bool warns) {
  call.print = print;
  call.print_context = this;
  is_transaction_ = is_transaction;
  warns_ = warns;
}

const char* Output::objection() const {
  constexpr std::size_t most_bytes = std::size_t{64} << 20;
  constexpr std::chrono::milliseconds longest_wait(50);
  if (objection_ || !is_transaction_) return objection_;
  const bool is_overdue = awaited_since_ && std::chrono::steady_clock::now() - *awaited_since_ > longest_wait;
  return is_overdue || waiting_bytes_ > most_bytes
             ? "printing as it goes, in a call that may yet be left to perl"
             : nullptr;
}

void Output::look_at(pTHX_ GV* handle, percuda_channel channel) {
  IO* const io = GvIO(handle);
  if (!io || !IoOFP(io) || SvTIED_mg(as_sv(io), PERL_MAGIC_tiedscalar)) {
    objection_ = "printing to a handle that is tied, or not open for writing";
  } else if (warns_ && channel == PERCUDA_CHANNEL_STDERR) {
    objection_ = "`warn`, which is for perl to deliver";
  } else if (!awaited_since_ && ((IoFLAGS(io) & IOf_FLUSH) != 0 ||
                                 (PerlIOBase(IoOFP(io))->flags & (PERLIO_F_LINEBUF | PERLIO_F_UNBUF)) != 0)) {
    awaited_since_ = std::chrono::steady_clock::now();
  }
}

void Output::print(void* context, percuda_channel channel, percuda_text text) {
  dTHX;
  auto& output = *static_cast<Output*>(context);
  output.has_printed_ = true;
  GV* const handle = handle_for(aTHX_ channel);
  const std::string_view bytes(text.size > 0 ? text.bytes : "", text.size);
  if (output.is_transaction_) {
    output.look_at(aTHX_ handle, channel);
  } else if (!output.waiting_ && can_write_directly(aTHX_ GvIO(handle), bytes)) {
    return write_directly(aTHX_ GvIO(handle), bytes);
  }
  output.hold_back(aTHX_ handle, bytes);
}

void Output::hold_back(pTHX_ GV* handle, std::string_view text) {
  if (!waiting_) waiting_ = newAV();
  waiting_bytes_ += text.size();
  const std::span<SV*> pairs = elements_of(waiting_);
  if (!pairs.empty() && SvRV(pairs[pairs.size() - 2]) == as_sv(handle))
    return sv_catpvn(pairs.back(), text.data(), text.size());
  av_push(waiting_, newRV_inc(as_sv(handle)));
  av_push(waiting_, newSVpvn(text.data(), text.size()));
}

void Output::finish(pTHX_ bool has_succeeded) const {
  if (!waiting_) return;
  sv_2mortal(as_sv(waiting_));
  if (is_transaction_ && !has_succeeded) return;
  begin_call(aTHX_ "Support", "print_pairs");
  for (SV* item : elements_of(waiting_)) push(aTHX_ item);
  finish_call(aTHX);
}

}  // namespace percuda::perl
