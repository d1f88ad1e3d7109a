WITH totals AS (SELECT count(*) AS total, count(*) FILTER (set_aside) AS total_set_aside FROM problems)
SELECT *, known_at >= $since AS is_new
FROM problems, totals
ORDER BY known_at DESC, set_aside DESC, path, line
LIMIT $listed
