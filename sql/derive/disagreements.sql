-- Values on which two sources disagree, each reported at the row that lost.
WITH shared AS (
    FROM merged_rows
    WHERE participant_id IN (SELECT participant_id FROM merged_rows GROUP BY 1 HAVING min(rank) < max(rank))
),
facts AS (
    SELECT participant_id, visit_id, visit_date, visit_number, path, line, rank, precedence,
        unnest(['mmse', 'diagnosis', 'age', 'sex', 'education', 'the ' || task || ' transcript', 'the ' || task || ' audio']) AS name,
        unnest([
            CASE WHEN NOT mmse_converted THEN format('{:g}', mmse) END, diagnosis, format('{:g}', age), sex,
            format('{:g}', education), left(transcript_hash, 8), left(audio_hash, 8)
        ]) AS value
    FROM shared
)
SELECT 'sources' AS origin, path, line, 'conflict' AS kind,
    format('{} is {} here, but {} in {}, which was added later and is taken as the correction. Make the two agree.',
        name, value, first(value) OVER fact, first(path) OVER fact) AS message,
    participant_id, visit_id, false AS set_aside
FROM facts
WHERE value IS NOT NULL
WINDOW fact AS (PARTITION BY participant_id, coalesce(visit_id, concat(visit_date, '/', visit_number)), name ORDER BY precedence DESC)
QUALIFY value <> first(value) OVER fact AND rank < first(rank) OVER fact
