// The JSON from which the scripts in page/ draw a document's charts. page/types.d.ts describes it.
#pragma once

#include <string>

#include "experiments/report/document.h"

namespace tessera::lab {

// An array with one element for each block, which is null for a block that needs no script.
std::string format_page_data(const Document& document);

// Removes control characters and replaces invalid UTF-8, neither of which XML accepts.
std::string sanitize_text(std::string_view text);

}  // namespace tessera::lab
