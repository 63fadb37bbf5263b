#include "store/sqlite.h"

#include <sqlite3.h>

#include <algorithm>
#include <climits>

#include "base/error.h"

namespace pcsample::sql {
namespace {

// A profile takes less than one of SQLite's steps for each byte.
constexpr int64_t kStepsPerByte = 16;
constexpr int kStepsPerCheck = 4096;
constexpr const char* kExcessive = ": it is damaged, and yields more than it holds";

}  // namespace

void Database::Closer::operator()(sqlite3* handle) const { sqlite3_close_v2(handle); }

Database::Database(const std::filesystem::path& path, Access access)
    : failure_((access == Access::kCreate ? "cannot write " : "cannot read ") + path.string()) {
  const int flags =
      access == Access::kCreate ? SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE : SQLITE_OPEN_READONLY;
  sqlite3* handle = nullptr;
  // Absolute, so that SQLite takes no name for a URI or for ":memory:".
  const int status = sqlite3_open_v2(std::filesystem::absolute(path).c_str(), &handle,
                                     flags | SQLITE_OPEN_NOMUTEX, "unix-none");
  handle_.reset(handle);
  check(status);
  check(sqlite3_db_config(handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr));
  if (access == Access::kReadTables) distrust(std::filesystem::file_size(path));
}

void Database::distrust(uint64_t file_bytes) {
  sqlite3* handle = handle_.get();
  check(sqlite3_db_config(handle, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr));
  check(sqlite3_db_config(handle, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr));
  check(sqlite3_drop_modules(handle, nullptr));
  bytes_left_ = static_cast<int64_t>(file_bytes) + kStepsPerCheck;
  steps_left_ = kStepsPerByte * bytes_left_;
  sqlite3_limit(handle, SQLITE_LIMIT_LENGTH,
                static_cast<int>(std::min<int64_t>(bytes_left_, INT_MAX)));
  const auto exhausted = [](void* left) -> int {
    return (*static_cast<int64_t*>(left) -= kStepsPerCheck) < 0 ? 1 : 0;
  };
  sqlite3_progress_handler(handle, kStepsPerCheck, exhausted, &steps_left_);
  execute("PRAGMA cell_size_check = ON; PRAGMA temp_store = MEMORY");
}

void Database::execute(const char* statements) {
  check(sqlite3_exec(handle_.get(), statements, nullptr, nullptr, nullptr));
}

void Database::check(int status) const {
  if (status == SQLITE_INTERRUPT) throw Error(failure_ + kExcessive);
  if (status != SQLITE_OK) throw Error(failure_ + ": " + sqlite3_errmsg(handle_.get()));
}

void Statement::Finalizer::operator()(sqlite3_stmt* handle) const { sqlite3_finalize(handle); }

Statement::Statement(Database& database, std::string_view text) : database_(database) {
  sqlite3_stmt* handle = nullptr;
  database.check(sqlite3_prepare_v2(database.handle_.get(), text.data(),
                                    static_cast<int>(text.size()), &handle, nullptr));
  handle_.reset(handle);
}

bool Statement::step() {
  if (sqlite3_step(handle_.get()) == SQLITE_ROW) return true;
  database_.check(sqlite3_reset(handle_.get()));  // which returns the step's error
  return false;
}

void Statement::bind(int position, std::nullopt_t) {
  database_.check(sqlite3_bind_null(handle_.get(), position));
}

void Statement::bind(int position, int64_t value) {
  database_.check(sqlite3_bind_int64(handle_.get(), position, value));
}

void Statement::bind(int position, double value) {
  database_.check(sqlite3_bind_double(handle_.get(), position, value));
}

void Statement::bind(int position, const std::string& value) {
  database_.check(sqlite3_bind_text64(handle_.get(), position, value.data(), value.size(),
                                      SQLITE_STATIC, SQLITE_UTF8));
}

void Statement::bind(int position, Blob value) {
  database_.check(sqlite3_bind_blob64(handle_.get(), position, value.bytes.data(),
                                      value.bytes.size(), SQLITE_STATIC));
}

bool Statement::is_null(int position) {
  return sqlite3_column_type(handle_.get(), position) == SQLITE_NULL;
}

void Statement::read(int position, int64_t& value) {
  value = sqlite3_column_int64(handle_.get(), position);
}

void Statement::read(int position, double& value) {
  value = sqlite3_column_double(handle_.get(), position);
}

void Statement::read(int position, std::string& value) {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(handle_.get(), position));
  const int size = sqlite3_column_bytes(handle_.get(), position);
  if ((database_.bytes_left_ -= size) < 0) throw Error(database_.failure_ + kExcessive);
  value.assign(bytes, size);
}

}  // namespace pcsample::sql
