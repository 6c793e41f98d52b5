#pragma once

#include <filesystem>
#include <vector>

#include "config/settings.h"
#include "deploy/unpacked_libraries.h"

namespace insula {

// Checks a WAR or a plain JAR and unpacks it into the new folder `into`, laid out as a WAR. Nothing is written outside
// that folder. Jars that `libraries` has are linked, and the others added to it for as long as the result is kept.
// Throws DeployError for a fault of the bundle, and std::filesystem::filesystem_error for one of the disk.
std::vector<UnpackedLibraries::Claim> unpack_bundle(const std::filesystem::path& bundle,
                                                    const std::filesystem::path& into, const BundleLimits& limits,
                                                    UnpackedLibraries& libraries);

}  // namespace insula
