#include "report/batch_record.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "core/error.h"

namespace voxflow {

std::string to_json(const RowRecord& record) {
  const nlohmann::ordered_json json{{"format_version", 1},
                                    {"signature", record.signature},
                                    {"done", record.status == RowRecord::Status::Done},
                                    {"outputs", record.outputs},
                                    {"verdict", name_of(record.grade)},
                                    {"measures", record.measures},
                                    {"messages", record.messages}};
  return json.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + "\n";
}

std::optional<RowRecord> parse_row_record(std::string_view text) {
  try {
    const auto json = nlohmann::ordered_json::parse(text);
    if (const int version = json.at("format_version"); version != 1)
      throw DataError(fmt::format("format_version is {}, but this voxflow reads version 1", version));
    RowRecord record{json.at("done") ? RowRecord::Status::Done : RowRecord::Status::Error, json.at("signature")};
    json.at("outputs").get_to(record.outputs);
    json.at("measures").get_to(record.measures);
    json.at("messages").get_to(record.messages);
    for (const Grade grade : {Grade::Doubtful, Grade::Failed}) {
      if (json.at("verdict") == name_of(grade)) record.grade = grade;
    }
    return record;
  } catch (const nlohmann::ordered_json::exception&) {
    return std::nullopt;
  }
}

}  // namespace voxflow
