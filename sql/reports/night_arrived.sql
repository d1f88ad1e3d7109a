-- How many visits, transcripts, recordings and labels are new, changed or gone since a moment.
WITH facts AS (
    SELECT 1 AS place, [visit_id] AS name, concat_ws('|', participant_id, visit_date, age, sex, education) AS content,
        known_at, superseded_at
    FROM internal.visits
    UNION ALL SELECT 2, [visit_id, task], transcript_hash, known_at, superseded_at FROM internal.samples
    UNION ALL SELECT 3, [visit_id, task], audio_hash, known_at, superseded_at FROM internal.samples
    UNION ALL
    SELECT 4, [participant_id, concat(label_date, '|', visit_number)], concat(diagnosis, '|', mmse), known_at, superseded_at
    FROM internal.labels
),
compared AS (
    SELECT place, max(content) FILTER (known_at < $since) AS before, max(content) FILTER (superseded_at IS NULL) AS after
    FROM facts WHERE known_at >= $since OR superseded_at >= $since GROUP BY place, name
)
SELECT what, count(after) FILTER (before IS NULL) AS new, count(*) FILTER (before <> after) AS changed,
    count(before) FILTER (after IS NULL) AS removed
FROM (VALUES (1, 'Visits'), (2, 'Transcripts'), (3, 'Recordings'), (4, 'Clinical scores')) kinds(place, what)
LEFT JOIN compared USING (place)
GROUP BY place, what ORDER BY place
