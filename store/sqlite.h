// SQLite's handles, with typed parameters and columns. Every failure is an Error.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

struct sqlite3;
struct sqlite3_stmt;

namespace pcsample::sql {

struct Blob {
  std::string_view bytes;
};

class Database {
 public:
  // kReadTables is for a stranger's file, whose schema may be made to compute without end: no view
  // runs, and reading fails once it has cost far more than the file's size can explain.
  enum class Access : uint8_t { kRead, kReadTables, kCreate };

  // Takes no lock: a profile has one writer, which nobody reads until it is moved into place.
  Database(const std::filesystem::path& path, Access access);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;

  void execute(const char* statements);

 private:
  friend class Statement;
  struct Closer {
    void operator()(sqlite3* handle) const;
  };

  void check(int status) const;
  void distrust(uint64_t file_bytes);

  int64_t steps_left_ = INT64_MAX;
  int64_t bytes_left_ = INT64_MAX;
  std::string failure_;
  std::unique_ptr<sqlite3, Closer> handle_;
};

class Statement {
 public:
  Statement(Database& database, std::string_view text);

  // Gives the next parameters. Text must last until run().
  template <typename... Values>
  void give(const Values&... values) {
    (bind(++given_, values), ...);
  }

  // Runs the statement to its end, with these as its last parameters.
  template <typename... Values>
  void run(const Values&... values) {
    give(values...);
    given_ = 0;
    while (step()) {
    }
  }

  // Reads the next row into `columns`. False at the end, after which the statement can run again.
  template <typename... Columns>
  bool next(Columns&... columns) {
    if (!step()) return false;
    int position = 0;
    (read(position++, columns), ...);
    return true;
  }

 private:
  template <typename T>
  static constexpr bool kInteger = std::is_integral_v<T> || std::is_enum_v<T>;

  struct Finalizer {
    void operator()(sqlite3_stmt* handle) const;
  };

  bool step();

  void bind(int position, std::nullopt_t);
  void bind(int position, int64_t value);
  void bind(int position, double value);
  void bind(int position, const std::string& value);
  void bind(int position, Blob value);
  template <typename T>
  requires kInteger<T>
  void bind(int position, T value) { bind(position, static_cast<int64_t>(value)); }
  template <typename T>
  void bind(int position, const std::optional<T>& value) {
    value ? bind(position, *value) : bind(position, std::nullopt);
  }

  bool is_null(int position);
  void read(int position, int64_t& value);
  void read(int position, double& value);
  void read(int position, std::string& value);
  template <typename T>
  requires kInteger<T>
  void read(int position, T& value) {
    int64_t wide = 0;
    read(position, wide);
    value = static_cast<T>(wide);
  }
  template <typename T>
  void read(int position, std::optional<T>& value) {
    value.reset();
    if (!is_null(position)) read(position, value.emplace());
  }

  Database& database_;
  int given_ = 0;
  std::unique_ptr<sqlite3_stmt, Finalizer> handle_;
};

}  // namespace pcsample::sql
