// The packages and profiles that this process knows: the built-in ones, and the user's.
#pragma once

#include "core/model/package.h"
#include "core/model/profile.h"

namespace clusterdetect {

struct Catalog {
  std::vector<Package> packages;  // in the order in which they are reported
  std::vector<Profile> profiles;
};

// The built-in catalog with these files. One that has a known name amends that description, and of
// two such the first wins. Throws InputError.
Catalog make_catalog(const std::vector<DescriptionFile>& files);

// The .package and .profile files in these directories. Throws InputError.
std::vector<DescriptionFile> read_catalog_files(Host& host, const Strings& directories);

// Makes that catalog the one which the functions below answer from. Call it before any thread
// starts. What they gave earlier stays valid.
void use_catalog(const std::vector<DescriptionFile>& files);

const std::vector<Package>& all_packages();
const std::vector<Profile>& all_profiles();
// The names of the packages that are not looked for by default.
Strings packages_on_request();
// By name in any letter case, or by a common alias. An unknown one is an InputError about
// `setting`.
const Package& package_named(std::string_view name, std::string_view setting);

}  // namespace clusterdetect
