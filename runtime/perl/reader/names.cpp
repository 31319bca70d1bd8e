#include "runtime/perl/reader/names.hpp"

#include "runtime/perl/reader/reader.hpp"

namespace percuda::perl::reader {
namespace {

PADNAME* pad_name_in(CV* code, PADOFFSET index) { return PadlistNAMESARRAY(CvPADLIST(code))[index]; }

std::string spelling_of(const PADNAME* name) { return {PadnamePV(name), PadnameLEN(name)}; }

std::string package_name(HV* stash) { return stash && HvNAME(stash) ? HvNAME(stash) : "__ANON__"; }

}  // namespace

FullName name_of(GV* glob) {
  return {package_name(GvSTASH(glob)), {GvNAME(glob), static_cast<std::size_t>(GvNAMELEN(glob))}};
}

FullName name_of(CV* code) {
  if (CvNAMED(code)) return {package_name(CvSTASH(code)), HEK_KEY(CvNAME_HEK(code))};
  dTHX;
  GV* const glob = CvGV(code);
  return glob ? name_of(glob) : FullName{"main", "__ANON__"};
}

Names::Names(CV* code, bool is_whole_sub, Reading& reading)
    : subs_{code}, is_whole_sub_(is_whole_sub), reading_(reading) {}

SV* Names::in_pad(PADOFFSET index) const {
  return PadARRAY(PadlistARRAY(CvPADLIST(current_sub()))[1])[index];
}

SV* Names::constant_of(const OP* op) const {
  SV* const own = is(op, OP_CONST) ? cSVOPx(op)->op_sv : cMETHOPx(op)->op_u.op_meth_sv;
  return own ? own : in_pad(op->op_targ);
}

#ifdef USE_ITHREADS
SV* Names::glob_of(const OP* op) const { return in_pad(cPADOPx(op)->op_padix); }
SV* Names::item_of(const UNOP_AUX_item& item) const { return in_pad(item.pad_offset); }
#else
SV* Names::glob_of(const OP* op) const { return cSVOPx(op)->op_sv; }
SV* Names::item_of(const UNOP_AUX_item& item) const { return item.sv; }
#endif

PADNAME* Names::pad_name(PADOFFSET index) const { return pad_name_in(current_sub(), index); }

std::string Names::declare(PADOFFSET index) {
  declared_.emplace_back(current_sub(), index);
  if (subs_.size() == 1 && !PadnameIsSTATE(pad_name(index))) reading_.declared.push_back(index);
  return visible_.emplace_back(spelling_of(pad_name(index)));
}

// Two that share a name cannot be told apart, so neither gets a home.
void Names::note_state(const std::string& key, PADOFFSET index) {
  const auto [known, is_new] = reading_.homes.try_emplace(key, PadEntry{index});
  if (subs_.size() > 1 || (!is_new && known->second != Home{PadEntry{index}})) known->second = {};
}

std::string Names::declare_state(PADOFFSET index, PADOFFSET flag) {
  std::string name = declare(index);
  note_state("state " + name, index);
  if (flag != 0) note_state("once " + name, flag);
  return name;
}

std::optional<std::string> Names::lexical(PADOFFSET index) {
  std::size_t level = subs_.size() - 1;
  for (; level > 0 && PadnameOUTER(pad_name_in(subs_[level], index)); --level)
    index = PARENT_PAD_INDEX(pad_name_in(subs_[level], index));
  const PADNAME* const entry = pad_name_in(subs_[level], index);
  const std::string name = spelling_of(entry);
  if (std::ranges::count(declared_, std::pair(subs_[level], index)) > 0) return name;
  if (level > 0 || (is_whole_sub_ && !PadnameOUTER(entry))) return std::nullopt;
  return outer(name[0], {"", name.substr(1)}, PadEntry{index});
}

// A sub must not pass for one of perl's own functions.
bool Names::is_free(const std::string& name, const Home& home) const {
  if (std::ranges::count(visible_, name) > 0 || (name[0] == '&' && is_function_name(name.substr(1))))
    return false;
  const auto known = reading_.homes.find(name);
  return known == reading_.homes.end() || known->second == home;
}

std::string Names::outer(char sigil, const FullName& wanted, const Home& home) {
  std::string name = sigil + wanted.name;
  // The compiler would not ask about a sub with a library's full name.
  if (!is_free(name, home) && !wanted.package.empty() && sigil != '&')
    name = sigil + wanted.package + "::" + wanted.name;
  const std::string stem = name;
  for (int number = 2; !is_free(name, home); ++number) name = stem + "_" + std::to_string(number);
  reading_.homes.emplace(name, home);
  return name;
}

}  // namespace percuda::perl::reader
