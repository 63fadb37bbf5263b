-- Tables start with an underscore and are private; store/profile.h gives their columns' meanings.
-- Each `id` counts from 0 without gaps. The views are documented in docs/profile.md.

CREATE TABLE _run (
  id INTEGER PRIMARY KEY, command TEXT NOT NULL, started_at TEXT NOT NULL,
  tool_version TEXT NOT NULL, period INTEGER, wall_ns INTEGER NOT NULL, exit_status INTEGER,
  scope TEXT NOT NULL);

CREATE TABLE _selection (id INTEGER PRIMARY KEY, entry TEXT NOT NULL, excluded INTEGER NOT NULL);

CREATE TABLE _process (
  id INTEGER PRIMARY KEY, pid INTEGER NOT NULL, host TEXT NOT NULL, program TEXT NOT NULL,
  finished INTEGER NOT NULL, startup_ns INTEGER NOT NULL, modules_ns INTEGER NOT NULL,
  windows_ns INTEGER NOT NULL, shutdown_ns INTEGER NOT NULL, driver_ns INTEGER NOT NULL,
  launches_ns INTEGER NOT NULL, launches INTEGER NOT NULL, helper_cpu_ns INTEGER NOT NULL,
  host_bytes INTEGER NOT NULL, gpu_bytes INTEGER NOT NULL, cubin_bytes INTEGER NOT NULL,
  rank INTEGER, job_size INTEGER);

CREATE TABLE _context (
  id INTEGER PRIMARY KEY, process INTEGER NOT NULL, device INTEGER NOT NULL,
  gpu_name TEXT NOT NULL, architecture INTEGER NOT NULL, sm_count INTEGER NOT NULL,
  clock_khz INTEGER NOT NULL, mode INTEGER NOT NULL, period INTEGER NOT NULL,
  buffer_bytes INTEGER NOT NULL, received INTEGER NOT NULL, filtered INTEGER NOT NULL,
  internal INTEGER NOT NULL, dropped INTEGER NOT NULL, windows INTEGER NOT NULL,
  observed REAL NOT NULL);

CREATE TABLE _incident (
  kind INTEGER NOT NULL, process INTEGER, context INTEGER, begin_ns INTEGER NOT NULL,
  end_ns INTEGER NOT NULL, count INTEGER NOT NULL, detail TEXT NOT NULL);

CREATE TABLE _cubin (hash INTEGER PRIMARY KEY, size INTEGER NOT NULL, zstd BLOB NOT NULL);

CREATE TABLE _file (
  id INTEGER PRIMARY KEY, path TEXT NOT NULL, state INTEGER NOT NULL, text BLOB NOT NULL);

CREATE TABLE _frame (
  id INTEGER PRIMARY KEY, file INTEGER NOT NULL, line INTEGER NOT NULL, function TEXT NOT NULL,
  caller INTEGER);

CREATE TABLE _function (
  id INTEGER PRIMARY KEY, cubin INTEGER NOT NULL, mangled_name TEXT NOT NULL,
  full_name TEXT NOT NULL, short_name TEXT NOT NULL, sass_problem TEXT NOT NULL,
  line_problem TEXT NOT NULL);

CREATE TABLE _instruction (
  function INTEGER NOT NULL, offset INTEGER NOT NULL, sass TEXT NOT NULL, routine TEXT NOT NULL,
  frame INTEGER, user_frame INTEGER,
  PRIMARY KEY (function, offset)) WITHOUT ROWID;

CREATE TABLE _stall (id INTEGER PRIMARY KEY, name TEXT NOT NULL);

CREATE TABLE _sample (
  context INTEGER NOT NULL, function INTEGER NOT NULL, offset INTEGER NOT NULL,
  stall INTEGER NOT NULL, raw INTEGER NOT NULL, raw_not_issued INTEGER NOT NULL,
  weighted REAL NOT NULL, weighted_not_issued REAL NOT NULL,
  PRIMARY KEY (context, function, offset, stall)) WITHOUT ROWID;

CREATE TABLE _slice (
  context INTEGER NOT NULL, function INTEGER NOT NULL, begin_ns INTEGER NOT NULL,
  end_ns INTEGER NOT NULL, raw INTEGER NOT NULL, weighted REAL NOT NULL, packed BLOB NOT NULL);

CREATE TABLE _spread (
  context INTEGER NOT NULL, function INTEGER NOT NULL, windows INTEGER NOT NULL,
  variance REAL NOT NULL, guessed REAL NOT NULL, PRIMARY KEY (function, context)) WITHOUT ROWID;

CREATE TABLE _skipped_kernel (mangled_name TEXT PRIMARY KEY);

-- store/trace.h gives the meanings of these. Ids count within a process.
CREATE TABLE _trace (process INTEGER PRIMARY KEY);

CREATE TABLE _traced_kernel (
  process INTEGER NOT NULL, id INTEGER NOT NULL, mangled_name TEXT NOT NULL,
  short_name TEXT NOT NULL, PRIMARY KEY (process, id)) WITHOUT ROWID;

CREATE TABLE _label (
  process INTEGER NOT NULL, id INTEGER NOT NULL, name TEXT NOT NULL, parent INTEGER,
  PRIMARY KEY (process, id)) WITHOUT ROWID;

CREATE TABLE _operation (
  process INTEGER NOT NULL, activity INTEGER NOT NULL, device INTEGER NOT NULL,
  stream INTEGER NOT NULL, kernel INTEGER, label INTEGER, call INTEGER NOT NULL,
  in_graph INTEGER NOT NULL, begin_ns INTEGER NOT NULL, end_ns INTEGER NOT NULL,
  bytes INTEGER NOT NULL, grid_x INTEGER NOT NULL, grid_y INTEGER NOT NULL, grid_z INTEGER NOT NULL,
  block_x INTEGER NOT NULL, block_y INTEGER NOT NULL, block_z INTEGER NOT NULL);

CREATE TABLE _operation_sum (
  process INTEGER NOT NULL, activity INTEGER NOT NULL, device INTEGER NOT NULL,
  stream INTEGER NOT NULL, kernel INTEGER, label INTEGER, count INTEGER NOT NULL,
  untimed INTEGER NOT NULL, bytes INTEGER NOT NULL, total_ns INTEGER NOT NULL,
  least_ns INTEGER NOT NULL, most_ns INTEGER NOT NULL);

CREATE TABLE _device_time (
  process INTEGER NOT NULL, device INTEGER NOT NULL, begin_ns INTEGER NOT NULL,
  end_ns INTEGER NOT NULL, kernels_ns INTEGER NOT NULL, concurrent_ns INTEGER NOT NULL,
  copies_ns INTEGER NOT NULL, hidden_ns INTEGER NOT NULL, shared_ns INTEGER NOT NULL,
  late_ns INTEGER NOT NULL);

CREATE VIEW _activity (id, name) AS
VALUES (0, 'kernel'), (1, 'to_device'), (2, 'to_host'), (3, 'on_device'), (4, 'between_devices'),
  (5, 'other_copy'), (6, 'fill');

CREATE VIEW _label_path AS
WITH RECURSIVE paths (process, id, path) AS (
  SELECT process, id, name FROM _label WHERE parent IS NULL
  UNION ALL
  SELECT l.process, l.id, path || ' / ' || name
  FROM paths JOIN _label l ON l.process = paths.process AND l.parent = paths.id)
SELECT * FROM paths;

CREATE VIEW run AS
SELECT command, started_at, tool_version, wall_ns, exit_status, scope FROM _run;

CREATE VIEW processes AS
SELECT id AS process_id, pid, host, program, finished,
  startup_ns, modules_ns, windows_ns, shutdown_ns, driver_ns, launches_ns, launches,
  helper_cpu_ns, host_bytes, gpu_bytes, cubin_bytes, rank, job_size
FROM _process;

CREATE VIEW contexts AS
SELECT id AS context_id, process AS process_id, device, gpu_name, architecture, sm_count, clock_khz,
  CASE mode WHEN 0 THEN 'continuous' ELSE 'windows' END AS mode, period, buffer_bytes, windows,
  received, received - filtered - internal - dropped AS shown, filtered, internal, dropped
FROM _context;

CREATE VIEW incidents AS
SELECT
  CASE kind
    WHEN 0 THEN 'cannot_sample' WHEN 1 THEN 'sampling_ended' WHEN 2 THEN 'overflow'
    WHEN 3 THEN 'period_coarsened' WHEN 4 THEN 'window_unfinished'
    WHEN 5 THEN 'unsampled_launches' WHEN 6 THEN 'damaged_part' WHEN 7 THEN 'waited_in_vain'
    WHEN 8 THEN 'stale_module' WHEN 9 THEN 'shared_gpu' WHEN 10 THEN 'trace_failed'
    WHEN 11 THEN 'trace_dropped' WHEN 12 THEN 'traced_instead' WHEN 13 THEN 'trace_coarsened'
  END AS kind,
  process AS process_id, context AS context_id, begin_ns, end_ns, count, detail
FROM _incident;

CREATE VIEW samples AS
SELECT s.context AS context_id, f.short_name AS kernel, s.offset, i.sass,
  coalesce(file.path, '[' || coalesce(nullif(i.routine, ''), 'no line info') || ']') AS file,
  frame.line, stall.name AS stall,
  s.weighted * c.scale AS samples, s.weighted_not_issued * c.scale AS not_issued,
  s.raw AS raw_samples, s.weighted * (1 << c.period) * 1e6 / c.clock_khz AS sm_ns,
  (s.weighted - s.weighted_not_issued) * (4 << c.period) * coalesce(issued.share, 1)
    AS warp_instructions
FROM _sample s
JOIN (SELECT *, 1 << (period - (SELECT min(period) FROM _context)) AS scale FROM _context) c
  ON c.id = s.context
JOIN _function f ON f.id = s.function
JOIN _stall stall ON stall.id = s.stall
LEFT JOIN _instruction i ON i.function = s.function AND i.offset = s.offset
LEFT JOIN _frame frame ON frame.id = i.user_frame
LEFT JOIN _file file ON file.id = frame.file
-- Of the cycles that are marked as issuing, those that were not lost at dispatch.
LEFT JOIN (
  SELECT function, nullif(served, 0) / (served + held) AS share
  FROM (SELECT function, total((name <> 'dispatch_stall') * weighted * (1 << period)) AS served,
          total((name = 'dispatch_stall') * (weighted - weighted_not_issued) * (1 << period)) AS held
        FROM _sample JOIN _stall ON _stall.id = stall JOIN _context ON _context.id = context
        WHERE stall IN (SELECT id FROM _stall
                        WHERE name IN ('selected', 'not_selected', 'dispatch_stall'))
        GROUP BY function)) issued ON issued.function = s.function;

CREATE VIEW kernels AS
SELECT kernel, totals.samples, totals.samples / sum(totals.samples) OVER () AS share, raw_samples,
  full_name, mangled_name, printf('%016x', cubin) AS cubin_hash,
  sm_ns,
  warp_instructions / totals.samples / (4 << (SELECT min(period) FROM _context)) AS issue_utilization,
  warp_instructions
FROM (SELECT kernel, sum(samples) AS samples, sum(raw_samples) AS raw_samples,
        sum(sm_ns) AS sm_ns, sum(warp_instructions) AS warp_instructions
      FROM samples GROUP BY kernel) totals
JOIN _function ON short_name = kernel
ORDER BY 2 DESC;

CREATE VIEW lines AS
SELECT kernel, file, line, sum(samples) AS samples, sum(raw_samples) AS raw_samples
FROM samples GROUP BY kernel, file, line ORDER BY 4 DESC;

CREATE VIEW instructions AS
SELECT kernel, offset, sass, sum(samples) AS samples, sum(raw_samples) AS raw_samples, file, line
FROM samples GROUP BY kernel, offset ORDER BY 4 DESC;

CREATE VIEW stalls AS
SELECT stall, sum(samples) AS samples, sum(not_issued) AS not_issued,
  sum(raw_samples) AS raw_samples
FROM samples GROUP BY stall ORDER BY 2 DESC;

CREATE VIEW slices AS
SELECT context AS context_id, short_name AS kernel, begin_ns, end_ns, raw AS raw_samples,
  weighted * (1 << (c.period - (SELECT min(period) FROM _context))) AS samples
FROM _slice JOIN _function f ON f.id = function JOIN _context c ON c.id = context;

CREATE VIEW sources AS
SELECT path AS file,
  CASE state WHEN 0 THEN 'stored' WHEN 1 THEN 'missing' WHEN 2 THEN 'changed' WHEN 3 THEN 'too_large'
    WHEN 4 THEN 'withheld' WHEN 5 THEN 'unverified'
  END AS state,
  CAST(text AS TEXT) AS text
FROM _file;

CREATE VIEW operations AS
SELECT o.process AS process_id, device, stream, a.name AS activity, short_name AS kernel,
  path AS label, in_graph, iif(end_ns > 0, begin_ns, NULL) AS begin_ns,
  iif(end_ns > 0, end_ns - begin_ns, NULL) AS duration_ns, bytes,
  grid_x, grid_y, grid_z, block_x, block_y, block_z
FROM _operation o
JOIN _activity a ON a.id = activity
LEFT JOIN _traced_kernel k ON k.process = o.process AND k.id = o.kernel
LEFT JOIN _label_path l ON l.process = o.process AND l.id = o.label;

CREATE VIEW durations AS
SELECT s.process AS process_id, device, stream, a.name AS activity, short_name AS kernel,
  path AS label, count, untimed, bytes, total_ns, iif(count > untimed, least_ns, NULL) AS least_ns,
  iif(count > untimed, most_ns, NULL) AS most_ns
FROM _operation_sum s
JOIN _activity a ON a.id = activity
LEFT JOIN _traced_kernel k ON k.process = s.process AND k.id = s.kernel
LEFT JOIN _label_path l ON l.process = s.process AND l.id = s.label;

CREATE VIEW devices AS
SELECT process AS process_id, device, begin_ns, end_ns,
  kernels_ns + copies_ns - hidden_ns AS busy_ns,
  end_ns - begin_ns - (kernels_ns + copies_ns - hidden_ns) AS idle_ns,
  kernels_ns, concurrent_ns, copies_ns, hidden_ns, shared_ns, late_ns
FROM _device_time;
