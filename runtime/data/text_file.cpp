#include "runtime/data/text_file.hpp"

#include <iconv.h>

#include "src/support/diagnostic.hpp"

namespace percuda::data {
namespace {

std::string from_utf16(std::string_view bytes) {
  std::string text(bytes.size() / 2 * 3, '\0');
  char* source = const_cast<char*>(bytes.data());
  char* target = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  iconv_t converter = ::iconv_open("UTF-8", "UTF-16");
  ::iconv(converter, &source, &unread, &target, &room);
  ::iconv_close(converter);
  if (unread > 0) fail(Code::Data, "this UTF-16 text is damaged");
  text.resize(text.size() - room);
  return text;
}

}  // namespace

TextFile::TextFile(std::string_view contents) : text_(contents) {
  constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";
  if (text_.starts_with(utf8_mark)) text_.remove_prefix(utf8_mark.size());
  if (text_.starts_with("\xFF\xFE") || text_.starts_with("\xFE\xFF")) text_ = converted_ = from_utf16(text_);
  if (text_.find('\0') != std::string_view::npos) {
    fail(Code::Data, "this is not UTF-8 text; it may be a workbook", "save it as CSV in UTF-8");
  }
}

}  // namespace percuda::data
