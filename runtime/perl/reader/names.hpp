#pragma once

#include "runtime/perl/reader/ops.hpp"
#include "runtime/perl/reader/reading.hpp"

namespace percuda::perl::reader {

// Ops know a variable by its place in a pad or by its glob, and the tree knows it by name. This gives out
// names, with their sigils, that mean the same as the ops do, and notes the homes of the outer ones.
class Names {
 public:
  // `is_whole_sub` is false for a part of the code, whose other variables are then outer ones.
  Names(CV* code, bool is_whole_sub, Reading& reading);

  // Around the reading of a sub that is written inside the current one.
  void enter(CV* inner) { subs_.push_back(inner); }
  void leave() { subs_.pop_back(); }
  CV* current_sub() const { return subs_.back(); }

  // What is declared after `mark` goes out of sight at `forget`.
  std::size_t mark() const { return visible_.size(); }
  void forget(std::size_t mark) { visible_.resize(mark); }

  // Under threads, an op's constant or glob is in the pad.
  SV* in_pad(PADOFFSET index) const;
  SV* constant_of(const OP* op) const;
  SV* glob_of(const OP* op) const;
  SV* item_of(const UNOP_AUX_item& item) const;
  PADNAME* pad_name(PADOFFSET index) const;

  std::string declare(PADOFFSET index);
  // `flag` is the variable that tells whether the initialiser has run, or 0.
  std::string declare_state(PADOFFSET index, PADOFFSET flag);
  // Nothing if its declaration was optimised away.
  std::optional<std::string> lexical(PADOFFSET index);
  std::string outer(char sigil, const FullName& wanted, const Home& home);

 private:
  bool is_free(const std::string& name, const Home& home) const;
  void note_state(const std::string& key, PADOFFSET index);

  std::vector<CV*> subs_;
  bool is_whole_sub_;
  Reading& reading_;
  std::vector<std::pair<CV*, PADOFFSET>> declared_;
  std::vector<std::string> visible_;
};

}  // namespace percuda::perl::reader
