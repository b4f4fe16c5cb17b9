// Opens and resets the unified log. Lines for a file are discarded until it is opened.
#pragma once

namespace tessera::gc {

class LogTags;

// Whether stdout receives the info level of `tags`. Other outputs do not count.
bool is_logged_to_stdout(const LogTags& tags);

// Opens the files that configure_log named. Throws FlagError.
void open_logs();
// Restores the default: warnings on stdout.
void reset_logs();

}  // namespace tessera::gc
