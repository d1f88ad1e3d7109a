SELECT *, known_at >= $since AS is_new, count(*) OVER () AS total, count(*) FILTER (set_aside) OVER () AS total_set_aside
FROM problems
ORDER BY known_at DESC, set_aside DESC, path, line
LIMIT $listed
