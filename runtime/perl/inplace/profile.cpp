#include "runtime/perl/inplace/profile.hpp"

#include "runtime/perl/inplace/op_trees.hpp"

namespace percuda::perl::inplace {
namespace {

SV* described(pTHX_ const Profile::Entry& entry) {
  const auto text = [&](const std::string& words) { return newSVpvn(words.data(), words.size()); };
  AV* const left = newAV();
  for (const auto& [op, count] : entry.left_to_perl) {
    HV* const facts = newHV();
    const auto& [name, what, place] = op;
    hv_stores(facts, "op", text(name));
    hv_stores(facts, "what", text(what));
    hv_stores(facts, "place", text(place));
    hv_stores(facts, "count", newSViv(count));
    av_push(left, newRV_noinc(as_sv(facts)));
  }
  HV* const facts = newHV();
  hv_stores(facts, "what", text(entry.what));
  hv_stores(facts, "place", text(entry.place));
  hv_stores(facts, "engine", text(entry.engine));
  hv_stores(facts, "reason", text(entry.reason));
  hv_stores(facts, "seconds", newSVnv(std::chrono::duration<double>(entry.time).count()));
  hv_stores(facts, "count", newSViv(entry.count));
  hv_stores(facts, "left_to_perl", newRV_noinc(as_sv(left)));
  return newRV_noinc(as_sv(facts));
}

bool is_local(const OP* op) {
  constexpr std::array kinds{OP_GVSV,  OP_RV2SV, OP_RV2AV,      OP_RV2HV,  OP_RV2GV,
                             OP_AELEM, OP_HELEM, OP_MULTIDEREF, OP_ASLICE, OP_HSLICE};
  return std::ranges::count(kinds, op->op_type) > 0 && (op->op_private & OPpLVAL_INTRO);
}

}  // namespace

Profile::Entry& Profile::loop(OP* end) {
  const auto [found, is_new] = loops_.try_emplace(end);
  if (is_new) {
    found->second.what = end->op_type == OP_MAPWHILE ? "map" : "grep";
    if (end->op_type == OP_UNSTACK) found->second.what = "loop";
    found->second.place = place_of(end->op_type == OP_UNSTACK ? loop_around(end) : end);
  }
  return found->second;
}

Profile::Entry& Profile::packed(const std::string& what, const std::string& place,
                                const std::string& engine) {
  return packed_.try_emplace({what, place, engine}, Entry{what, place, engine}).first->second;
}

// An op of a helper counts for the loop that was running when it was compiled.
IV& Profile::times_left_to_perl(pTHX_ OP* op) {
  OP* const end = end_of_iteration_around(op);
  Entry* const entry = end ? &loop(end) : latest_;
  return entry ? entry->left_to_perl[{is_local(op) ? "local" : OP_NAME(op), OP_DESC(op), place_of(op)}]
               : outside_loops_;
}

std::chrono::nanoseconds Profile::lap() {
  timespec reading{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &reading);
  const auto now = std::chrono::seconds(reading.tv_sec) + std::chrono::nanoseconds(reading.tv_nsec);
  const std::chrono::nanoseconds last = std::exchange(last_reading_, now);
  return last.count() == 0 ? last : now - last;
}

void Profile::end_iteration(Profile* profile, Entry* loop) {
  loop->time += profile->lap();
  ++loop->count;
  profile->latest_ = loop;
}

void Profile::enter_loop(pTHX) {
  const std::chrono::nanoseconds time = lap();
  if (time.count() == 0) return;
  for (I32 index = cxstack_ix; index >= 0; --index) {
    const PERL_CONTEXT* const cx = &cxstack[index];
    const auto found = CxTYPE_is_LOOP(cx) ? loops_.find(end_of_iteration(cx->blk_loop.my_op)) : loops_.end();
    if (found == loops_.end()) continue;
    found->second.time += time;
    return;
  }
}

void Profile::note_packed_run(Entry& entry, std::chrono::nanoseconds time) {
  entry.time += time;
  ++entry.count;
  lap();
}

SV* Profile::entries(pTHX) const {
  AV* const all = newAV();
  Entry rest{.what = "the rest", .engine = "perl", .time = std::chrono::steady_clock::now() - start_};
  const auto add = [&](const Entry& entry) {
    av_push(all, described(aTHX_ entry));
    rest.time -= entry.time;
  };
  for (const auto& [end, entry] : loops_) add(entry);
  for (const auto& [name, entry] : packed_) add(entry);
  av_push(all, described(aTHX_ rest));
  return sv_2mortal(newRV_noinc(as_sv(all)));
}

}  // namespace percuda::perl::inplace
