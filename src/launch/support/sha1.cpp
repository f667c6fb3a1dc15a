// FIPS 180-4. The capture format asks for SHA-1, and GPU hosts often lack a library's headers.
#include "launch/support/sha1.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdint>

namespace warpgauge::detail {
namespace {

using Word = std::uint32_t;
using State = std::array<Word, 5>;
constexpr std::size_t kBlockBytes = 64;

constexpr Word rotated(Word word, int bits) {
  return (word << bits) | (word >> (32 - bits));
}

void absorb(State& state, const unsigned char* block) {
  Word schedule[16];
  for (Word& word : schedule) {
    word = Word{block[0]} << 24 | Word{block[1]} << 16 | Word{block[2]} << 8 | block[3];
    block += 4;
  }
  auto [a, b, c, d, e] = state;
#pragma GCC unroll 80
  for (int step = 0; step < 80; ++step) {
    Word& word = schedule[step % 16];
    if (step >= 16) {
      word ^= schedule[(step - 3) % 16] ^ schedule[(step - 8) % 16] ^ schedule[(step - 14) % 16];
      word = rotated(word, 1);
    }
    const Word mixed = step < 20   ? (d ^ (b & (c ^ d))) + 0x5a827999
                       : step < 40 ? (b ^ c ^ d) + 0x6ed9eba1
                       : step < 60 ? ((b & c) | (d & (b | c))) + 0x8f1bbcdc
                                   : (b ^ c ^ d) + 0xca62c1d6;
    const Word next = rotated(a, 5) + mixed + e + word;
    e = d;
    d = c;
    c = rotated(b, 30);
    b = a;
    a = next;
  }
  state = {state[0] + a, state[1] + b, state[2] + c, state[3] + d, state[4] + e};
}

/// Returns what is left over.
std::string_view absorb_blocks(State& state, std::string_view bytes) {
  for (; bytes.size() >= kBlockBytes; bytes.remove_prefix(kBlockBytes)) {
    absorb(state, reinterpret_cast<const unsigned char*>(bytes.data()));
  }
  return bytes;
}

}  // namespace

std::string sha1(std::string_view bytes) {
  State state{0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0};
  std::string tail(absorb_blocks(state, bytes));
  tail += '\x80';
  while (tail.size() % kBlockBytes != kBlockBytes - 8) tail += '\0';
  const std::uint64_t bits = std::uint64_t{bytes.size()} * 8;
  for (int shift = 56; shift >= 0; shift -= 8) tail += static_cast<char>(bits >> shift);
  absorb_blocks(state, tail);

  std::string digits;
  for (const Word word : state) digits += fmt::format("{:08x}", word);
  return digits;
}

}  // namespace warpgauge::detail
