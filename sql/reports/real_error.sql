-- The error on the visits that each model did not learn from, by year.
FROM model_error WHERE NOT learned_from AND model_id IN (SELECT unnest($model_ids::VARCHAR[]))
ORDER BY model_id, period NULLS LAST
