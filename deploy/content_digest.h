#pragma once

#include <memory>
#include <string>
#include <string_view>

struct evp_md_ctx_st;

namespace insula {

// SHA-256 of what is added to it.
class ContentDigest {
 public:
  ContentDigest();
  ContentDigest& add(std::string_view bytes);
  // In hexadecimal. Nothing may be added afterwards.
  std::string finish();

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> state_;
};

}  // namespace insula
