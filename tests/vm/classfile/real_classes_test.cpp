#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <random>

#include "class_builder.h"
#include "classfile/versions.h"
#include "exercise.h"

namespace insula::vm::test {
namespace {

constexpr std::size_t version_byte = 7;

std::vector<Bytes> sample_classes() {
  std::vector<Bytes> classes;
  for (const auto& entry : std::filesystem::recursive_directory_iterator{INSULA_SAMPLE_CLASSES}) {
    if (!entry.is_regular_file()) continue;
    Bytes& bytes = classes.emplace_back(entry.file_size());
    std::ifstream{entry.path(), std::ios::binary}.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes));
  }
  std::ranges::sort(classes);  // so that a seed means the same everywhere
  return classes;
}

TEST(RealClasses, PassTypeChecking) {
  const std::vector<Bytes> classes = sample_classes();
  ASSERT_GT(classes.size(), 100);
  for (const Bytes& bytes : classes) {
    const auto image = parse_and_read_attributes(bytes, Trust::untrusted);
    ASSERT_NE(image, nullptr);
    EXPECT_TRUE(verify_and_map(*image)) << verdict_of(*image).failure->message;
  }
}

TEST(RealClasses, PassTypeInferenceWhenLabelledAsOld) {
  int inferred = 0;
  for (Bytes bytes : sample_classes()) {
    bytes[version_byte] = class_version::java_5;
    const auto image = parse_and_read_attributes(bytes, Trust::untrusted);
    if (image == nullptr) continue;  // it has lambdas or default methods
    EXPECT_TRUE(verify_and_map(*image)) << verdict_of(*image).failure->message;
    ++inferred;
  }
  EXPECT_GT(inferred, 80);
}

TEST(RealClasses, AreRefusedWhenCutAnywhere) {
  const std::vector<Bytes> classes = sample_classes();
  const Bytes& whole = *std::ranges::find_if(classes, [](const Bytes& bytes) { return bytes.size() > 1500; });
  for (std::size_t size = 0; size < whole.size(); ++size) {
    EXPECT_THROW(parse_class({whole.begin(), whole.begin() + size}), MalformedClass) << size;
  }
}

TEST(RealClasses, AreRefusedOrStaySafeToMapWhenDamaged) {
  std::vector<Bytes> classes = sample_classes();
  std::erase_if(classes, [](const Bytes& bytes) { return bytes.size() > 12000; });
  std::mt19937 random{1};
  int malformed = 0;
  int unverifiable = 0;
  int accepted = 0;
  for (int round = 0; round < 10000; ++round) {
    Bytes bytes = classes[random() % classes.size()];
    if (round % 3 == 0) bytes[version_byte] = class_version::java_5 + random() % 2;
    std::uint8_t& victim = bytes[random() % bytes.size()];
    victim = round % 2 == 0 ? random() : victim + 1;

    const bool loads_on_trust = parse_and_read_attributes(bytes, Trust::trusted) != nullptr;
    const auto image = parse_and_read_attributes(bytes, Trust::untrusted);
    ASSERT_TRUE(loads_on_trust || image == nullptr) << "round " << round;
    ++(image == nullptr ? malformed : verify_and_map(*image) ? accepted : unverifiable);
  }
  EXPECT_GT(malformed, 1000);
  EXPECT_GT(unverifiable, 300);
  EXPECT_GT(accepted, 1000);
}

}  // namespace
}  // namespace insula::vm::test
