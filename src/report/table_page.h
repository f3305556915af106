#pragma once

#include <string>

namespace voxflow {

/// The start of a page of tables, up to its heading. The title is not escaped.
inline std::string table_page_head(const std::string& title) {
  return R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>)" +
         title + R"(</title>
<style>
body { font: 15px/1.4 system-ui, sans-serif; margin: 1.5rem; color: #1c2228; background: #fff; }
table { border-collapse: collapse; }
th, td { padding: .35rem .7rem; border-bottom: 1px solid #d5dadf; text-align: left; vertical-align: top; }
thead th { position: sticky; top: 0; background: #eef1f4; vertical-align: bottom; }
tbody th { white-space: nowrap; }
.number { text-align: right; font-variant-numeric: tabular-nums; }
.notes { min-width: 18rem; overflow-wrap: anywhere; }
.error, .failed { background: #fbd5d2; }
.doubtful { background: #fdeebb; }
.good { background: #d6f0d9; }
</style>
<h1>)" + title +
         "</h1>\n";
}

}  // namespace voxflow
