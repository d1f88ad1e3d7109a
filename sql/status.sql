SELECT item, value FROM (
    SELECT 1 AS place, 'sources' AS item, count(*)::VARCHAR AS value FROM internal.sources
    UNION ALL SELECT 0, 'data', value FROM internal.state WHERE name = 'data' AND value = 'synthetic'
    UNION ALL SELECT 2, 'participants', count(DISTINCT participant_id) FROM internal.visits WHERE superseded_at IS NULL
    UNION ALL SELECT 3, 'visits',
        format('{} ({} with a diagnosis, {} with an MMSE)', count(*), count(diagnosis), count(mmse)) FROM visits
    UNION ALL SELECT 4, 'samples',
        format('{} with a transcript, {} with audio', count(transcript_hash), count(audio_hash))
        FROM internal.samples WHERE superseded_at IS NULL
    UNION ALL SELECT 5, 'features of ' || family, format('{} samples, version {}', count(*), version)
        FROM (FROM internal.feature_history WHERE superseded_at IS NULL)
        SEMI JOIN (FROM internal.current_versions WHERE superseded_at IS NULL) USING (family, version)
        GROUP BY family, version
    UNION ALL SELECT 6, target || ' model',
        model_id || coalesce(format(' (cross-validated {} {:.2f})', cv_metric, cv_score), '') FROM models WHERE promoted
    UNION ALL SELECT 7, 'predictions',
        format('{} scored, {} abstained, {} visits waiting', count(*) FILTER (status = 'scored'),
            count(*) FILTER (status = 'abstained'), count(*) FILTER (status IS NULL))
        FROM (FROM internal.visits WHERE superseded_at IS NULL) LEFT JOIN predictions USING (visit_id)
    UNION ALL SELECT 8, 'open problems', count(*) FROM problems
    UNION ALL SELECT 9, 'last change', left(value, 10) || ' ' || value[12:19] || ' UTC'
        FROM internal.state WHERE name = 'published_at'
)
ORDER BY place, item
