// Reads the text files inside zip and tar archives without extracting them.
#pragma once

#include <functional>
#include <string>

#include "experiments/support/files.h"

namespace tessera::lab {

// Streams the lines of one file. Returns false if the file is corrupt or truncated.
using LineSource = std::function<bool(const LineVisitor& visit)>;

// Calls `visit` for each regular file in the archive at `path`, with the name PATH/MEMBER, or for `path` itself if it
// is not an archive. Archives, members and files may be compressed with gzip, bzip2, xz or zstd.
void for_each_contained_file(const std::string& path,
                             const std::function<void(const std::string& name, const LineSource& source)>& visit);

}  // namespace tessera::lab
