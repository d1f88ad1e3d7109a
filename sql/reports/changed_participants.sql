SELECT DISTINCT participant_id FROM (
    SELECT participant_id, known_at, superseded_at FROM internal.visits
    UNION ALL SELECT participant_id, known_at, superseded_at FROM internal.samples
    UNION ALL SELECT participant_id, known_at, superseded_at FROM internal.labels
    UNION ALL SELECT participant_id, known_at, superseded_at FROM internal.predictions
)
WHERE known_at >= $since OR superseded_at >= $since
ORDER BY participant_id
